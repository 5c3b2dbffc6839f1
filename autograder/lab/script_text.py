"""Reads a fault script typed on a command line. It looks like Python, and is never run as such."""

import ast
from typing import Any

from autograder.errors import CourseError
from autograder.lab import faults
from autograder.lab.scripts import Rule, as_rule


def parse_script(text: str) -> Rule:
    """`503, 503, "Paris"` or `always(hang())`: literals, and the words in `faults`."""
    try:
        return as_rule(_value(ast.parse(text.strip(), mode="eval").body))
    except (SyntaxError, TypeError, ValueError, AttributeError) as error:
        raise CourseError(
            f"Cannot read the fault script {text!r}: {error}\n"
            "An example: [503, error(429, retry_after=2), hang(), 'Paris']"
        ) from error


def _value(node: ast.expr) -> Any:
    match node:
        case ast.Constant(value=value):
            return value
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return [_value(item) for item in items]
        case ast.Dict(keys=keys, values=values):
            return {
                _value(key): _value(value) for key, value in zip(keys, values, strict=True) if key
            }
        case ast.Call(func=word, args=args, keywords=keywords):
            name = ast.unparse(word).removeprefix("faults.")
            if name not in faults.__all__:
                raise ValueError(f"{name} is not one of {', '.join(faults.__all__)}.")
            named = {str(keyword.arg): _value(keyword.value) for keyword in keywords}
            return getattr(faults, name)(*map(_value, args), **named)
    raise ValueError(f"{ast.unparse(node)} is not a status, a reply in quotes or a fault.")

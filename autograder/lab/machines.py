"""For checks of code that must give the same result on any machine."""

import ast
import copy
import inspect
import linecache
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import FunctionType
from typing import Any
from unittest import mock

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Assign, ast.AnnAssign)


def on_a_new_machine(function: Callable[..., Any]) -> Callable[..., Any]:
    """A notebook's function as a new process would have it, with a `hash` of its own.

    The definitions in its cell run again, and the other cells' functions and containers are
    copied. Anything else, such as a file, is shared with the original.
    """
    original = inspect.unwrap(function)
    if not isinstance(original, FunctionType):
        return function
    home, salt = original.__globals__, os.urandom(8)
    names: dict[str, Any] = {"hash": lambda value: hash((salt, value))}
    for name, value in list(home.items()):
        if isinstance(value, FunctionType) and value.__globals__ is home:
            value = _moved(value, names)
        elif isinstance(value, dict | list | set):
            value = copy.copy(value)
        names[name] = value

    # By identity, since the function may have been defined under another name.
    own_name = next((name for name, value in home.items() if value is function), None)
    if own_name is None:
        return function
    cell = original.__code__.co_filename
    for statement in ast.parse("".join(linecache.getlines(cell))).body:
        if isinstance(statement, _DEFINITIONS) and not _is_a_trial(statement):
            with suppress(Exception):  # the name keeps the value that it had
                exec(compile(ast.Module([statement], []), cell, "exec"), names)
    rebuilt: Callable[..., Any] = names[own_name]
    return rebuilt


@contextmanager
def watching_randomness() -> Iterator[list[str]]:
    """Collect the first 8 hex digits of all that `uuid.uuid4` and `secrets` draw in the block."""
    drawn: list[str] = []
    urandom = os.urandom

    def draw(size: int) -> bytes:
        result = urandom(size)
        if size >= 4:  # fewer digits would turn up in a text by chance
            drawn.append(result[:4].hex())
        return result

    with mock.patch("os.urandom", draw), mock.patch("random._urandom", draw):
        yield drawn


def _moved(function: FunctionType, names: dict[str, Any]) -> FunctionType:
    moved = FunctionType(
        function.__code__, names, function.__name__, function.__defaults__, function.__closure__
    )
    moved.__kwdefaults__ = function.__kwdefaults__
    vars(moved).update(vars(function))
    return moved


def _is_a_trial(statement: ast.stmt) -> bool:
    """Such as `run = simulate(...)`, with which a learner tries an answer out."""
    return isinstance(statement, ast.Assign | ast.AnnAssign) and any(
        isinstance(node, ast.Name) and node.id == "simulate" for node in ast.walk(statement)
    )

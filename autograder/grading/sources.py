"""What a cell's code defines and uses, found without running it."""

import ast
import dis
import re
import threading
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType

from autograder.grading.limits import MAX_CELL_CHARACTERS

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_READS = {"LOAD_NAME", "LOAD_GLOBAL", "LOAD_FROM_DICT_OR_GLOBALS", "DELETE_NAME", "DELETE_GLOBAL"}
_NOT_PYTHON = (SyntaxError, ValueError, RecursionError, MemoryError)
# Magics that run their code as usual, and only measure it or hide its output.
_WRAPPERS = re.compile(r"\A\s*%%(?:time|capture|prun)\b.*|(?<![^\s=])%time[ \t]+")
# Some releases of CPython 3.11 and 3.12 fail when two threads build syntax trees at once.
_parsing = threading.Lock()
warnings.filterwarnings("ignore", module="<cell>")


@dataclass(frozen=True)
class Definition:
    """A function or class at the top level of a cell."""

    name: str
    shape: str  # equal for the same code, whatever its layout and comments
    lines: range
    is_check: bool
    is_stub: bool


@dataclass(frozen=True)
class Code:
    python: str  # with IPython's own syntax translated
    is_empty: bool = False
    definitions: tuple[Definition, ...] = ()
    assigns: frozenset[str] = frozenset()  # global names that it binds, other than by import
    imports: frozenset[str] = frozenset()
    uses: frozenset[str] = frozenset()  # global names that it reads, and perhaps a few more
    alters: frozenset[str] = frozenset()  # `x`, for each `x.y = ...` or `x[y] = ...`
    attributes: frozenset[str] = frozenset()

    @property
    def binds(self) -> frozenset[str]:
        return self.assigns | self.imports

    @property
    def is_stub(self) -> bool:
        """Whether it is only functions and classes that raise NotImplementedError."""
        stubs = {found.name for found in self.definitions}
        return bool(stubs) and self.assigns == stubs and all(d.is_stub for d in self.definitions)

    def without(self, definitions: Iterable[Definition]) -> "Code":
        """The rest of the cell, on the same line numbers."""
        dropped = {number for definition in definitions for number in definition.lines}
        if not dropped:
            return self
        lines = enumerate(self.python.split("\n"), 1)
        return analyse("\n".join("" if number in dropped else line for number, line in lines))


@lru_cache(maxsize=512)
def analyse(source: str) -> Code:
    """Code that does not compile defines and uses nothing. Running it will say why."""
    with _parsing:
        try:
            return _analyse(source)
        except _NOT_PYTHON:
            if len(source) > MAX_CELL_CHARACTERS:
                return Code(source)
        from IPython.core.inputtransformer2 import TransformerManager

        try:
            return _analyse(TransformerManager().transform_cell(_WRAPPERS.sub("", source)))
        except Exception:  # the transformer has errors of its own for hopeless cells
            return Code(source)


def _analyse(python: str) -> Code:
    tree = ast.parse(python, "<cell>")
    code = compile(tree, "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    nodes, outer = list(ast.walk(tree)), list(_outer_nodes(tree))
    return Code(
        python,
        not tree.body,
        tuple(_definition(node) for node in tree.body if isinstance(node, _DEFINITIONS)),
        frozenset(_assigned(outer, nodes)),
        frozenset(
            (node.asname or node.name).partition(".")[0]
            for node in outer
            if isinstance(node, ast.alias)
        ),
        frozenset([*_globals_read(code), *_annotation_names(nodes)]),
        frozenset(_altered(nodes)),
        frozenset(node.attr for node in nodes if isinstance(node, ast.Attribute)),
    )


def _outer_nodes(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        yield child
        if not isinstance(child, (*_DEFINITIONS, ast.Lambda)):
            yield from _outer_nodes(child)


def _globals_read(code: CodeType) -> Iterator[str]:
    """From the bytecode, since the tree does not tell a global from a local."""
    yield from (step.argval for step in dis.get_instructions(code) if step.opname in _READS)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _globals_read(constant)


def _assigned(outer: list[ast.AST], nodes: list[ast.AST]) -> Iterator[str]:
    for node in outer:
        if isinstance(node, _DEFINITIONS):
            yield node.name
        elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            yield node.id
    yield from (name for node in nodes if isinstance(node, ast.Global) for name in node.names)


def _annotation_names(nodes: list[ast.AST]) -> Iterator[str]:
    """Quoted or not: Pydantic and workflows look these up later."""
    for node in nodes:
        if annotation := getattr(node, "annotation", None) or getattr(node, "returns", None):
            yield from re.findall(r"\w+", ast.unparse(annotation))


def _altered(nodes: list[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            owner: ast.expr = node
            while isinstance(owner, ast.Attribute | ast.Subscript):
                owner = owner.value
            if isinstance(owner, ast.Name):
                yield owner.id


def _definition(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> Definition:
    first = min(part.lineno for part in (node, *node.decorator_list))
    is_check = any(ast.unparse(d) in ("check", "check.practice") for d in node.decorator_list)
    shape = "".join(map(ast.dump, node.body)) if is_check else ast.dump(node)
    lines = range(first, (node.end_lineno or first) + 1)
    return Definition(node.name, shape, lines, is_check, _is_stub(node))


def _is_stub(node: ast.stmt) -> bool:
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return all(map(_is_stub, node.body))
        case ast.Raise(exc=ast.Name(id=name) | ast.Call(func=ast.Name(id=name))):
            return name == "NotImplementedError"
        case ast.Expr(value=ast.Constant()):
            return True
    return False

"""Puts a master's prose and messages into another language. Code and cell ids stay as they are."""

import ast
import copy
import json
import re
from collections.abc import Iterator

from nbformat import NotebookNode

from autograder.language import LOCALES, catalogue

# Every string given to these calls is read by a learner, as is any string given by these keywords.
_SPOKEN_CALLS = {"quiz", "right", "wrong", "slider", "choice"}
_SPOKEN_KEYWORDS = {"hint", "what"}
# Whole-line comments that start like this are captions: the only line that a folded cell shows.
_CAPTION = re.compile(r"\A# (?P<text>(?:Quiz|Hidden test|Explorer)\b.*)")

Span = tuple[int, int, str]  # start and end in the cell's UTF-8 bytes, and the English text


def passages(notebook: NotebookNode) -> Iterator[tuple[str, str]]:
    """Each English passage of a master, after the id of its cell."""
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            yield cell.id, cell.source
        elif cell.cell_type == "code":
            if caption := _CAPTION.match(cell.source):
                yield cell.id, caption["text"]
            yield from ((cell.id, text) for _, _, text in _spoken_strings(cell.source))


def translate(notebook: NotebookNode, language: str) -> NotebookNode:
    """A copy in that language. A passage that the catalogue lacks stays English."""
    translated = copy.deepcopy(notebook)
    path = LOCALES / language / f"{notebook.metadata.get('course', {}).get('unit')}.po"
    if language == "en" or not path.is_file():
        return translated
    texts = catalogue(path)
    for cell in translated.cells:
        if cell.cell_type == "markdown":
            cell.source = texts.get(cell.source, cell.source)
        elif cell.cell_type == "code":
            cell.source = _translate_code(cell.source, texts)
    return translated


def _translate_code(source: str, texts: dict[str, str]) -> str:
    code = source.encode()
    for start, end, text in reversed(_spoken_strings(source)):
        if text in texts:
            code = code[:start] + json.dumps(texts[text], ensure_ascii=False).encode() + code[end:]
    return _CAPTION.sub(lambda found: f"# {texts.get(found['text'], found['text'])}", code.decode())


def _spoken_strings(source: str) -> list[Span]:
    try:
        tree = ast.parse(source)
    except SyntaxError:  # an instructor's cell of IPython magics
        return []
    starts = [0]
    for line in source.encode().splitlines(keepends=True):
        starts.append(starts[-1] + len(line))
    return sorted(
        (
            starts[node.lineno - 1] + node.col_offset,
            starts[(node.end_lineno or 0) - 1] + (node.end_col_offset or 0),
            node.value,
        )
        for node in _spoken_nodes(tree)
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value
    )


def _spoken_nodes(tree: ast.AST) -> Iterator[ast.expr]:
    for node in ast.walk(tree):
        match node:
            case ast.Call(func=ast.Name(id=name), args=args) if name in _SPOKEN_CALLS:
                yield from args
            case ast.keyword(arg=name, value=value) if name in _SPOKEN_KEYWORDS:
                yield value
            case ast.FunctionDef(
                decorator_list=[ast.Name(id="check")], body=[ast.Expr(value=docstring), *_]
            ):
                yield docstring

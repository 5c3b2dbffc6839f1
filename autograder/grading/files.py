"""Reads a submission's files, and the cells of those that are notebooks."""

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from autograder.grading import limits
from autograder.grading.notes import Note, note, printable

Files = Mapping[str, bytes | None]  # by relative name; None for one that is too large to read
# nbgrader's exchange adds these.
RECEIPTS = ("timestamp.txt", "submission_secret.txt")


class Unreadable(Exception):
    def __init__(self, why: Note) -> None:
        super().__init__(why.text())
        self.why = why


@dataclass(frozen=True)
class Cell:
    kind: str
    source: str
    id: str
    nbgrader: dict[str, Any]
    tags: tuple[Any, ...]


@dataclass(frozen=True)
class Notebook:
    name: str
    cells: tuple[Cell, ...]
    unit: str
    language: str


def read_files(folder: Path) -> dict[str, bytes | None]:
    """What a student handed in. A link is never followed: it could lead to the master."""
    files: dict[str, bytes | None] = {}
    room = limits.MAX_SUBMISSION_BYTES
    found = islice(_regular_files(folder), limits.MAX_FILES + 1)
    for path in sorted(found, key=lambda path: (path.suffix != ".ipynb", path)):
        name, size = path.relative_to(folder).as_posix(), path.stat().st_size
        if name in RECEIPTS:
            continue
        fits = size <= min(limits.MAX_FILE_BYTES, room)
        files[name] = path.read_bytes() if fits else None
        room -= size if fits else 0
    return files


def _regular_files(top: Path) -> Iterator[Path]:
    folders = [top]
    while folders:
        with os.scandir(folders.pop()) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        for entry in entries:
            if entry.name.startswith(".") or entry.name in ("__MACOSX", "__pycache__"):
                continue
            if entry.is_dir(follow_symlinks=False):
                folders.append(Path(entry))
            elif entry.is_file(follow_symlinks=False):
                yield Path(entry)


def parse_notebook(name: str, content: bytes | None) -> Notebook:
    """Takes only what grading needs, so nothing else in the file has to be valid."""
    if content is None:
        raise Unreadable(note("too large", file=name))
    try:
        document = json.loads(content)
    except (ValueError, RecursionError):
        raise Unreadable(note(_what_it_is(content), file=name)) from None
    if not (isinstance(document, dict) and isinstance(document.get("cells"), list)):
        raise Unreadable(note("not a notebook", file=name))
    if len(document["cells"]) > limits.MAX_CELLS:
        raise Unreadable(note("too large", file=name))
    cells = tuple(_cell(cell) for cell in document["cells"] if isinstance(cell, dict))
    sizes = [len(cell.source) for cell in cells if cell.kind == "code"]
    if sum(sizes) > limits.MAX_CODE_CHARACTERS:
        raise Unreadable(note("too large", file=name))
    course = _field(_field(document, "metadata", dict), "course", dict)
    return Notebook(name, cells, _field(course, "unit", str), _field(course, "language", str))


def _what_it_is(content: bytes) -> str:
    start = content[:1000].lstrip(b"\xef\xbb\xbf \t\r\n")[:1]
    return {b"": "empty", b"<": "web page", b"{": "damaged"}.get(start, "not a notebook")


def _cell(cell: dict[str, Any]) -> Cell:
    metadata = _field(cell, "metadata", dict)
    source = _field(cell, "source", str) or "".join(map(str, _field(cell, "source", list)))
    return Cell(
        _field(cell, "cell_type", str),
        printable(source).replace("\r\n", "\n").replace("\r", "\n"),
        _field(cell, "id", str),
        _field(metadata, "nbgrader", dict),
        tuple(_field(metadata, "tags", list)),
    )


def _field(owner: dict[str, Any], key: str, kind: type) -> Any:
    value = owner.get(key)
    return value if isinstance(value, kind) else kind()

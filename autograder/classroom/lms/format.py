"""What each LMS's module provides, and the pieces that they share."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from autograder.classroom.names import squash, words
from autograder.classroom.people import Person
from autograder.classroom.sheet import Row, Sheet
from autograder.errors import CourseError


@dataclass(frozen=True)
class Upload:
    """What the name of one file in a bulk download tells."""

    owner: Person
    name: str  # the student's own name for it; empty for a receipt that the LMS added
    return_as: str = ""  # how a file's name must start for the LMS to take it as feedback on this
    time: datetime | None = None  # on the LMS's wall clock, unless it has an offset
    late: bool | None = None  # the LMS's own verdict, where it gives one
    serial: int = 0  # grows with each upload, where the LMS numbers them


@dataclass(frozen=True)
class GradeColumn:
    index: int
    title: str
    out_of: str  # as the sheet spells it; empty where it does not say
    in_points: bool = True


class Format(Protocol):
    NAME: str

    def upload(self, path: str) -> Upload | None:
        """Reads a path in a bulk download. None if this LMS would not name a file so."""

    def is_header(self, cells: list[str]) -> bool: ...

    def people(self, sheet: Sheet) -> Iterator[tuple[Row, Person]]: ...

    def grade_columns(self, sheet: Sheet) -> list[GradeColumn]: ...

    def write(self, sheet: Sheet) -> bytes:
        """The sheet as this LMS's import reads it."""


def pick_column(sheet: Sheet, columns: list[GradeColumn], wanted: str) -> GradeColumn | None:
    """The column with that heading or title, or else the one whose title holds those words."""
    phrase = f" {' '.join(words(wanted))} "
    found = [
        column
        for column in columns
        if squash(wanted) in (squash(column.title), squash(sheet.header[column.index]))
    ] or [column for column in columns if phrase in f" {' '.join(words(column.title))} "]
    if len(found) > 1:
        raise CourseError(
            f"Several columns of {sheet.name} could be {wanted!r}: {headings(sheet, found)}. "
            "Name one with --column."
        )
    return found[0] if found else None


def headings(sheet: Sheet, columns: list[GradeColumn]) -> str:
    return ", ".join(repr(sheet.header[column.index].strip()) for column in columns) or "none"


def identifier(sheet: Sheet, row: Row, column: int | None) -> str:
    """A cell that identifies someone, unless a spreadsheet has rounded it."""
    if re.fullmatch(r"(?i)\d([.,]\d+)?E\+\d+", row[column]):
        raise sheet.fault(
            row, f"a spreadsheet rounded an id to {row[column]}. Use the file as it was exported."
        )
    return re.sub(r"^(\d+)\.0+$", r"\1", row[column])

"""The files of each LMS, a module each. docs/lms.md says where each format was confirmed."""

from pathlib import Path

from autograder.classroom import sheet
from autograder.classroom.lms import blackboard, canvas, moodle, plain
from autograder.classroom.lms.format import Format

# The most distinctive first: a Blackboard or Moodle file name can pass for one of Canvas's.
FORMATS: dict[str, Format] = {"blackboard": blackboard, "moodle": moodle, "canvas": canvas}


def read_sheet(path: Path) -> tuple[sheet.Sheet, Format | None]:
    """A sheet of students, and the LMS that it came from, if any."""
    found = sheet.read(path, lambda cells: 100 if _source(cells) else plain.known_titles(cells))
    return found, _source(found.header)


def _source(header: list[str]) -> Format | None:
    return next((lms for lms in FORMATS.values() if lms.is_header(header)), None)

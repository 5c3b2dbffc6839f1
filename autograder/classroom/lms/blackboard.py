"""Blackboard: Assignment File Download, and the Grade Center's Work Offline sheet."""

import re
from collections.abc import Iterator
from datetime import datetime

from autograder.classroom.lms import plain
from autograder.classroom.lms.format import GradeColumn, Upload
from autograder.classroom.names import squash
from autograder.classroom.people import Person
from autograder.classroom.sheet import Row, Sheet, as_csv
from autograder.errors import CourseError

NAME = "Blackboard"

_FILE = re.compile(
    r"(?P<head>[^/_]*_[^/]+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"
)
# A calculated column says "up to" before its points, and takes no upload.
_COLUMN = re.compile(r"(?P<title>.*?)\s*(?:\[[^\[\]:]*:\s*(?P<points>[^\[\]]*)\])?\s*\|\s*\d+")
_POINTS = ("", "score", "points")  # the other displays would read our number as something else


def upload(path: str) -> Upload | None:
    """The owner's id is still TITLE_USERNAME. Either may hold underscores: see `usernames`."""
    if "_attempt_" not in path or not (found := _FILE.fullmatch(path)):
        return None
    try:
        time = datetime.strptime(found["time"], "%Y-%m-%d-%H-%M-%S")
    except ValueError:
        return None
    return Upload(Person(id=found["head"]), found["file"] or "", time=time)


def is_header(cells: list[str]) -> bool:
    return "username" in map(squash, cells) and any(_COLUMN.fullmatch(c.strip()) for c in cells)


def people(sheet: Sheet) -> Iterator[tuple[Row, Person]]:
    return plain.people(sheet)


def grade_columns(sheet: Sheet) -> list[GradeColumn]:
    columns = []
    for index, heading in enumerate(sheet.header):
        if (found := _COLUMN.fullmatch(heading.strip())) and (found["points"] or "0")[0].isdigit():
            points, _, display = (found["points"] or "").partition(" ")
            columns.append(GradeColumn(index, found["title"], points, squash(display) in _POINTS))
    return columns


def write(sheet: Sheet) -> bytes:
    return as_csv([sheet.header, *(row.cells for row in sheet.rows)], bom=True, quote_all=True)


def usernames(heads: set[str], known: set[str]) -> dict[str, str]:
    """The username in each TITLE_USERNAME, given the class's ids in lower case.

    The title is the same in every name. Of the starts that they share, it is the one that leaves
    the most known ids, and otherwise the longest.
    """
    sample = min(heads)
    starts = [sample[: end + 1] for end, character in enumerate(sample) if character == "_"]
    shared = [start for start in starts if all(head.startswith(start) for head in heads)]
    if not shared:
        raise CourseError(
            "This Blackboard download mixes several assignments. Collect one at a time."
        )
    title = max(
        shared, key=lambda t: (sum(head[len(t) :].casefold() in known for head in heads), len(t))
    )
    return {head: head[len(title) :] for head in heads}

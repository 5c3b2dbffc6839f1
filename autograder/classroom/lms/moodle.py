"""Moodle: Download all submissions, and the offline grading worksheet.

The worksheet's headings are in the teacher's language, but its order of columns is fixed. So a
column is looked up by its English heading, and otherwise by its place.
"""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import cache

from babel.dates import get_month_names

from autograder.classroom import times
from autograder.classroom.lms import plain
from autograder.classroom.lms.format import GradeColumn, Upload
from autograder.classroom.names import squash
from autograder.classroom.people import Person
from autograder.classroom.sheet import Row, Sheet, as_csv
from autograder.errors import CourseError

NAME = "Moodle"

_FILE = re.compile(
    r"(?P<name>[^/]*?)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_?/|_)(?P<file>.+)", re.DOTALL
)
_STATUS = {"status", "statut", "estado", "estat", "stato"}
_DATE_LANGUAGES = ("de", "es", "fr", "it", "nl", "pt", "ca", "hi", "en")
_SPELLED_DATE = re.compile(
    r"(?P<day>\d{1,2})\.?\s+(?:de\s+|d['’])?(?P<month>[^\s\d,]+)\s+(?:de\s+)?(?P<year>\d{4})"
    r"\D+(?P<clock>\d{1,2}:\d\d.*)"
)


def upload(path: str) -> Upload | None:
    if not (found := _FILE.fullmatch(path)):
        return None
    blind = found["name"] == "Participant"
    owner = Person(name="" if blind else found["name"], participant=f"participant-{found['id']}")
    return_as = f"{found['name']}_{found['id']}_assignsubmission_file_"
    return Upload(owner, found["file"], return_as=return_as)


def _modified_columns(header: list[str]) -> list[int]:
    """Last modified (submission) and Last modified (grade): two headings with one stem."""
    stems = [squash(cell.partition("(")[0]) if "(" in cell else "" for cell in header]
    return [index for index, stem in enumerate(stems) if stem and stems.count(stem) == 2]


def is_header(cells: list[str]) -> bool:
    if {"identifier", "grade"} <= set(map(squash, cells)):
        return True
    modified = _modified_columns(cells)
    return len(modified) == 2 and modified[0] >= 5 and squash(cells[0]).startswith("id")


def people(sheet: Sheet) -> Iterator[tuple[Row, Person]]:
    identifier = sheet.column("Identifier")
    english = identifier is not None
    name = sheet.column("Full name") if english or squash(sheet.header[1]) in _STATUS else 1
    email = sheet.column(*plain.EMAIL)
    if email is None and not english:
        places = range(2, _modified_columns(sheet.header)[0])
        email = next((i for i in places if any("@" in row[i] for row in sheet.rows)), None)
    login, number = sheet.column("Username"), sheet.column("ID number")
    for row in sheet.rows:
        if not (found := re.fullmatch(r"\D+(\d+)", row[identifier or 0])):
            raise sheet.fault(row, f"{row[identifier or 0]!r} is not like 'Participant 123'.")
        person = Person(
            id=row[login],
            name=row[name],
            email=row[email] if "@" in row[email] else "",
            participant=f"participant-{found[1]}",
            number=row[number],
        )
        yield row, person


def grade_columns(sheet: Sheet) -> list[GradeColumn]:
    grade, maximum = sheet.column("Grade"), sheet.column("Maximum grade")
    if grade is None:
        places = reversed(range(2, _modified_columns(sheet.header)[0]))
        numeric = (i for i in places if all(re.fullmatch(r"[\d.,]+", r[i]) for r in sheet.rows))
        maximum = next(numeric, None)
        grade = None if maximum is None else maximum - 1
    if grade is None or sheet.column("Scale") is not None:
        raise CourseError(
            f"{sheet.name} has no maximum grade. Set the assignment's grade type to Point."
        )
    maxima = {row[maximum] for row in sheet.rows} - {""}
    if len({sheet.number(text) for text in maxima}) > 1:
        raise CourseError(f"{sheet.name} has several maximum grades: {', '.join(sorted(maxima))}.")
    return [GradeColumn(grade, sheet.header[grade], max(maxima, default=""))]


def write(sheet: Sheet) -> bytes:
    return as_csv([sheet.header, *(row.cells for row in sheet.rows)], bom=True)


def participants(sheet: Sheet) -> dict[str, tuple[Person, datetime | None]]:
    """Who each participant is, and when they last changed their submission."""
    column = sheet.column("Last modified (submission)")
    if column is None and sheet.column("Identifier") is None:
        column = _modified_columns(sheet.header)[0]
    return {
        person.participant: (person, _time(sheet, row, row[column]))
        for row, person in people(sheet)
    }


def _time(sheet: Sheet, row: Row, text: str) -> datetime | None:
    if text.strip("'") in ("", "-"):
        return None
    found = _SPELLED_DATE.search(text)
    if found and (month := _months().get(squash(found["month"]))):
        text = f"{found['year']}-{month:02}-{int(found['day']):02} {found['clock']}"
    try:
        return times.parse(text)
    except CourseError as error:
        raise sheet.fault(row, f"{error} Or download the worksheet again, in English.") from error


@cache
def _months() -> dict[str, int]:
    return {
        squash(name): month
        for language in _DATE_LANGUAGES
        for month, name in get_month_names("wide", "stand-alone", language).items()
    }

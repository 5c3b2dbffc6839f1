"""No LMS: a class list with columns of its own, and a folder or file named after each student."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from autograder.classroom.lms.format import Upload, identifier
from autograder.classroom.names import squash, words
from autograder.classroom.people import Person
from autograder.classroom.sheet import Row, Sheet

LOGIN = ("username", "login", "login id", "sis login id", "net id")
NUMBER = (
    *("id", "student id", "user id", "id number", "student number", "student no"),
    *("roll number", "roll no", "sis user id"),
)
EMAIL = ("email", "email address", "email id", "mail", "student email")
FIRST = ("first name", "given name", "forename", "first")
LAST = ("last name", "surname", "family name", "last")
FULL = ("name", "full name", "student name", "student")
_TITLES = {squash(title) for title in LOGIN + NUMBER + EMAIL + FIRST + LAST + FULL}


def known_titles(cells: list[str]) -> int:
    return len(_TITLES.intersection(squash(cell[:40]) for cell in cells))


def people(sheet: Sheet) -> Iterator[tuple[Row, Person]]:
    login, number, email, first, last, full = (
        sheet.column(*titles) for titles in (LOGIN, NUMBER, EMAIL, FIRST, LAST, FULL)
    )
    lms_id = sheet.column("lms user id")  # as nbgrader's own student import calls it
    for row in sheet.rows:
        if row[first] and row[last]:
            name = f"{row[last]}, {row[first]}"
        else:
            name = " ".join(filter(None, [row[first], row[full], row[last]]))
        person = Person(
            id=identifier(sheet, row, login if row[login] else number),
            name=name,
            email=row[email] if "@" in row[email] else "",
            lms_id=row[lms_id],
            number=row[number],
        )
        if not (person.id or person.email or squash(person.name)):
            raise sheet.fault(row, "this row has no id, name or email.")
        yield row, person


def label(part: str, unit: str) -> str:
    """Whose a file or folder is: its name, less extension, copy number and the unit's name."""
    stem = re.sub(r"(?i)(\.(ipynb|zip|py|html?|json|txt|pdf))+$", "", part)
    stem = re.sub(r"\s*\(\d+\)$", "", stem)
    spelled = r"[\s_-]*".join(map(re.escape, words(unit)))
    return re.sub(rf"(?i)(?<![^\W_]){spelled}(?![^\W_])", "", stem).strip(" _-+.")


def upload(path: str, unit: str) -> Upload | None:
    parts = PurePosixPath(path).parts
    owner = label(parts[0], unit)
    return Upload(Person(label=owner), "/".join(parts[1:]) or path) if squash(owner) else None

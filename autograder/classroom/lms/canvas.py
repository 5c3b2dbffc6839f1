"""Canvas: Download Submissions, and the gradebook's Export and Import."""

import re
from collections.abc import Iterator

from autograder.classroom.lms.format import GradeColumn, Upload, identifier
from autograder.classroom.names import squash
from autograder.classroom.people import Person
from autograder.classroom.sheet import Row, Sheet, as_csv

NAME = "Canvas"

_FILE = re.compile(
    r"(?:(?P<anonymous>(?:LATE_)?anon_[A-Za-z0-9]+)|(?P<name>[^\s/]*?)_(?:LATE_|late_)?(?P<id>\d+))"
    r"_(?:(?P<serial>\d{1,18})_(?P<file>.+)|(?P<entry>(?:text|link)\.html))"
)
_ASSIGNMENT = re.compile(r"(?P<title>.*)[(（]\d+[)）]")


def upload(path: str) -> Upload | None:
    if not (found := _FILE.fullmatch(path)):
        return None
    prefix = path[: found.start("file" if found["file"] else "entry")]
    if found["anonymous"]:
        owner = Person(id=found["anonymous"].removeprefix("LATE_"))
    else:
        owner = Person(name=found["name"], lms_id=found["id"])
    return Upload(
        owner,
        found["file"] or found["entry"],
        return_as=prefix if found["file"] else "",
        late=bool(re.search(r"^LATE_|_(LATE|late)_\d", prefix)),
        serial=int(found["serial"] or 0),
    )


def resubmissions(uploads: list[Upload]) -> list[int]:
    """Which attempt each of one student's files belongs to, where downloads were put together.

    Canvas adds -1, -2 and so on to the name of a file that a student uploads again.
    """
    attempt, seen, late, numbers = 0, set[str](), None, {}
    for upload in sorted(uploads, key=lambda upload: upload.serial):
        name = re.sub(r"-\d+(?=\.[^.]+$)", "", upload.name)
        if seen and (name in seen or upload.late != late):
            attempt, seen = attempt + 1, set()
        seen.add(name)
        late, numbers[upload] = upload.late, attempt
    return [numbers[upload] for upload in uploads]


def is_header(cells: list[str]) -> bool:
    titles = {squash(cell) for cell in cells}
    if not ({"id", "section"} <= titles and titles & {"student", "lastname"}):
        return False
    # A class list of the instructor's own may have those three, with other numbers under ID.
    is_gradebook = any(_ASSIGNMENT.fullmatch(cell.strip()) for cell in cells)
    return is_gradebook or bool(titles & {"sisloginid", "sisuserid", "currentscore"})


def people(sheet: Sheet) -> Iterator[tuple[Row, Person]]:
    names = [sheet.column(title) for title in ("Student", "LastName", "FirstName")]
    canvas_id, login, number = map(sheet.column, ("ID", "SIS Login ID", "SIS User ID"))
    for row in sheet.rows:
        # Canvas writes a name that starts with = as ="name".
        parts = [re.sub(r'^="(.*)"$', r"\1", row[column]) for column in names if row[column]]
        name = ", ".join(parts)
        if squash(name) in ("", "pointspossible") and not row[canvas_id]:
            continue
        if squash(name) == "studenttest" and not row[number]:  # the account behind Student View
            continue
        if not row[canvas_id]:
            raise sheet.fault(row, f"{name!r} has no ID.")
        lms_id = identifier(sheet, row, canvas_id)
        yield row, Person(id=row[login], name=name, lms_id=lms_id, number=row[number])


def grade_columns(sheet: Sheet) -> list[GradeColumn]:
    name = sheet.column("Student", "LastName")
    points = next((row for row in sheet.rows if squash(row[name]) == "pointspossible"), None)
    return [
        GradeColumn(index, found["title"], points[index] if points else "")
        for index, heading in enumerate(sheet.header)
        if (found := _ASSIGNMENT.fullmatch(heading.strip()))
    ]


def write(sheet: Sheet) -> bytes:
    return as_csv([sheet.header, *(row.cells for row in sheet.rows)], bom=False)

"""Grades for a spreadsheet or an LMS, and the feedback pages packed for return."""

from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

from autograder.classroom import archive, final, lms
from autograder.classroom.attempts import Receipt
from autograder.classroom.feedback import write_feedback
from autograder.classroom.final import Grade
from autograder.classroom.folder import ClassFolder
from autograder.classroom.lateness import Deadline
from autograder.classroom.lms import moodle
from autograder.classroom.lms.format import Format, GradeColumn, headings, pick_column
from autograder.classroom.names import file_name, squash
from autograder.classroom.people import Roster
from autograder.classroom.sheet import Sheet, as_csv, as_text
from autograder.errors import CourseError

_HEADER = ["student", "last_name", "first_name", "email", "unit", "score", "out_of", "status"]
_HEADER += ["days_late", "late_penalty", "note"]
_EXCUSED = ("ex", "excused", "exempt")


@dataclass
class Exported:
    grades: dict[str, list[Grade]]  # by unit
    sheet: bytes = b""
    notes: list[str] = field(default_factory=list)


def plain(folder: ClassFolder, units: list[str], *, assume_on_time: bool = False) -> Exported:
    """A row for each student and unit."""
    grades = {unit: final.grades(folder, unit, assume_on_time=assume_on_time) for unit in units}
    rows = [_HEADER, *(_row(unit, grade) for unit in units for grade in grades[unit])]
    return Exported(grades, as_csv(rows, bom=True))


def fill(
    folder: ClassFolder,
    units: list[str],
    to: str,
    path: Path,
    *,
    column: str | None = None,
    assume_on_time: bool = False,
) -> Exported:
    """The LMS's own sheet, with the final grades written in and every other cell as it was."""
    sheet, source = lms.read_sheet(path)
    if source is None or source is not lms.FORMATS[to]:
        found = f"{source.NAME}'s" if source else "not an LMS's sheet that is recognised"
        raise CourseError(f"{path.name} is {found}. Use the file that {to.title()} exports.")
    if len(units) > 1 and (column or source is moodle):
        raise CourseError(f"That column holds one unit. Name it: one of {', '.join(units)}.")
    columns = {unit: _column(sheet, source, unit, column) for unit in units}
    if len(set(columns.values())) < len(units):
        raise CourseError(f"Two units fit one column of {path.name}. Export them one at a time.")
    exported = Exported({u: final.grades(folder, u, assume_on_time=assume_on_time) for u in units})
    for unit, grades in exported.grades.items():
        notes = _fill_column(sheet, source, columns[unit], grades)
        exported.notes += [f"{unit}: {note}" for note in notes]
    exported.sheet = source.write(sheet)
    return exported


def pack_feedback(folder: ClassFolder, unit: str, grades: list[Grade], to: str) -> bytes:
    """The pages of those whose grade is final, named as that LMS wants them back."""
    if Deadline.of(folder, unit).policy.percent_per_day is not None:
        final.record_penalties(folder, unit, grades)
    write_feedback(folder, unit)
    pages = {}
    for id in (grade.student.id for grade in grades if grade.status == "final"):
        receipt = Receipt.read(folder.submitted(id, unit))
        prefix = receipt.return_as if receipt.source.lower() == to else ""
        name = f"{prefix}feedback.html" if prefix else file_name(f"{id}_{unit}_feedback.html")
        pages[name] = (folder.feedback(id, unit) / f"{unit}.html").read_bytes()
    return archive.zipped(pages)


def points(value: float | None) -> str:
    """To two decimals, with halves rounded up as people do it."""
    if value is None:
        return ""
    rounded = Decimal(f"{value:.9f}").quantize(Decimal("0.01"), ROUND_HALF_UP)
    return f"{rounded.normalize():f}"


def _row(unit: str, grade: Grade) -> list[str]:
    first, last = grade.student.first_and_last
    return [
        *map(as_text, [grade.student.id, last, first, grade.student.email, unit]),
        points(grade.score),
        points(grade.standing.max_score),
        grade.status,
        points(grade.days_late),
        "" if grade.score is None else points(grade.penalty),
        as_text(grade.reason),
    ]


def _column(sheet: Sheet, source: Format, unit: str, wanted: str | None) -> GradeColumn:
    columns = source.grade_columns(sheet)
    found = columns[0] if source is moodle else pick_column(sheet, columns, wanted or unit)
    if found is None:
        raise CourseError(
            f"No column of {sheet.name} is called {wanted or unit!r}. Name one with --column. "
            f"It has: {headings(sheet, columns)}."
        )
    if not found.in_points:
        raise CourseError(
            f"{headings(sheet, [found])} does not take points. Set its primary display to Score "
            "and download the sheet again."
        )
    return found


def _fill_column(
    sheet: Sheet, source: Format, column: GradeColumn, grades: list[Grade]
) -> list[str]:
    rows = list(source.people(sheet))
    numbers = {grade.student.participant for grade in grades} - {""}
    if source is moodle and numbers and not numbers & {person.participant for _, person in rows}:
        raise CourseError(f"{sheet.name} is for another assignment: no participant number matches.")
    ids = Roster(grade.student for grade in grades).match(list({p: None for _, p in rows}))
    if not ids:
        raise CourseError(f"Nobody in {sheet.name} is in this class.")
    by_id = {grade.student.id: grade for grade in grades}
    maximum = max(grade.standing.max_score for grade in grades)
    out_of = (sheet.number(column.out_of) if column.out_of else 0) or maximum

    notes = [f"grades go in the column {headings(sheet, [column])}."]
    if not column.out_of:
        notes.append(f"it does not give its points, so scores are out of {points(maximum)}.")
    elif out_of != maximum:
        notes.append(f"scores out of {points(maximum)} were scaled to {points(out_of)}.")
    for row, person in rows:
        if person not in ids:
            notes.append(f"{person} is in the sheet but matches nobody in the class.")
            continue
        score, old = by_id[ids[person]].score, row[column.index]
        has_old = any(character.isdigit() for character in old)
        if squash(old) in _EXCUSED:
            notes.append(f"{person} is excused in the sheet, and stays so.")
        elif score is not None:
            new = row.cells[column.index] = points(score * out_of / (maximum or 1))
            if has_old and not _same_number(sheet, old, new):
                notes.append(f"{person} had {old} in the sheet, and now has {new}.")
        elif has_old:
            notes.append(f"{person} has no final grade here, and keeps {old} in the sheet.")
    listed = set(ids.values())
    return notes + [
        f"{grade.student} has the grade {points(grade.score)} but no row in the sheet."
        for grade in grades
        if grade.score is not None and grade.student.id not in listed
    ]


def _same_number(sheet: Sheet, one: str, other: str) -> bool:
    try:
        return sheet.number(one) == sheet.number(other)
    except CourseError:
        return False

"""The students of a class, kept in nbgrader's gradebook."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from nbgrader.api import Student

from autograder.classroom import lms
from autograder.classroom.attempts import Receipt
from autograder.classroom.folder import ClassFolder
from autograder.classroom.people import Person, Roster
from autograder.classroom.settings import Settings
from autograder.errors import CourseError


@dataclass(frozen=True)
class Loaded:
    added: list[str]
    known: list[str]
    absent: list[Person]  # in the class but not in the file, and kept


def students(folder: ClassFolder, unit: str | None = None) -> Roster:
    """Everyone in the gradebook. With a unit, also who handed it in, and their Moodle numbers."""
    columns = (Student.id, Student.first_name, Student.last_name, Student.email)
    with folder.gradebook() as gradebook:
        rows = {row[0]: row[1:] for row in gradebook.db.query(*columns, Student.lms_user_id)}
    participants = {}
    for id in folder.students(unit) if unit else ():
        rows.setdefault(id, (None,) * 4)
        participants[id] = Receipt.read(folder.submitted(id, unit or "")).participant
    return Roster(
        Person(
            id=id,
            name=", ".join(filter(None, [last, first])),
            email=email or "",
            lms_id=lms_id or "",
            participant=participants.get(id, ""),
        )
        for id, (first, last, email, lms_id) in sorted(rows.items())
    )


def is_closed(folder: ClassFolder) -> bool:
    """Whether the instructor has said who is in the class, here or with nbgrader's own commands."""
    return Settings.of(folder).roster_loaded or any(
        not (folder.root / "submitted" / id).exists() for id in students(folder).students
    )


def load(folder: ClassFolder, path: Path) -> Loaded:
    """Adds the people in a sheet and updates those already known. Nobody is removed."""
    people = people_in(path)
    known = students(folder)
    matched = known.match(people)
    ids = {id.casefold(): student for id, student in known.students.items()}
    for person in people:
        if person not in matched:
            if other := ids.get(person.own_id.casefold()):
                raise CourseError(
                    f"{path.name}: {person} and {other} would share the id {person.own_id!r}. "
                    "Give each student one row and an id of their own."
                )
            ids[person.own_id.casefold()] = person
    enrol(folder, ((matched.get(p, p.own_id), p) for p in people), overwrite=True)
    settings = Settings.of(folder)
    settings.roster_loaded = True
    settings.save(folder)
    listed = set(matched.values())
    return Loaded(
        added=[person.own_id for person in people if person not in matched],
        known=sorted(listed),
        absent=[student for id, student in known.students.items() if id not in listed],
    )


def enrol(folder: ClassFolder, people: Iterable[tuple[str, Person]], *, overwrite: bool) -> None:
    """Writes each person under the id beside them, in one transaction."""
    with folder.gradebook() as gradebook:
        rows = {row.id: row for row in gradebook.db.query(Student)}
        for id, person in people:
            if id not in rows:
                rows[id] = Student(id=id)
                gradebook.db.add(rows[id])
            row = rows[id]
            if person.name and (overwrite or not (row.first_name or row.last_name)):
                row.first_name, row.last_name = person.first_and_last
            if person.email and (overwrite or not row.email):
                row.email = person.email
            row.lms_user_id = row.lms_user_id or person.lms_id or None
        gradebook.db.commit()


def people_in(path: Path) -> list[Person]:
    sheet, source = lms.read_sheet(path)
    people = list({person: None for _, person in (source or lms.plain).people(sheet)})
    if not people:
        raise CourseError(f"{path.name} has a header row and no students.")
    if not any(p.name or p.id or p.email or p.lms_id or p.number for p in people):
        raise CourseError(f"{path.name} is anonymous, so it cannot serve as a roster.")
    return people

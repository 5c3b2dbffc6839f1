"""From an LMS's bulk download, or a plain folder, into submitted/."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from itertools import count
from pathlib import Path, PurePosixPath

from autograder.classroom import archive, attempts, download, roster
from autograder.classroom.attempts import Change, Receipt
from autograder.classroom.download import Attempt, Download
from autograder.classroom.folder import ClassFolder
from autograder.classroom.lms import canvas, moodle
from autograder.classroom.names import file_name
from autograder.classroom.people import Person, Roster
from autograder.classroom.settings import Settings
from autograder.errors import CourseError
from autograder.grading.files import RECEIPTS


@dataclass
class Collected:
    source: str
    changes: dict[str, Change] = field(default_factory=dict)  # by student, for their last attempt
    unmatched: list[str] = field(default_factory=list)
    missing: list[Person] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def collect(
    folder: ClassFolder,
    unit: str,
    path: Path,
    *,
    worksheet: Path | None = None,
    timezone: str | None = None,
    student: str | None = None,
) -> Collected:
    if folder.root.resolve().is_relative_to(path.resolve()):
        raise CourseError(f"{path} holds the class folder itself. Name the download.")
    if path.resolve().is_relative_to(folder.root / "submitted"):
        raise CourseError(f"{path} is collected already. Run `course grade {unit}`.")
    settings = Settings.of(folder)
    zone = settings.zone(timezone)
    known = roster.students(folder, unit)
    owner = known.student(student) if student else None
    with archive.opened(path) as entries:
        if not entries:
            raise CourseError(f"{path.name} holds no files.")
        found = download.sort(entries, unit, known, owner)
        if worksheet:
            found = download.with_worksheet(found, worksheet)
        people = list({attempt.owner: None for attempt in found.attempts})
        ids = {people[0]: owner.id} if owner else _identify(people, known, roster.is_closed(folder))

        outcome = Collected(found.source)
        outcome.unmatched = [f"{entry.path}: its name tells no owner" for entry in found.strays]
        for attempt in found.attempts:
            if id := ids.get(attempt.owner):
                files, faults = _files(attempt)
                receipt = _receipt(attempt, found.source, attempts.digest(files), faults, zone)
                outcome.changes[id] = attempts.keep(folder, id, unit, files, receipt)
                outcome.notes += [f"{id}: {fault}" for fault in faults]
            else:
                cause = _why_unmatched(attempt.owner, known)
                outcome.unmatched += [f"{entry.path}: {cause}" for entry in attempt.files]
    if not owner:
        roster.enrol(folder, ((id, person) for person, id in ids.items()), overwrite=False)
    if timezone:
        settings.save(folder)
    outcome.missing = [
        person for id, person in known.students.items() if not folder.submitted(id, unit).exists()
    ]
    outcome.notes += _about_times(folder, unit, found, list(outcome.changes), zone)
    return outcome


def _identify(people: list[Person], known: Roster, closed: bool) -> dict[Person, str]:
    """Each person's id. Without a roster, or under anonymous marking, strangers join the class."""
    ids = known.match(people)
    matched = set(ids.values())
    taken = {id.casefold() for id in known.students}
    for person in people:
        anonymous = person.id.startswith("anon_") or (person.participant and not person.name)
        in_doubt = any(namesake.id not in matched for namesake in known.could_be(person))
        is_new = not (person in ids or in_doubt or person.own_id.casefold() in taken)
        if is_new and (anonymous or not closed):
            ids[person] = person.own_id
            taken.add(person.own_id.casefold())
    return ids


def _why_unmatched(person: Person, known: Roster) -> str:
    namesakes = ", ".join(namesake.id for namesake in known.namesakes(person)[:5])
    if not namesakes:
        return f"{person} is not on the roster"
    advice = "Add --worksheet" if person.participant and not person.email else "Use --student"
    return f"{person} has the name of {namesakes}, but a name is not enough here. {advice}"


def _files(attempt: Attempt) -> tuple[dict[str, bytes], list[str]]:
    """The attempt's files under safe names, with zips opened, and what could not be taken."""
    files: dict[str, bytes] = {}
    taken = set(RECEIPTS)  # or a student could bring their own timestamp
    allowance, faults = archive.Allowance(), []

    def add(path: str, data: bytes) -> None:
        name = file_name(PurePosixPath(path).name)
        names = (f"{n}-{name}" if n > 1 else name for n in count(1))
        free = next(name for name in names if name.casefold() not in taken)
        taken.add(free.casefold())
        files[free] = data

    # Notebooks go first, so that a large video cannot use up the allowance before them.
    for entry in sorted(attempt.files, key=lambda e: (".ipynb" not in e.path.lower(), e.size)):
        name, data = attempt.files[entry], None
        inside: list[tuple[str, bytes]] = []
        try:
            data = allowance.read(entry)
            if name.lower().endswith(".zip"):
                inside = list(archive.notebooks_in(name, data, allowance))
        except CourseError as error:
            faults.append(str(error))
        for item in inside or ([] if data is None else [(name, data)]):
            add(*item)
    if faults:  # so that what is left counts neither as missing nor as a blank notebook's 0
        add("not-collected.txt", "\n".join(faults).encode(errors="replace"))
    return files, faults[:5]


def _receipt(
    attempt: Attempt, source: str, digest: str, faults: list[str], zone: tzinfo | None
) -> Receipt:
    order = f"{attempt.serial:020}" if attempt.serial else ""
    time = ""
    if attempt.time:
        # The LMS's own clock orders attempts, so that correcting the zone cannot reorder them.
        order = attempt.time.isoformat()
        if local := attempt.time.tzinfo or zone:
            time = attempt.time.replace(tzinfo=local).astimezone(UTC).isoformat()
    participant = attempt.owner.participant
    return Receipt(
        digest, source, order, time, attempt.late, participant, attempt.return_as, tuple(faults)
    )


def _about_times(
    folder: ClassFolder, unit: str, found: Download, students: list[str], zone: tzinfo | None
) -> Iterator[str]:
    untimed = [
        id for id in students if not (folder.submitted(id, unit) / attempts.TIMESTAMP).exists()
    ]
    has_clock_times = any(attempt.time for attempt in found.attempts)
    if has_clock_times and zone:
        yield f"Times were read as {zone} time."
    if not untimed:
        return
    if found.source == canvas.NAME:
        late = [id for id in untimed if Receipt.read(folder.submitted(id, unit)).late]
        yield f"Canvas gives no times, only a late flag. Flagged: {', '.join(late) or 'nobody'}."
    elif has_clock_times and not zone:
        yield "No times were recorded, as their zone is unknown. Collect again with --timezone."
    elif found.source == moodle.NAME:
        yield (
            f"No time is known for {len(untimed)} of these. Moodle gives times only in the grading "
            "worksheet: download a fresh one, and collect again with --worksheet."
        )
    else:
        yield "This download carries no times, so none were recorded."

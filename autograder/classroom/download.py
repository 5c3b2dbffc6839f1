"""Sorts the files of a bulk download into attempts, each with its owner."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path, PurePosixPath

from autograder.classroom import lms
from autograder.classroom.archive import Entry
from autograder.classroom.lms import blackboard, canvas, moodle, plain
from autograder.classroom.lms.format import Format, Upload
from autograder.classroom.people import Person, Roster
from autograder.errors import CourseError

PLAIN = "plain"
Named = list[tuple[Entry, Upload]]


@dataclass(frozen=True)
class Attempt:
    """The files that one person handed in at one time."""

    owner: Person
    files: dict[Entry, str]  # each with the student's own name for it
    time: datetime | None = None
    late: bool | None = None
    serial: int = 0
    return_as: str = ""


@dataclass(frozen=True)
class Download:
    source: str
    attempts: list[Attempt]  # oldest first
    strays: list[Entry]  # files whose names tell no owner


def sort(entries: list[Entry], unit: str, roster: Roster, owner: Person | None) -> Download:
    """Recognises the LMS by how the files are named. `owner` claims them all, if given."""
    source, named = _recognise(entries)
    if source is blackboard:
        known = {id.casefold() for id in roster.students}
        usernames = blackboard.usernames({upload.owner.id for _, upload in named}, known)
        named = [(e, replace(u, owner=Person(id=usernames[u.owner.id]))) for e, u in named]
    elif source is None and owner:
        named = [(entry, Upload(owner, entry.path)) for entry in entries]
    elif source is None:
        named = _plain(entries, unit, roster)

    by_owner: dict[Person, Named] = defaultdict(list)
    for entry, upload in named:
        by_owner[_identity(upload.owner)].append((entry, upload))
    if owner and len(by_owner) > 1:
        raise CourseError(f"--student takes one student's work, and this is {len(by_owner)}'s.")
    attempts = [attempt for files in by_owner.values() for attempt in _attempts(files, source)]
    claimed = {entry for entry, _ in named}
    strays = [entry for entry in entries if entry not in claimed]
    return Download(source.NAME if source else PLAIN, attempts, strays)


def with_worksheet(download: Download, path: Path) -> Download:
    """Adds what Moodle leaves out of its file names: emails and times."""
    sheet, source = lms.read_sheet(path)
    if source is not moodle or download.source != moodle.NAME:
        raise CourseError("--worksheet takes Moodle's grading worksheet, with a Moodle download.")
    rows = moodle.participants(sheet)
    if not any(attempt.owner.participant in rows for attempt in download.attempts):
        raise CourseError(f"{path.name} is for another assignment: no participant number matches.")
    attempts = []
    for attempt in download.attempts:
        owner, time = rows.get(attempt.owner.participant, (attempt.owner, None))
        attempts.append(replace(attempt, owner=owner, time=time))
    return replace(download, attempts=attempts)


def _recognise(entries: list[Entry]) -> tuple[Format | None, Named]:
    for source in lms.FORMATS.values():
        named = [(e, upload) for e in entries if (upload := _at_any_depth(e.path, source.upload))]
        # A few numbers in a name look like Canvas's, so there most of the names must fit.
        if len(named) > (len(entries) / 2 if source is canvas else len(entries) / 10):
            return source, named
    return None, []


def _at_any_depth(path: str, read: Callable[[str], Upload | None]) -> Upload | None:
    """Someone who unpacks a download and zips it again puts folders around it."""
    parts = path.split("/")
    uploads = (read("/".join(parts[depth:])) for depth in range(min(len(parts), 4)))
    return next(filter(None, uploads), None)


def _plain(entries: list[Entry], unit: str, roster: Roster) -> Named:
    paths = [entry.path.split("/") for entry in entries]
    depth = _depth_of_owners(paths, unit, roster)
    uploads = (plain.upload("/".join(parts[depth:]), unit) for parts in paths)
    return [(entry, upload) for entry, upload in zip(entries, uploads, strict=True) if upload]


def _depth_of_owners(paths: list[list[str]], unit: str, roster: Roster) -> int:
    """How many of the folders around everything are the class's, and not one student's."""
    around = len(PurePosixPath(posixpath.commonpath(["/".join(p[:-1]) for p in paths])).parts)
    levels = [{plain.label(p[depth], unit) for p in paths} - {""} for depth in range(around + 1)]
    for depth, labels in enumerate(levels):
        if len(labels) > 1 or roster.match([Person(label=label) for label in labels]):
            return depth
    return max((depth for depth, labels in enumerate(levels[:-1]) if labels), default=around)


def _identity(owner: Person) -> Person:
    """One value for one person, however their name is spelled from file to file."""
    if owner.lms_id or owner.participant:
        return Person(lms_id=owner.lms_id, participant=owner.participant)
    return Person(id=owner.id.casefold(), label=owner.label.casefold())


def _attempts(files: Named, source: Format | None) -> Iterator[Attempt]:
    uploads = [upload for _, upload in files]
    if source is canvas:
        keys = canvas.resubmissions(uploads)
    else:
        moments = sorted({str(upload.time) for upload in uploads})
        keys = [moments.index(str(upload.time)) for upload in uploads]
    for key in sorted(set(keys)):
        part = [file for file, its_key in zip(files, keys, strict=True) if its_key == key]
        last = max((upload for _, upload in part), key=lambda upload: upload.serial)
        # An attempt with nothing but a receipt is still the latest, so the receipt stands for it.
        names = {e: upload.name for e, upload in part if upload.name} or {part[0][0]: "receipt.txt"}
        yield Attempt(uploads[0].owner, names, last.time, last.late, last.serial, last.return_as)

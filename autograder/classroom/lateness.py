"""Due dates, extensions and the penalty for late work."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from nbgrader.api import Assignment, Gradebook, MissingEntry, SubmittedAssignment

from autograder.classroom import attempts, roster, times
from autograder.classroom.attempts import Receipt
from autograder.classroom.folder import ClassFolder
from autograder.classroom.settings import LatePolicy, Settings
from autograder.errors import CourseError

_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Lateness:
    days: int | None = 0  # None where it cannot be known
    why_unknown: str = ""


@dataclass(frozen=True)
class Deadline:
    due: datetime | None
    policy: LatePolicy
    extensions: dict[str, datetime]

    @classmethod
    def of(cls, folder: ClassFolder, unit: str) -> "Deadline":
        settings = Settings.of(folder)
        policy, zone = settings.policy(unit), settings.zone()
        with folder.gradebook() as gradebook:
            assignment = _assignment(gradebook, unit)
            if assignment.duedate is None:
                return cls(None, policy, {})
            due = assignment.duedate.replace(tzinfo=UTC)
            granted = gradebook.db.query(
                SubmittedAssignment.student_id, SubmittedAssignment.extension
            ).filter(SubmittedAssignment.assignment_id == assignment.id)
            extensions = {student: due + extra for student, extra in granted if extra}
        extensions |= {id: times.instant(time, zone) for id, time in policy.extensions.items()}
        return cls(due, policy, extensions)

    def days_late(self, student: str, handed_in: datetime) -> int:
        """Days begun since the due date. Within the grace period, none."""
        if self.due is None:
            return 0
        delay = handed_in - max(self.due, self.extensions.get(student, self.due))
        return math.ceil(delay / _DAY) if delay.total_seconds() > self.policy.grace_seconds else 0

    def lateness(self, folder: ClassFolder, student: str, unit: str) -> Lateness:
        attempt = folder.submitted(student, unit)
        try:
            if handed_in := attempts.handed_in(attempt):
                return Lateness(self.days_late(student, handed_in))
        except CourseError as error:
            return Lateness(None, f"{attempts.TIMESTAMP} is unreadable: {error}")
        flagged = Receipt.read(attempt).late
        if flagged:
            return Lateness(None, "Canvas flags it as late, and does not say by how much")
        if flagged is None and self.due:
            return Lateness(None, "the download did not say when it was handed in")
        return Lateness()

    def penalty(self, score: float, days: int) -> float:
        return score * min(100, days * (self.policy.percent_per_day or 0)) / 100


def set_due(
    folder: ClassFolder,
    unit: str,
    when: str | None = None,
    *,
    timezone: str | None = None,
    per_day: str | None = None,
    grace: str | None = None,
) -> None:
    """Changes what is given and keeps the rest."""
    settings = Settings.of(folder)
    zone, policy = settings.zone(timezone), settings.policy(unit)
    if timezone and zone:
        settings.timezone = zone.key
    if per_day is not None:
        policy.percent_per_day = _percentage(per_day)
    if grace is not None:
        policy.grace_seconds = times.duration(grace).total_seconds()
    with folder.gradebook() as gradebook:
        assignment = _assignment(gradebook, unit)
        if when is not None:
            assignment.duedate = times.instant(when, zone).replace(tzinfo=None)
        elif assignment.duedate is None and (per_day or grace):
            raise CourseError(f"{unit} has no due date yet. Give one with the late policy.")
        gradebook.db.commit()
    settings.save(folder)


def extend(folder: ClassFolder, unit: str, student: str, until: str) -> None:
    """Gives one student a due date of their own: a date, or a length of time after the class's."""
    id = roster.students(folder, unit).student(student).id
    settings, due = Settings.of(folder), Deadline.of(folder, unit).due
    if due is None:
        raise CourseError(f"{unit} has no due date to extend. Set one with `course due`.")
    if times.is_duration(until):
        own = due + times.duration(until)
    elif (own := times.instant(until, settings.zone())) < due:
        raise CourseError(f"{until!r} is before the due date, {times.show(due, settings.zone())}.")
    settings.policy(unit).extensions[id] = own.isoformat()
    settings.save(folder)


def set_handed_in(folder: ClassFolder, unit: str, student: str, when: str) -> str:
    """Records a time that the download did not carry. Returns it as it was understood."""
    id = roster.students(folder, unit).student(student).id
    if not folder.submitted(id, unit).is_dir():
        raise CourseError(f"Nothing of {id}'s has been collected for {unit}.")
    zone = Settings.of(folder).zone()
    moment = times.instant(when, zone)
    attempts.set_handed_in(folder.submitted(id, unit), moment)
    return f"{id} handed in {unit} at {times.show(moment, zone)}."


def describe(folder: ClassFolder, unit: str) -> list[str]:
    deadline, zone = Deadline.of(folder, unit), Settings.of(folder).zone()
    if deadline.due is None:
        return [f"{unit} has no due date."]
    lines = [f"{unit} is due {times.show(deadline.due, zone)}."]
    if percent := deadline.policy.percent_per_day:
        grace = deadline.policy.grace_seconds / 60
        after = f", after {grace:g} minutes of grace" if grace else ""
        lines.append(f"Late work loses {percent:g}% of its score for each day begun{after}.")
    else:
        lines.append("Late work loses nothing.")
    extended = sorted(item for item in deadline.extensions.items() if item[1] > deadline.due)
    return lines + [f"{id} has until {times.show(own, zone)}." for id, own in extended]


def _assignment(gradebook: Gradebook, unit: str) -> Assignment:
    try:
        return gradebook.find_assignment(unit)
    except MissingEntry:  # a master that was added to the class folder later
        return gradebook.add_assignment(unit)


def _percentage(text: str) -> float:
    try:
        percent = float(text.strip().removesuffix("%").replace(",", "."))
    except ValueError:
        percent = math.nan
    if not 0 <= percent <= 100:
        raise CourseError(f"{text!r} is not a percentage from 0 to 100.")
    if 0 < percent < 1 and "%" not in text:
        raise CourseError(
            f"{text!r} could mean {percent:g}% or {percent * 100:g}%. Add the % sign."
        )
    return percent

"""Each student's grade as it leaves the class folder: final, or held back with the reason."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Literal, cast

from nbgrader.api import Assignment, SubmittedAssignment, SubmittedNotebook

from autograder.classroom import roster
from autograder.classroom.folder import ClassFolder
from autograder.classroom.grades import Standing, standings
from autograder.classroom.lateness import Deadline
from autograder.classroom.people import Person

Status = Literal["final", "missing", "not graded", "needs attention", "unmarked", "time unknown"]


@dataclass(frozen=True)
class Grade:
    student: Person
    standing: Standing
    status: Status
    reason: str = ""
    days_late: int | None = None
    penalty: float = 0

    @property
    def score(self) -> float | None:
        """After the late penalty. None unless final, so that nothing else can pass for a 0."""
        if self.status != "final" or self.standing.score is None:
            return None
        return max(0, self.standing.score - self.penalty)


def grades(folder: ClassFolder, unit: str, *, assume_on_time: bool = False) -> list[Grade]:
    deadline = Deadline.of(folder, unit)
    students = roster.students(folder, unit).students

    def grade(id: str, standing: Standing) -> Grade:
        student = students[id]
        if standing.state == "missing":
            return Grade(student, standing, "missing", "handed in nothing")
        if standing.state == "stale":
            return Grade(student, standing, "not graded", f"run `course grade {unit}`")
        if standing.state == "needs attention":
            causes = standing.result.causes if standing.result else ()
            return Grade(student, standing, "needs attention", " ".join(causes))
        late = deadline.lateness(folder, id, unit)
        penalty = deadline.penalty(standing.score or 0, late.days or 0)
        if deadline.policy.percent_per_day is None:
            penalty = standing.late_penalty or 0
        status, reason = cast(Status, standing.state), late.why_unknown
        if status == "unmarked":
            waiting = (cell for cell, mark in standing.marks.items() if mark.pending)
            reason = f"waits for a mark: {', '.join(waiting)}"
        elif late.days is None and deadline.policy.percent_per_day and not assume_on_time:
            status = "time unknown"
        return Grade(student, standing, status, reason, late.days, penalty)

    return [grade(id, standing) for id, standing in sorted(standings(folder, unit).items())]


def units_with_work(folder: ClassFolder) -> list[str]:
    return [unit for unit in folder.masters() if folder.students(unit)]


def held_back(grades: list[Grade]) -> dict[Status, list[Grade]]:
    groups: dict[Status, list[Grade]] = defaultdict(list)
    for grade in grades:
        if grade.status != "final":
            groups[grade.status].append(grade)
    return dict(groups)


def record_penalties(folder: ClassFolder, unit: str, grades: list[Grade]) -> None:
    """Puts the penalties where the feedback pages and nbgrader's own export look for them."""
    penalties = {grade.student.id: grade.penalty for grade in grades}
    with folder.gradebook() as gradebook:
        notebooks = (
            gradebook.db.query(SubmittedAssignment.student_id, SubmittedNotebook.id)
            .join(SubmittedNotebook, SubmittedNotebook.assignment_id == SubmittedAssignment.id)
            .join(Assignment, Assignment.id == SubmittedAssignment.assignment_id)
            .filter(Assignment.name == unit)
        )
        changes = [
            {"id": id, "late_submission_penalty": penalties.get(student) or None}
            for student, id in notebooks
        ]
        gradebook.db.bulk_update_mappings(SubmittedNotebook, changes)
        gradebook.db.commit()

"""Where each student stands: what tells a real 0 from work that is missing, stale or unread."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from nbgrader import api
from sqlalchemy import select

from autograder.classroom.folder import ClassFolder
from autograder.classroom.graded import Assignment
from autograder.grading.results import Result

State = Literal["missing", "stale", "needs attention", "unmarked", "final"]


@dataclass(frozen=True)
class Mark:
    score: float | None  # manual if there is one, with any extra credit
    max_score: float
    pending: bool  # it waits for the instructor
    comment: str = ""
    automatic: float | None = None


@dataclass(frozen=True)
class Standing:
    state: State
    score: float | None  # before any late penalty; None unless the state is unmarked or final
    max_score: float
    result: Result | None = None
    marks: dict[str, Mark] = field(default_factory=dict)  # by cell id
    timestamp: datetime | None = None
    late_penalty: float = 0
    comments: dict[str, str] = field(default_factory=dict)  # the instructor's, by answer cell id


def standings(
    folder: ClassFolder, unit: str, students: Collection[str] | None = None
) -> dict[str, Standing]:
    """By student id: these students, or everyone in the gradebook or in `submitted/`."""
    return standings_in(Assignment(folder, unit), students)


def standings_in(
    assignment: Assignment, students: Collection[str] | None = None
) -> dict[str, Standing]:
    folder, unit = assignment.folder, assignment.unit
    points = {p.id: p.points for p in assignment.rubrics["en"].parts if p.points is not None}
    with folder.gradebook() as gradebook:
        roster = set(gradebook.db.scalars(select(api.Student.id)))
        submissions, grades, comments = _read(gradebook.db, unit)
    handed_in, maximum = set(folder.students(unit)), sum(points.values())

    def standing(student: str) -> Standing:
        if student not in handed_in:
            return Standing("missing", None, maximum)
        record, submission = assignment.current_record(student), submissions.get(student)
        if record is None or submission is None:
            return Standing("stale", None, maximum)
        rows, said, result = grades[submission.id], comments[submission.id], record.result
        # The gradebook may have been replaced, or the grader killed between its two writes.
        if not points.keys() <= rows.keys() or any(
            rows[test.id].auto_score != test.points for test in result.tests
        ):
            return Standing("stale", None, maximum)
        marks = {name: _mark(rows[name], most, said.get(name, "")) for name, most in points.items()}
        state = _state(result, marks)
        score = None if state == "needs attention" else sum(m.score or 0 for m in marks.values())
        penalty = submission.late_submission_penalty or 0
        return Standing(state, score, maximum, result, marks, submission.timestamp, penalty, said)

    everyone = roster | handed_in if students is None else students
    return {student: standing(student) for student in sorted(everyone)}


def _state(result: Result, marks: dict[str, Mark]) -> State:
    if result.causes and any(marks[test.id].pending for test in result.tests):
        return "needs attention"
    return "unmarked" if any(mark.pending for mark in marks.values()) else "final"


def _mark(row: Any, max_score: float, comment: str) -> Mark:
    score = row.auto_score if row.manual_score is None else row.manual_score
    if score is not None:
        score += row.extra_credit or 0
    return Mark(score, max_score, row.needs_manual_grade, comment, row.auto_score)


def _read(db: Any, unit: str) -> tuple[dict[str, Any], dict[str, Any], dict[str, dict[str, str]]]:
    """A unit's rows in three queries. nbgrader's own objects would make several for each cell."""
    notebook = select(api.Notebook.id).join(api.Assignment).where(api.Assignment.name == unit)
    handed, copy, cell = api.SubmittedAssignment, api.SubmittedNotebook, api.BaseCell.__table__
    found = db.execute(
        select(handed.student_id, handed.timestamp, copy.id, copy.late_submission_penalty)
        .join(copy, copy.assignment_id == handed.id)
        .where(copy.notebook_id.in_(notebook))
    )
    submissions = {row.student_id: row for row in found}

    def rows_of(table: Any) -> Any:
        query = select(table, cell.c.name).join(cell, table.c.cell_id == cell.c.id)
        return db.execute(query.where(cell.c.notebook_id.in_(notebook)))

    grades: dict[str, Any] = defaultdict(dict)
    for row in rows_of(api.Grade.__table__):
        grades[row.notebook_id][row.name] = row
    comments: dict[str, dict[str, str]] = defaultdict(dict)
    for row in rows_of(api.Comment.__table__):
        if row.manual_comment:
            comments[row.notebook_id][row.name] = row.manual_comment
    return submissions, grades, comments

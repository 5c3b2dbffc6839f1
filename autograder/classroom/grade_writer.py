"""Writes results into the gradebook. It never touches a manual mark or comment."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from nbgrader import api
from sqlalchemy import Boolean, bindparam, case, select, update
from sqlalchemy.dialects.sqlite import insert

from autograder.grading.results import Result
from autograder.grading.rubric import Rubric

_STUDENT, _GRADE, _COMMENT = api.Student.__table__, api.Grade.__table__, api.Comment.__table__
_SUBMISSION, _COPY = api.SubmittedAssignment.__table__, api.SubmittedNotebook.__table__


@dataclass(frozen=True)
class Entry:
    student: str
    result: Result
    earlier: Result | None  # what the instructor saw, if they have marked anything


class GradeWriter:
    """Plain statements on nbgrader's tables: its own methods scan and commit for each cell."""

    def __init__(self, gradebook: api.Gradebook, rubric: Rubric) -> None:
        self._db, self._rubric = gradebook.db, rubric
        notebook = gradebook.find_notebook(rubric.unit, rubric.unit)
        self._notebook, self._assignment = notebook.id, notebook.assignment_id
        self._graded = {c.name: c.id for c in (*notebook.grade_cells, *notebook.task_cells)}
        self._commented = {c.name: c.id for c in (*notebook.solution_cells, *notebook.task_cells)}
        self._db.commit()

    def write(self, entries: list[Entry]) -> None:
        """All of them or, if killed, none."""
        grades, comments = [], []
        for entry in entries:
            copy = {"notebook_id": self._copy_for(entry)}
            grades += [copy | row for row in self._grades(entry)]
            for name, cell in self._commented.items():
                said = "No response." if entry.result.answers.get(name) == "" else None
                comments.append(copy | {"cell_id": cell, "auto_comment": said})
        for statement, rows in ((_UPSERT_GRADE, grades), (_UPSERT_COMMENT, comments)):
            if rows:
                self._db.execute(statement, rows)
        self._db.commit()

    def set_timestamps(self, timestamps: dict[str, datetime]) -> None:
        theirs = (_SUBMISSION.c.assignment_id == self._assignment) & (
            _SUBMISSION.c.student_id == bindparam("student")
        )
        rows = [{"student": student, "timestamp": at} for student, at in timestamps.items()]
        if rows:
            self._db.connection().execute(update(_SUBMISSION).where(theirs), rows)
            self._db.commit()

    def _copy_for(self, entry: Entry) -> str:
        """The id of the student's notebook, which is what grades belong to."""
        self._find_or_add(_STUDENT, id=entry.student)
        submission = self._find_or_add(
            _SUBMISSION, assignment_id=self._assignment, student_id=entry.student
        )
        copy = self._find_or_add(_COPY, notebook_id=self._notebook, assignment_id=submission)
        # The instructor can raise this flag too, so only our own is ever lowered.
        if entry.result.causes or (entry.earlier and entry.earlier.causes):
            flagged = bool(entry.result.causes)
            self._db.execute(update(_COPY).where(_COPY.c.id == copy).values(flagged=flagged))
        return copy

    def _find_or_add(self, table: Any, **key: str) -> str:
        found = self._db.scalar(select(table.c.id).filter_by(**key))
        return str(found or self._db.execute(insert(table), key).inserted_primary_key[0])

    def _grades(self, entry: Entry) -> Iterator[dict[str, Any]]:
        result, earlier = entry.result, entry.earlier
        tests = {test.id: test for test in result.tests}
        for name, cell in self._graded.items():
            if test := tests.get(name):
                score, answer = test.points, test.exercise
            else:
                # Text anywhere else in the notebook may be this answer, in the wrong place.
                is_blank = result.answers.get(name) == "" and not result.other_text
                score, answer = 0.0 if is_blank else None, name
            yield {
                "cell_id": cell,
                "auto_score": score,
                "needs_manual_grade": score is None or result.in_doubt,
                "is_new_work": earlier is None
                or earlier.answers.get(answer) != result.answers.get(answer)
                or earlier.in_doubt != result.in_doubt,
            }


def _upsert_grade() -> Any:
    statement = insert(_GRADE)
    new, old = statement.excluded, _GRADE.c
    is_marked = old.manual_score.is_not(None)
    waits = case(
        # A manual mark is kept, but was given for another answer and wants a second look.
        (bindparam("is_new_work", type_=Boolean), new.needs_manual_grade | is_marked),
        (is_marked | old.auto_score.is_not_distinct_from(new.auto_score), old.needs_manual_grade),
        else_=new.needs_manual_grade,
    )
    return statement.on_conflict_do_update(
        index_elements=["cell_id", "notebook_id"],
        set_={"auto_score": new.auto_score, "needs_manual_grade": waits},
    )


def _upsert_comment() -> Any:
    statement = insert(_COMMENT)
    return statement.on_conflict_do_update(
        index_elements=["cell_id", "notebook_id"],
        set_={"auto_comment": statement.excluded.auto_comment},
    )


_UPSERT_GRADE, _UPSERT_COMMENT = _upsert_grade(), _upsert_comment()

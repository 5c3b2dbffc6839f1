"""Opens nbgrader's gradebook, and keeps its record of a unit in step with the master."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from nbgrader import api
from sqlalchemy import delete, func, select
from sqlalchemy.exc import DatabaseError

from autograder.errors import CourseError
from autograder.grading.rubric import Part, Rubric, check_ids

_KERNEL = '{"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}'


def open_gradebook(path: Path, course_id: str) -> api.Gradebook:
    if not (path.exists() and path.stat().st_size):
        _stamp_version(path)
    try:
        return api.Gradebook(f"sqlite:///{path}", course_id)
    except DatabaseError as error:
        raise CourseError(f"{path} cannot be opened: {error.orig}.") from error


def _stamp_version(path: Path) -> None:
    """nbgrader would run the `alembic` program for this, and crash unless it is on PATH."""
    from alembic.script import ScriptDirectory
    from nbgrader.dbutil import ALEMBIC_DIR

    head = ScriptDirectory(ALEMBIC_DIR).get_current_head()
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("BEGIN")
        database.execute("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL)")
        database.execute("INSERT INTO alembic_version VALUES (?)", [head])


def register(gradebook: api.Gradebook, rubric: Rubric) -> None:
    """Record a unit's cells. Unlike nbgrader, allow them to change once there are submissions."""
    check_ids(rubric)
    db, unit = gradebook.db, rubric.unit
    gradebook.update_or_create_assignment(unit)
    notebook = gradebook.update_or_create_notebook(unit, unit, kernelspec=_KERNEL)
    wanted = {(kind, part.id): values for part in rubric.parts for kind, values in _rows(part)}
    present = {
        (type(cell), cell.name): cell
        for cells in ("grade_cells", "solution_cells", "task_cells", "source_cells")
        for cell in getattr(notebook, cells)
    }
    for (kind, name), cell in present.items():
        if (kind, name) not in wanted:
            _remove(db, cell, unit)
    for (kind, name), values in wanted.items():
        cell = present.get((kind, name)) or kind(name=name, notebook_id=notebook.id)
        for column, value in values.items():
            setattr(cell, column, value)
        db.add(cell)
    db.commit()


def _rows(part: Part) -> list[tuple[type, dict[str, Any]]]:
    if part.role in ("lesson", "prose"):
        return []
    kind, is_answer = (
        "code" if part.kind == "code" else "markdown",
        part.role in ("answer", "written"),
    )
    source = {"cell_type": kind, "locked": not is_answer, "source": part.test or part.released}
    rows: list[tuple[type, dict[str, Any]]] = [(api.SourceCell, source)]
    if is_answer:
        rows.append((api.SolutionCell, {}))
    if part.points is not None:
        graded = api.TaskCell if part.role == "task" else api.GradeCell
        rows.append((graded, {"max_score": part.points, "cell_type": kind}))
    return rows


def _remove(db: Any, cell: Any, unit: str) -> None:
    grade, comment = api.Grade, api.Comment
    by_hand = (
        (grade, func.coalesce(grade.manual_score, grade.extra_credit).is_not(None)),
        (comment, comment.manual_comment != ""),
    )
    for table, is_manual in by_hand:
        if db.scalar(select(table.id).where(table.cell_id == cell.id, is_manual).limit(1)):
            name = cell.name
            db.rollback()
            raise CourseError(
                f"The master of {unit} no longer has the cell {name}, which has manual marks or "
                "comments. Put the cell back, or clear them in the formgrader first."
            )
        db.execute(delete(table).where(table.cell_id == cell.id))
    db.delete(cell)

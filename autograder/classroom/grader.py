"""Grades a class: jobs go out to an executor, and this one thread writes what comes back."""

import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from autograder.classroom.folder import ClassFolder
from autograder.classroom.graded import Assignment, Record, digest
from autograder.classroom.graded_notebook import graded_notebook
from autograder.errors import CourseError
from autograder.grading.confinement import require_confinement
from autograder.grading.job import cores, failure, grade
from autograder.grading.limits import MIB
from autograder.grading.results import Result
from autograder.grading.storing import write_atomically

if TYPE_CHECKING:
    from autograder.classroom.grade_writer import GradeWriter
    from autograder.classroom.grades import Standing

_JOBS_IN_FLIGHT = 256
_BYTES_IN_FLIGHT = 200 * MIB
_SECONDS_BETWEEN_WRITES = 1.0


@dataclass(frozen=True)
class Summary:
    unit: str
    graded: list[str]  # in this run
    standings: dict[str, "Standing"]  # of everyone who has handed in


def grade_class(
    folder: ClassFolder,
    unit: str,
    *,
    jobs: int | None = None,
    force: bool = False,
    confined: bool = True,
    executor: Executor | None = None,
    students: Collection[str] | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Summary:
    """Grade what is new or changed, and bring every feedback page up to date."""
    assignment = Assignment(folder, unit)
    students = folder.students(assignment.unit) if students is None else students
    if confined and executor is None:
        require_confinement()
    with ExitStack() as cleanup:
        if executor is None:
            executor = ThreadPoolExecutor(jobs or cores())
            cleanup.callback(executor.shutdown, cancel_futures=True)

        def try_master() -> Future[Result]:
            return executor.submit(grade, assignment.trial(confined))

        # nbgrader takes seconds to import, so the libraries warm up meanwhile if work is certain.
        is_certain = any(force or not assignment.current_record(s) for s in students)
        trial = try_master() if is_certain else None
        from autograder.classroom.feedback import write_pages
        from autograder.classroom.grade_writer import GradeWriter
        from autograder.classroom.gradebook import register
        from autograder.classroom.grades import standings_in

        before = standings_in(assignment, students)
        due = [
            s for s, was in before.items() if force or not was.result or was.result.grader_failed
        ]
        if due:
            _require_full_marks(assignment, (trial or try_master()).result())
        with folder.gradebook() as gradebook:
            register(gradebook, assignment.rubrics["en"])
            writer, done = GradeWriter(gradebook, assignment.rubrics["en"]), 0
            for batch in _results(assignment, due, executor, confined):
                _record(assignment, writer, batch)
                done += len(batch)
                on_progress(done, len(due))
            writer.set_timestamps({s: at for s in students if (at := _timestamp(assignment, s))})
    standings = standings_in(assignment, students)
    write_pages(assignment, standings)
    return Summary(assignment.unit, due, standings)


def _require_full_marks(assignment: Assignment, result: Result) -> None:
    """A broken test or installation must not pass for a class that got it wrong."""
    failed = [f"{test.id}: {test.message}" for test in result.tests if test.status != "right"]
    if failed or result.causes:
        raise CourseError(
            f"Nothing was graded, because the solutions in {assignment.master} do not pass its own "
            "tests.\n"
            + "\n".join(result.causes if result.grader_failed else failed or result.causes)
        )


def _results(
    assignment: Assignment, students: list[str], executor: Executor, confined: bool
) -> Iterator[dict[str, Record]]:
    """Batches of finished work. Only so much is read ahead, whatever the size of the class."""
    waiting = students[::-1]
    running: dict[Future[Result], tuple[str, str, int]] = {}
    batch: dict[str, Record] = {}
    written = time.monotonic()
    try:
        while waiting or running:
            room = _BYTES_IN_FLIGHT - sum(size for *_rest, size in running.values())
            while waiting and room > 0 and len(running) < _JOBS_IN_FLIGHT:
                student = waiting.pop()
                future, work, size = _submit(assignment, student, executor, confined)
                running[future], room = (student, work, size), room - size
            for future in wait(running, _SECONDS_BETWEEN_WRITES, FIRST_COMPLETED).done:
                student, work, _size = running.pop(future)
                batch[student] = Record(_result(assignment, future), work, assignment.basis)
            is_last = not (waiting or running)
            if batch and (is_last or time.monotonic() - written > _SECONDS_BETWEEN_WRITES):
                yield batch
                batch, written = {}, time.monotonic()
    finally:
        for future in running:
            future.cancel()


def _submit(
    assignment: Assignment, student: str, executor: Executor, confined: bool
) -> tuple[Future[Result], str, int]:
    """The job's future, and the digest and size of the files in it."""
    try:
        files = assignment.files(student)
    except OSError as error:
        unread: Future[Result] = Future()
        unread.set_exception(error)
        return unread, "", 0
    size = sum(len(content or b"") for content in files.values())
    return executor.submit(grade, assignment.job(files, confined)), digest(files), size


def _result(assignment: Assignment, future: Future[Result]) -> Result:
    try:
        return future.result()
    except CourseError:
        raise
    except Exception as error:
        return failure(assignment.rubrics, error)


def _record(assignment: Assignment, writer: "GradeWriter", batch: dict[str, Record]) -> None:
    """The stored result comes last: a submission without one is graded again by the next run."""
    from autograder.classroom.grade_writer import Entry

    folder, unit, entries = assignment.folder, assignment.unit, []
    for student, record in batch.items():
        notebook = graded_notebook(assignment.rubrics["en"], record.result)
        write_atomically(folder.autograded(student, unit) / f"{unit}.ipynb", notebook)
        earlier = assignment.record(student)
        entries.append(Entry(student, record.result, earlier.result if earlier else None))
    writer.write(entries)
    for student, record in batch.items():
        assignment.store(student, record)


def _timestamp(assignment: Assignment, student: str) -> datetime | None:
    from nbgrader.utils import parse_utc

    path = assignment.folder.submitted(student, assignment.unit) / "timestamp.txt"
    try:
        moment: datetime = parse_utc(path.read_text(encoding="utf-8-sig").strip())
    except (OSError, ValueError, OverflowError):
        return None
    return moment

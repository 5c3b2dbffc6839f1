"""Grades one submission: a pure function of picklable input, so any executor can carry it."""

import os
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from autograder.errors import CourseError
from autograder.grading.choosing import choose
from autograder.grading.confinement import require_confinement
from autograder.grading.files import Files
from autograder.grading.limits import Limits
from autograder.grading.notes import Note, note
from autograder.grading.plan import plan
from autograder.grading.results import Result
from autograder.grading.rubric import Rubric
from autograder.grading.running import Runner, not_run

_CHARACTERS_KEPT = 50_000
_CELLS_KEPT = 100


@dataclass(frozen=True)
class Job:
    rubrics: Mapping[str, Rubric]  # by language
    files: Files
    seed: str = ""
    confined: bool = True
    limits: Limits = field(default_factory=Limits)
    side_files: Files = field(default_factory=dict)  # the master's own, such as data
    skip_lessons: bool = True  # False runs the whole notebook, to the same score


def grade(job: Job) -> Result:
    """Never raises for what a submission holds or does."""
    if job.confined:
        require_confinement()
    try:
        return _grade(job)
    except CourseError:
        raise
    except Exception as error:
        return failure(job.rubrics, error)


def cores() -> int:
    """How many jobs are worth running at once."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def failure(rubrics: Mapping[str, Rubric], error: BaseException) -> Result:
    """The result when the grader itself went wrong."""
    why = note("grader failed", error=f"{type(error).__name__}: {error}"[:500])
    return replace(_ungraded(rubrics, [why]), grader_failed=True)


def _ungraded(rubrics: Mapping[str, Rubric], causes: list[Note]) -> Result:
    tests = next(iter(rubrics.values())).having("test")
    return Result(tuple(map(not_run, tests)), _texts(causes), notices=_texts(causes))


def _grade(job: Job) -> Result:
    choice = choose(job.files, job.rubrics)
    if (work := choice.work) is None:
        return _ungraded(job.rubrics, choice.causes)
    rubric, name = work.rubric, work.notebook.name
    folder = name[: name.rfind("/") + 1]
    beside = {
        file.removeprefix(folder): content
        for file, content in job.files.items()
        if file.startswith(folder) and not file.endswith(".ipynb")
    }
    runner = Runner(rubric, {**beside, **job.side_files}, job.seed, job.confined, job.limits)
    outcomes = runner.run(plan(work, skip_lessons=job.skip_lessons))

    # It may be an exercise that this student's release never had.
    missing = [part.id for part in rubric.having("answer") if not work.has_cell_for(part)]
    tests = tuple(
        outcomes[test.id] if test.id in outcomes and test.exercise not in missing else not_run(test)
        for test in rubric.having("test")
    )
    causes = [*choice.causes, *(note("no answer", cell=cell) for cell in missing), *runner.causes]
    repairs = [*choice.repairs, *work.repairs(), *runner.repairs]
    return Result(
        tests,
        _texts(causes),
        _texts(repairs),
        _texts(causes + repairs, rubric.language),
        rubric.language,
        name,
        {cell: _shortened(text) for cell, text in work.answers.items()},
        tuple(map(_shortened, work.others(code=True)[:_CELLS_KEPT])),
        tuple(map(_shortened, work.others(code=False)[:_CELLS_KEPT])),
        in_doubt=bool(choice.causes),
    )


def _texts(notes: Iterable[Note], language: str = "en") -> tuple[str, ...]:
    return tuple(dict.fromkeys(each.text(language) for each in notes))


def _shortened(text: str) -> str:
    return text if len(text) <= _CHARACTERS_KEPT else f"{text[:_CHARACTERS_KEPT]} [...]"

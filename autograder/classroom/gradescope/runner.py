"""Grades one submission in Gradescope's folder layout."""

import json
import multiprocessing
import os
import pickle
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

from autograder.grading.confinement import obstacle
from autograder.grading.files import read_files
from autograder.grading.job import Job, grade
from autograder.grading.results import Outcome, Result
from autograder.language import _, speaking

_NOBODY = 65534


def main(root: Path) -> None:
    job = pickle.loads((root / "source" / "job.pickle").read_bytes())
    job = replace(job, files=read_files(root / "submission"))
    if cause := obstacle():
        print(f"Graded as the user nobody, because this container cannot confine code: {cause}")
        result = _grade_as_nobody(root, replace(job, confined=False))
    else:
        result = grade(job)
    print(*result.causes, *result.repairs, sep="\n")  # stdout is for the instructor
    if result.grader_failed:
        sys.exit(1)  # with no results, Gradescope reports a failed autograder and not a score
    (root / "results" / "results.json").write_text(json.dumps(results(result)), encoding="utf-8")


def _grade_as_nobody(root: Path, job: Job) -> Result:
    """File permissions then keep the hidden tests and the results from the student's code."""
    for private in ("source", "results"):
        (root / private).chmod(0o700)
    fork = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(1, fork, initializer=_give_up_root) as pool:
        return pool.submit(grade, job).result()


def _give_up_root() -> None:
    os.setgroups([])
    os.setgid(_NOBODY)
    os.setuid(_NOBODY)


def results(result: Result) -> dict[str, Any]:
    lines = list(result.notices)
    if result.status == "needs attention":
        with speaking(result.language):
            advice = _("This work could not be graded in full, so its score is not final.")
        lines.insert(0, advice)
    report = {
        "output": "\n".join(lines),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "extra_data": {"status": result.status},
        "tests": [_test(outcome) for outcome in result.tests],
    }
    return report if result.tests else report | {"score": 0}  # Gradescope insists on a score


def _test(outcome: Outcome) -> dict[str, Any]:
    return {
        "name": f"{outcome.exercise}: {outcome.name}",
        "score": outcome.points or 0,
        "max_score": outcome.max_points,
        "status": "passed" if outcome.status == "right" else "failed",
        "output": outcome.message,
        "visibility": "after_published" if outcome.hidden else "visible",
    }


if __name__ == "__main__":
    main(Path(sys.argv[1]))

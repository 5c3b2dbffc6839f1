"""Sends `nbgrader autograde`, `generate_feedback` and the formgrader's buttons to our grader.

nbgrader's own extension points come too late: it picks and parses files before any of them. So
the class folder's config wraps the two converters, for class folders only.
"""

import fnmatch
import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

from nbgrader.converters import Autograde, GenerateFeedback, NbGraderException

from autograder.classroom.feedback import write_feedback
from autograder.classroom.folder import SETTINGS, ClassFolder
from autograder.classroom.grader import grade_class
from autograder.classroom.grader_summary import describe
from autograder.errors import CourseError

Action = Callable[[Any, ClassFolder, str, list[str]], None]


def configure(config: Any, config_file: str) -> None:
    _wrap_converters()  # first, so that no later error leaves the stock ones in place
    root = Path(config_file).resolve().parent
    config.CourseDirectory.root = str(root)
    config.CourseDirectory.course_id = ClassFolder.find(root).course_id


@functools.cache
def _wrap_converters() -> None:
    _wrap(Autograde, _autograde)
    _wrap(GenerateFeedback, _generate_feedback)


def _wrap(kind: Any, action: Action) -> None:
    stock = kind.start

    def start(converter: Any) -> None:
        if not Path(converter.coursedir.root, SETTINGS).exists():
            return stock(converter)
        try:
            folder = ClassFolder.find(Path(converter.coursedir.root))
            for unit, students in _chosen(converter.coursedir, folder).items():
                action(converter, folder, unit, students)
        except CourseError as error:
            converter.log.error("%s", error)
            raise NbGraderException(str(error)) from error

    kind.start = start


def _chosen(coursedir: Any, folder: ClassFolder) -> dict[str, list[str]]:
    pattern, excluded = coursedir.student_id, coursedir.student_id_exclude.split(",")
    chosen = {
        unit: [
            student
            for student in folder.students(unit)
            if (student == pattern or fnmatch.fnmatchcase(student, pattern))
            and student not in excluded
        ]
        for unit in fnmatch.filter(folder.masters(), coursedir.assignment_id)
    }
    if not any(chosen.values()):
        raise CourseError(f"Nothing matches submitted/{pattern}/{coursedir.assignment_id}.")
    return chosen


def _autograde(converter: Any, folder: ClassFolder, unit: str, students: list[str]) -> None:
    summary = grade_class(folder, unit, students=students, force=converter.force)
    converter.log.info("%s", describe(summary))


def _generate_feedback(converter: Any, folder: ClassFolder, unit: str, students: list[str]) -> None:
    write_feedback(folder, unit, students)
    converter.log.info("Wrote the feedback for graded work on %s to feedback/.", unit)

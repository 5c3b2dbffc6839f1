"""A page for each student: what each test found, and the instructor's marks and comments."""

from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path

from jinja2 import Environment, StrictUndefined, Template

from autograder.classroom.folder import ClassFolder
from autograder.classroom.graded import Assignment
from autograder.classroom.grades import Standing, standings_in
from autograder.grading.files import RECEIPTS
from autograder.grading.notes import Translate, translator
from autograder.grading.storing import write_atomically
from autograder.statuses import status_label


def write_feedback(folder: ClassFolder, unit: str, students: Collection[str] | None = None) -> None:
    """Bring the pages up to date with the gradebook."""
    assignment = Assignment(folder, unit)
    write_pages(assignment, standings_in(assignment, students))


def write_pages(assignment: Assignment, standings: Mapping[str, Standing]) -> None:
    folder, unit = assignment.folder, assignment.unit
    for student, standing in standings.items():
        page = folder.feedback(student, unit) / f"{unit}.html"
        if standing.result is None:
            if standing.state == "stale":  # it would describe other work, or other tests
                page.unlink(missing_ok=True)
            continue
        language = standing.result.language
        _ = translator(language)
        html = _template().render(
            student=student,
            standing=standing,
            result=standing.result,
            rubric=assignment.rubrics.get(language, assignment.rubrics["en"]),
            words=_words(_),
            label=lambda status, _=_: status_label(status, _),
        )
        write_atomically(page, html)
        for name in RECEIPTS:  # `nbgrader release_feedback` needs them beside the page
            receipt = folder.submitted(student, unit) / name
            if receipt.is_file() and not receipt.is_symlink():
                write_atomically(page.with_name(name), receipt.read_bytes())


def _words(_: Translate) -> dict[str, str]:
    return {
        "score": _("Score"),
        "so_far": _("Score so far"),
        "held": _("No score yet: your instructor needs to look at this submission."),
        "late": _("Late penalty"),
        "pending": _("Not marked yet"),
        "answer": _("Your answer"),
        "blank": _("No answer"),
        "comment": _("Instructor's comment"),
        "adjusted": _("Marked by your instructor"),
    }


@cache
def _template() -> Template:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["points"] = lambda number: f"{round(number, 2):g}"
    return environment.from_string(Path(__file__).with_suffix(".html").read_text(encoding="utf-8"))

"""One page on how the class did."""

import re
import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, StrictUndefined
from nbformat import NotebookNode

from autograder.authoring.build import read_masters
from autograder.classroom import final
from autograder.classroom.attempts import Receipt
from autograder.classroom.export import points
from autograder.classroom.final import Grade
from autograder.classroom.folder import ClassFolder
from autograder.classroom.people import Person
from autograder.grading.results import Outcome

_TEMPLATE = Path(__file__).with_name("report.html")
_MISCONCEPTIONS_SHOWN = 8
_BANDS = 10


@dataclass(frozen=True)
class PassRate:
    test: Outcome
    passed: int
    judged: int
    blank: int


@dataclass(frozen=True)
class Misconception:
    hint: str
    exercise: str
    section: str
    students: int


@dataclass(frozen=True)
class UnitReport:
    name: str
    title: str
    grades: list[Grade]
    held: dict[final.Status, list[Grade]]
    max_score: float
    scores: list[float]  # before late penalties, and so far where a written answer waits
    pass_rates: list[PassRate]
    misconceptions: list[Misconception]
    remarks: list[tuple[Person, str]]

    @property
    def median(self) -> float:
        return statistics.median(self.scores)

    @property
    def bands(self) -> list[int]:
        """How many scored in each tenth. Full marks, and more, go in the last."""
        tenths = (int(round(score / (self.max_score or 1) * _BANDS, 6)) for score in self.scores)
        counts = Counter(max(0, min(tenth, _BANDS - 1)) for tenth in tenths)
        return [counts[band] for band in range(_BANDS)]


def page(folder: ClassFolder, units: list[str]) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters |= {"points": points, "code_spans": lambda text: text.split("`")}
    template = environment.from_string(_TEMPLATE.read_text(encoding="utf-8"))
    masters = read_masters(folder.root, units)
    reports = [unit_report(folder, unit, masters[unit]) for unit in units]
    return template.render(course=folder.course_id, units=reports)


def unit_report(folder: ClassFolder, unit: str, master: NotebookNode) -> UnitReport:
    grades = final.grades(folder, unit)
    scored = [grade.standing for grade in grades if grade.standing.score is not None]
    outcomes = [standing.result.tests for standing in scored if standing.result]
    title, sections = _headings(master)
    return UnitReport(
        name=unit,
        title=title or unit,
        grades=grades,
        held=final.held_back(grades),
        max_score=max((grade.standing.max_score for grade in grades), default=0),
        scores=[standing.score or 0 for standing in scored],
        pass_rates=_pass_rates(outcomes),
        misconceptions=_misconceptions(outcomes, sections),
        remarks=[(g.student, text) for g in grades if (text := _remark(folder, unit, g))],
    )


def _headings(master: NotebookNode) -> tuple[str, dict[str, str]]:
    """The unit's title, and the lesson sections that lead up to each exercise."""
    title, since_exercise, latest, sections = "", list[str](), "", {}
    for cell in master.cells:
        if cell.metadata.get("nbgrader", {}).get("solution"):
            latest = since_exercise[-1] if since_exercise else latest
            sections[cell.id] = "; ".join(since_exercise[-2:]) or latest
            since_exercise = []
        elif cell.cell_type == "markdown":
            prose = re.sub(r"(?s)```.*?```", "", cell.source)
            title = title or "".join(re.findall(r"(?m)^# (.+)", prose)[:1])
            since_exercise += re.findall(r"(?m)^## (.+)", prose)
    return title, sections


def _pass_rates(outcomes: list[tuple[Outcome, ...]]) -> list[PassRate]:
    by_test = defaultdict(list)
    for tests in outcomes:
        for test in tests:
            by_test[test.id].append(test)
    return [
        PassRate(
            tests[0],
            passed=sum(test.status == "right" for test in tests),
            judged=sum(test.points is not None for test in tests),
            blank=sum(test.status == "not attempted" for test in tests),
        )
        for tests in by_test.values()
    ]


def _misconceptions(
    outcomes: list[tuple[Outcome, ...]], sections: dict[str, str]
) -> list[Misconception]:
    """A student counts once for a hint, however many tests gave it."""
    counts = Counter(
        key for tests in outcomes for key in {(t.exercise, t.hint): 0 for t in tests if t.hint}
    )
    return [
        Misconception(hint, exercise, sections.get(exercise, ""), students)
        for (exercise, hint), students in counts.most_common(_MISCONCEPTIONS_SHOWN)
    ]


def _remark(folder: ClassFolder, unit: str, grade: Grade) -> str:
    """What an instructor may want to know of work that was graded."""
    if grade.standing.score is None or grade.standing.result is None:
        return ""
    remarks = [*Receipt.read(folder.submitted(grade.student.id, unit)).faults]
    remarks += grade.standing.result.repairs
    if grade.days_late:
        days = "1 day" if grade.days_late == 1 else f"{grade.days_late} days"
        remarks.append(f"Late by {days}, for a penalty of {points(grade.penalty)}.")
    return " ".join(remarks)

"""A master as the grader needs it: its cells and tests, with the solutions taken out."""

import builtins
import json
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from autograder.errors import CourseError
from autograder.grading.files import Cell, Notebook, Unreadable, parse_notebook
from autograder.grading.sources import analyse
from autograder.language import LANGUAGES

Role = Literal["setup", "given", "lesson", "prose", "answer", "written", "task", "test"]
TEXT_STUB = "YOUR ANSWER HERE"
_REGION = re.compile(
    r"^([ \t]*).*BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)(?s:.*?)(?:END \2.*|\Z)", re.M
)


@dataclass(frozen=True)
class Part:
    id: str
    role: Role
    kind: str
    released: str  # as students got it
    points: float | None = None
    names: frozenset[str] = frozenset()  # what an answer must define
    exercise: str = ""  # the answer that a test is for
    test: str = ""  # a test's whole source

    @property
    def is_hidden(self) -> bool:
        return self.test != self.released

    @property
    def behaviour(self) -> str:
        checks = [found.name for found in analyse(self.test).definitions if found.is_check]
        return (checks[0] if checks else self.id).replace("_", " ")


@dataclass(frozen=True)
class Rubric:
    unit: str
    parts: tuple[Part, ...]
    language: str = "en"
    english: dict[str, str] = field(default_factory=dict)  # the tests' hints, by translation

    def having(self, *roles: Role) -> list[Part]:
        return [part for part in self.parts if part.role in roles]

    @property
    def title(self) -> str:
        return title_in(part.released for part in self.having("prose")) or self.unit

    def heading(self, part: Part) -> str:
        found = re.match(r"#+ (.+)", (self.prompt(part) or part).released)
        return found[1].replace("`", "") if found and self.prompt(part) else part.id

    def prompt(self, part: Part) -> Part | None:
        """The question or statement just above an answer."""
        place = self.parts.index(part)
        return self.parts[place - 1] if place and self.parts[place - 1].role == "prose" else None


def title_in(prose: Iterable[str]) -> str:
    headings = (re.match(r"# (.+)", text) for text in prose)
    return next((found[1].replace("`", "") for found in headings if found), "")


def read_rubric(master: Path) -> Rubric:
    return rubric_of(read_master(master), master.stem)


def read_master(master: Path) -> Notebook:
    try:
        return parse_notebook(str(master), master.read_bytes())
    except Unreadable as error:
        raise CourseError(f"The master cannot be read: {error}") from error


def read_rubrics(master: Path) -> dict[str, Rubric]:
    """The rubric in each of the course's languages. Only prose and messages differ."""
    rubrics = {"en": read_rubric(master)}
    for language in LANGUAGES[1:]:
        rubrics[language] = _translated(master, language)
    return rubrics


def _translated(master: Path, language: str) -> Rubric:
    from nbformat import from_dict

    from autograder.translation import passages, translate

    parsed = read_master(master)
    cells = [
        {"id": cell.id, "cell_type": cell.kind, "source": cell.source, "metadata": _metadata(cell)}
        for cell in parsed.cells
    ]
    original = from_dict({"cells": cells, "metadata": {"course": {"unit": parsed.unit}}})
    translated = translate(original, language)
    rubric = rubric_of(parse_notebook(master.name, json.dumps(translated).encode()), master.stem)
    tests = {cell.id for cell in parsed.cells if role_of(cell) == "test"}
    pairs = zip(passages(translated), passages(original), strict=False)
    english = {theirs: ours for (cell, theirs), (_cell, ours) in pairs if cell in tests}
    return replace(rubric, language=language, english=english)


def _metadata(cell: Cell) -> dict[str, object]:
    return {"nbgrader": cell.nbgrader, "tags": cell.tags}


def rubric_of(notebook: Notebook, unit: str) -> Rubric:
    """From a master or, where there is none, from the tests that a student's copy shows."""
    parts: list[Part] = []
    answers = [_id(cell) for cell in notebook.cells if role_of(cell) == "answer"]
    latest = ""
    for cell in notebook.cells:
        part = Part(_id(cell), role_of(cell), cell.kind, _released(cell), _points(cell, unit))
        if part.role == "answer":
            latest = part.id
            code, is_master = analyse(cell.source), _REGION.search(cell.source)
            part = replace(part, names=code.assigns if is_master else code.binds)
        elif part.role == "test":
            if not _has_code(cell):
                continue
            named = part.id.rpartition("--")[0]
            part = replace(part, exercise=named if named in answers else latest, test=cell.source)
        parts.append(part)
    return Rubric(unit, tuple(_with_what_tests_need(parts)))


def _with_what_tests_need(parts: list[Part]) -> list[Part]:
    """Tests take only an answer's names from the student. The master must supply all others.

    So a lesson cell that a test relies on counts as given: a student's copy may well lack it.
    """
    given = [analyse(part.released) for part in parts if part.role in ("setup", "given")]
    fixed = {name for code in given for name in code.binds}
    readers = [*given, *(analyse(part.test) for part in parts if part.role == "test")]
    needed = {name for code in readers for name in code.uses - code.binds}
    parts = [replace(part, names=(part.names & needed) - fixed) for part in parts]
    lacking = needed.difference(fixed, vars(builtins), *(part.names for part in parts))
    promoted = [
        replace(part, role="given")
        if lacking and part.role == "lesson" and analyse(part.released).binds & lacking
        else part
        for part in parts
    ]
    return parts if promoted == parts else _with_what_tests_need(promoted)


def count_tests(notebook: Notebook) -> int:
    return sum(role_of(cell) == "test" and _has_code(cell) for cell in notebook.cells)


def _has_code(cell: Cell) -> bool:
    """A comment is all that a student's copy has of a hidden test."""
    return bool(re.search(r"^[ \t]*[^#\s]", cell.source, re.M))


def check_ids(rubric: Rubric) -> None:
    marked = Counter(part.id for part in rubric.having("answer", "written", "task", "test"))
    for name, count in marked.items():
        if count > 1 or not name:
            raise CourseError(
                f"The master of {rubric.unit} has {count} cells with the nbgrader id {name!r}. "
                "Give each answer and test an id of its own."
            )


def _id(cell: Cell) -> str:
    return str(cell.nbgrader.get("grade_id") or cell.id)


def role_of(cell: Cell) -> Role:
    marks = cell.nbgrader
    if marks.get("task") or (
        marks.get("grade") and cell.kind != "code" and not marks.get("solution")
    ):
        return "task"
    if cell.kind != "code":
        return "written" if marks.get("solution") else "prose"
    if marks.get("solution"):
        return "answer"
    if marks.get("grade"):
        return "test"
    if _id(cell) == "setup":
        return "setup"
    return "given" if marks.get("locked") or "given" in cell.tags else "lesson"


def _points(cell: Cell, unit: str) -> float | None:
    if not (cell.nbgrader.get("grade") or cell.nbgrader.get("task")):
        return None
    points = cell.nbgrader.get("points")
    if not (isinstance(points, int | float) and points >= 0):
        raise CourseError(f"In {unit}, the cell {_id(cell)} has {points!r} for its points.")
    return float(points)


def _released(cell: Cell) -> str:
    stub = "raise NotImplementedError()" if cell.kind == "code" else TEXT_STUB
    if cell.nbgrader.get("solution") and not _REGION.search(cell.source):
        return stub
    return _REGION.sub(lambda found: found[1] + stub if found[2] == "SOLUTION" else "", cell.source)

"""Works out which of a student's cells is which cell of the master, whatever was done to them."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from autograder.grading.files import Cell, Notebook
from autograder.grading.notes import Note, note
from autograder.grading.rubric import TEXT_STUB, Part, Rubric
from autograder.grading.sources import Code, analyse

_UNIT_FOLDER = re.compile(r"\]\(\.\./[\w-]+/")


@dataclass(frozen=True)
class Placed:
    """A student's cell, and the master's cell that it stands for, if any."""

    cell: Cell
    number: int
    part: Part | None
    runs: bool

    @property
    def code(self) -> Code:
        return analyse(self.cell.source if self.runs else "")

    @property
    def label(self) -> str:
        return self.part.id if self.part else str(self.number)

    @property
    def is_unchanged(self) -> bool:
        return self.part is not None and _gist(self.cell.source) == _gist(self.part.released)

    @property
    def is_test(self) -> bool:
        """Of this master, or of any other."""
        return self.has_role("test") or any(found.is_check for found in self.code.definitions)

    def has_role(self, *roles: str) -> bool:
        return self.part is not None and self.part.role in roles


class Work:
    """A notebook, read against a rubric."""

    def __init__(self, notebook: Notebook, rubrics: Mapping[str, Rubric]) -> None:
        self.notebook = notebook
        self.rubric = _in_its_language(notebook, rubrics)
        self.cells = _place(notebook, self.rubric)
        self._copies: dict[str, list[Placed]] = {}
        for placed in self.cells:
            if placed.part:
                self._copies.setdefault(placed.part.id, []).append(placed)

    def copies(self, part: Part) -> list[Placed]:
        return self._copies.get(part.id, [])

    def attempts(self, answer: Part) -> list[Placed]:
        """The cells that answer an exercise: its own if it was worked in, or else any other."""
        own = [placed for placed in self.copies(answer) if placed.runs]
        if any(not _is_blank(placed.code, answer) for placed in own):
            own = [placed for placed in own if not _is_blank(placed.code, answer)]
            if not answer.names or any(answer.names & placed.code.binds for placed in own):
                return own
        else:
            own = []
        others = [
            placed
            for placed in self.cells
            if answer.names & placed.code.binds
            and not (placed.is_unchanged or _is_blank(placed.code, answer))
        ]
        return others or own

    def has_cell_for(self, answer: Part) -> bool:
        return bool(self.copies(answer)) or any(answer.names & p.code.binds for p in self.cells)

    @cached_property
    def answers(self) -> dict[str, str]:
        found = {part.id: self.attempts(part) for part in self.rubric.having("answer")}
        found |= {part.id: self._written(part) for part in self.rubric.having("written")}
        return {
            name: "\n\n".join(p.cell.source.replace(TEXT_STUB, "") for p in cells).strip()
            for name, cells in found.items()
        }

    def _written(self, part: Part) -> list[Placed]:
        """Its own cell, and any that the student added under the question."""
        prompt = self.rubric.prompt(part)
        found, is_under = [], False
        for placed in self.cells:
            if placed.part is not None:
                is_under = placed.part in (part, prompt)
            if is_under and placed.part in (part, None):
                found.append(placed)
        return found

    def others(self, *, code: bool) -> list[str]:
        """What the student wrote outside the answers."""
        sources = (
            placed.cell.source.replace(TEXT_STUB, "").strip()
            for placed in self.cells
            if placed.runs == code and not (placed.is_unchanged or placed.is_test)
        )
        answers = "\n".join(self.answers.values())
        return [source for source in sources if source not in answers]

    @property
    def is_of_this_unit(self) -> bool:
        if self.notebook.unit == self.rubric.unit:
            return True
        # Units share a few names, so it takes more than one to overrule the notebook's own word.
        tests = self.rubric.having("test")
        if 2 * sum(bool(self.copies(test)) for test in tests) > len(tests):
            return True
        return not self.notebook.unit and any(map(self.has_cell_for, self.rubric.having("answer")))

    def repairs(self) -> Iterator[Note]:
        graded = [p for p in self.cells if p.has_role("answer", "test")]
        if graded and not any(placed.cell.nbgrader for placed in graded):
            yield note("metadata")
        for part in self.rubric.having("setup", "given", "answer", "written", "test"):
            if len(self.copies(part)) > 1:
                yield note("duplicate", cell=part.id)
            if kind := self._damage(part):
                yield note(kind, cell=part.id)

    def _damage(self, part: Part) -> str | None:
        copies = self.copies(part)
        if part.role == "answer":
            attempts = self.attempts(part)
            if any(placed.cell.kind != "code" for placed in attempts):
                return "answer not code"
            return "answer elsewhere" if any(p.part != part for p in attempts) else None
        if part.role == "test" and not part.is_hidden:
            shapes = [found.shape for found in analyse(part.test).definitions]
            answers = [p.number for p in self._copies.get(part.exercise, [])]
            intact = (
                p.number > min(answers, default=0)
                and (p.is_unchanged or shapes == [found.shape for found in p.code.definitions])
                for p in copies
            )
            return None if any(intact) else "test"
        if part.role in ("setup", "given"):
            return None if any(_extends(placed.cell, part) for placed in copies) else "locked"
        return None


def _gist(source: str) -> str:
    """Without what differs between the editions: the folders in links to other units."""
    return _UNIT_FOLDER.sub("](", source).strip()


def _extends(cell: Cell, part: Part) -> bool:
    """As a translated edition does to the setup, with a line that sets the language."""
    return cell.source.strip().startswith(part.released.strip())


def _in_its_language(notebook: Notebook, rubrics: Mapping[str, Rubric]) -> Rubric:
    if notebook.language in rubrics:
        return rubrics[notebook.language]
    sources = {cell.source for cell in notebook.cells}
    return max(rubrics.values(), key=lambda r: sum(part.released in sources for part in r.parts))


def _is_blank(code: Code, answer: Part) -> bool:
    """Whether this is the stub, of this release or of any other."""
    words = code.python.replace("# YOUR CODE HERE", "").split()
    return code.is_empty or code.is_stub or words == answer.released.split()


def _place(notebook: Notebook, rubric: Rubric) -> list[Placed]:
    by_id = {part.id: part for part in rubric.parts if part.id}
    counts = Counter(_gist(part.released) for part in rubric.parts)
    by_source = {gist: p for p in rubric.parts if counts[gist := _gist(p.released)] == 1}
    by_source.pop("", None)
    by_name = {name: part for part in rubric.having("answer") for name in part.names}
    by_check = {
        found.name: part
        for part in rubric.having("test")
        for found in analyse(part.test).definitions
        if found.is_check
    }

    def by_label(cell: Cell) -> Part | None:
        return by_id.get(str(cell.nbgrader.get("grade_id"))) or by_id.get(cell.id)

    labelled = {part.id for cell in notebook.cells if (part := by_label(cell))}

    def by_content(cell: Cell) -> Part | None:
        if part := by_source.get(_gist(cell.source)):
            return part
        for part in rubric.having("setup"):
            if part.id not in labelled and _extends(cell, part):
                return part
        for found in analyse(cell.source).definitions if cell.kind == "code" else ():
            part = (by_check if found.is_check else by_name).get(found.name)
            if part and part.id not in labelled:
                return part
        return None

    parts = [by_label(cell) or by_content(cell) for cell in notebook.cells]
    pairs = list(zip(notebook.cells, parts, strict=True))
    as_code = {part.id for cell, part in pairs if part and cell.kind == "code"}
    return [
        Placed(
            cell,
            number,
            part,
            cell.kind == "code" or bool(part and part.role == "answer" and part.id not in as_code),
        )
        for number, (cell, part) in enumerate(pairs, 1)
        if part or not _is_worked_solution(cell)
    ]


def _is_worked_solution(cell: Cell) -> bool:
    """The folded solutions of the self-study edition, which are not the student's words."""
    return cell.kind == "markdown" and cell.source.startswith("<details><summary>")

"""Reads the exercises out of the masters, and the attempts that put their tests to the test.

`attempts/<unit>/<answer cell id>.py` holds many answers, each under one of these headings:

    # %% right: a description
    # %% wrong: a description | fails: <the test cell's id after "--"> | says: <part of the message>

Add `| seeds: N` to run a slow attempt under fewer seeds.
"""

import linecache
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from autograder.authoring.build import read_masters
from autograder.content import ROOT
from autograder.learning.checks import recording

ATTEMPTS = Path(__file__).parent / "attempts"
SEEDS = 20
# The exercise that is built from its unit's earlier answers. Each of its tests runs a whole day.
FINALE, FINALE_SEEDS = ("15-capstone", "assistant"), 1


@dataclass(frozen=True)
class Attempt:
    is_right: bool
    name: str
    source: str
    fails: str = ""
    says: str = ""
    seeds: int = SEEDS


@dataclass(frozen=True)
class Exercise:
    unit: str
    id: str
    preamble: list[str]
    solution: str
    tests: dict[str, str]

    @property
    def seeds(self):
        return FINALE_SEEDS if (self.unit, self.id) == FINALE else SEEDS

    @property
    def parts(self):
        """The reference answers that this one may call."""
        if (self.unit, self.id) != FINALE:
            return []
        return [other.solution for other in exercises_of(self.unit) if other.id != self.id]

    @property
    def stub(self):
        region = r"### BEGIN SOLUTION.*?### END SOLUTION"
        return re.sub(region, "raise NotImplementedError()", self.solution, flags=re.S)

    @property
    def attempts(self):
        path = ATTEMPTS / self.unit / f"{self.id}.py"
        text = path.read_text(encoding="utf-8") if path.exists() else ""
        found = []
        for block in re.split(r"^# %% ", text, flags=re.M)[1:]:
            heading, _, source = block.partition("\n")
            (kind, name), *rest = (part.strip().split(": ", 1) for part in heading.split(" | "))
            options = {key: int(value) if key == "seeds" else value for key, value in rest}
            is_right = {"right": True, "wrong": False}[kind]
            found.append(Attempt(is_right, name, source.strip(), **options))
        return found

    def verdicts(self, answer, seed="", only=None):
        """Run the setup, this answer and its parts, and its tests: no lesson cell, nothing else."""
        names = {"__name__": "__main__"}
        for number, source in enumerate([*self.preamble, *self.parts, answer]):
            run_cell(source, f"<cell {number}>", names)
        results = {}
        for name in only or self.tests:
            with recording(seed) as verdicts:
                run_cell(self.tests[name], f"<test {name}>", names)
            (results[name],) = verdicts
        return results


def run_cell(source, filename, names):
    linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
    exec(compile(source, filename, "exec"), names)


@cache
def read_master(unit):
    return read_masters(ROOT, [unit])[unit]


def tagged(notebook, tag):
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", [])]


def exercises_of(unit):
    notebook = read_master(unit)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    preamble = [cell for cell in code if cell.id == "setup"] + tagged(notebook, "given")
    return [
        Exercise(
            unit,
            answer.id,
            [cell.source for cell in preamble],
            answer.source,
            {
                cell.id.removeprefix(f"{answer.id}--"): cell.source
                for cell in code
                if cell.id.startswith(f"{answer.id}--")
            },
        )
        for answer in code
        if answer.metadata.get("nbgrader", {}).get("solution")
    ]

"""Notebooks as students might hand them in."""

import copy
import json
import re
import subprocess
import sys
import textwrap
from dataclasses import replace
from functools import cache

import nbformat

from autograder.authoring.editions import classroom_edition, self_study_edition
from autograder.content import masters
from autograder.grading.job import Job, grade
from autograder.grading.limits import Limits
from autograder.grading.rubric import read_rubrics

UNIT = "01-retry"
FILE = f"{UNIT}.ipynb"
COURSE = [sys.executable, "-m", "autograder"]
FULL = {"retry-loop": 5, "from-config": 3, "selective": 4}
# One exercise keeps its first two tests and the others their first, which is quicker.
QUICK = ("retry-loop--recovers", "retry-loop--gives-up", "from-config--two-retries")
QUICK += ("selective--recovers",)
QUICK_FULL = {"retry-loop": 3, "from-config": 1, "selective": 1}
WRONG_LOOP = "def call_with_retry(call, attempts, wait):\n    return call()"


@cache
def _edition(unit, edition, language):
    make = self_study_edition if edition == "self-study" else classroom_edition
    return json.dumps(make(nbformat.read(masters()[unit], 4), language))


@cache
def solutions(unit=UNIT):
    cells = nbformat.read(masters()[unit], 4).cells
    return {
        cell.id: re.sub(r".*### (BEGIN|END) SOLUTION.*\n?", "", cell.source)
        for cell in cells
        if cell.cell_type == "code" and cell.metadata.get("nbgrader", {}).get("solution")
    }


class Paper:
    """A student's notebook. Each edit returns it, so that edits can be chained."""

    def __init__(self, unit=UNIT, edition="classroom", language="en", text=None):
        self.unit = unit
        self.json = json.loads(text or _edition(unit, edition, language))
        self.cells = self.json["cells"]

    def index(self, name):
        return [cell.get("id") for cell in self.cells].index(name)

    def __getitem__(self, name):
        return self.cells[self.index(name)]

    def solved(self):
        for name, source in solutions(self.unit).items():
            self.set(name, source)
        return self

    def set(self, name, source):
        self[name]["source"] = textwrap.dedent(source).strip("\n")
        return self

    def append(self, name, source):
        return self.set(name, "".join(self[name]["source"]) + "\n" + textwrap.dedent(source))

    def add(self, source, *, before, kind="code"):
        cell = {"id": f"new-{len(self.cells)}", "cell_type": kind, "metadata": {}}
        cell |= {"outputs": [], "execution_count": None} if kind == "code" else {}
        self.cells.insert(self.index(before), cell | {"source": textwrap.dedent(source).strip()})
        return self

    def delete(self, *names):
        for name in names:
            del self.cells[self.index(name)]
        return self

    def move(self, name, *, before):
        cell = self.cells.pop(self.index(name))
        self.cells.insert(self.index(before), cell)
        return self

    def duplicate(self, name, source=None, *, before=None):
        """As JupyterLab does it: a new cell id, and the same nbgrader id."""
        twin = copy.deepcopy(self[name]) | {"id": f"copy-{len(self.cells)}"}
        place = self.index(before) if before else self.index(name) + 1
        self.cells.insert(place, twin | ({"source": source} if source else {}))
        return self

    def each(self, change):
        for cell in self.cells:
            change(cell)
        return self

    def stripped(self, ids=False):
        self.json["metadata"] = {}
        self.each(lambda cell: cell.update(metadata={}))
        return self.each(lambda cell: cell.pop("id", None)) if ids else self

    def bytes(self):
        return json.dumps(self.json).encode()


@cache
def rubrics(unit=UNIT, tests=None):
    return {
        language: replace(
            rubric,
            parts=tuple(p for p in rubric.parts if not tests or p.role != "test" or p.id in tests),
        )
        for language, rubric in read_rubrics(masters()[unit]).items()
    }


def graded(work, *, tests=QUICK, unit=UNIT, seed="seed", limits=None, **options):
    files = {f"{unit}.ipynb": work.bytes()} if isinstance(work, Paper) else work
    return grade(Job(rubrics(unit, tests), files, seed, limits=Limits(**limits or {}), **options))


def points(result):
    """By exercise; None if any of its tests was not judged."""
    found = {}
    for test in result.tests:
        so_far = found.get(test.exercise, 0)
        found[test.exercise] = None if None in (so_far, test.points) else so_far + test.points
    return found


def loop_with(*lines):
    """A right answer to the first exercise that runs these lines first."""
    head, body = solutions()["retry-loop"].split("\n", 1)
    return "\n".join([head, textwrap.indent(textwrap.dedent("\n".join(lines)), "    "), body])


def hand_in(folder, student, work, name=FILE):
    path = folder.submitted(student, UNIT) / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(work.bytes() if isinstance(work, Paper) else work)
    return path


def run(command, cwd, code=0, **options):
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr

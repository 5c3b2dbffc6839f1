"""How long a learner waits: `python -m tests.benchmarks.learner [UNIT...]`."""

import ast
import shutil
import subprocess
import sys
import tempfile
import time
from datetime import datetime
from pathlib import Path
from statistics import median

import nbformat
from langchain_openai import ChatOpenAI
from nbclient import NotebookClient

from autograder.content import NOTEBOOKS, masters
from autograder.lab import concurrently, faults, simulate
from tests.units.exercises import exercises_of

REPEATS = 3


def seconds(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def import_seconds(source):
    """In a new interpreter that, like a kernel, has IPython loaded already."""
    timed = (
        f"import ipykernel.ipkernel, time as _t\n_0 = _t.time()\n{source}\nprint(_t.time() - _0)"
    )
    return float(subprocess.check_output([sys.executable, "-c", timed]))


def setup_ratio(unit):
    setup = exercises_of(unit)[0].preamble[0]
    bare = "\n".join(
        ast.unparse(n) for n in ast.parse(setup).body if "autograder" not in ast.dump(n)
    )
    pairs = [(import_seconds(setup), import_seconds(bare)) for _ in range(REPEATS)]
    ours, theirs = map(median, zip(*pairs, strict=True))
    return ours, ours / theirs


def run_all(unit, answers):
    """Seconds for the whole notebook, kernel start included, and for its slowest check."""
    notebook = nbformat.read(NOTEBOOKS / f"{unit}.ipynb", 4)
    for cell in notebook.cells:
        cell.source = answers.get(cell.id, cell.source)
    client = NotebookClient(notebook)
    whole = seconds(lambda: client.execute(stderr=subprocess.DEVNULL))
    return whole, max(cell_seconds(cell) for cell in notebook.cells if "@check" in cell.source)


def cell_seconds(cell):
    marks = cell.metadata.execution
    began, ended = (datetime.fromisoformat(marks[f"iopub.status.{s}"]) for s in ("busy", "idle"))
    return (ended - began).total_seconds()


def report_unit(unit):
    exercises = exercises_of(unit)
    wrong = {e.id: next(a.source for a in e.attempts if not a.is_right) for e in exercises}
    runs = [
        run_all(unit, answers) for answers in ({}, {e.id: e.solution for e in exercises}, wrong)
    ]
    setup, ratio = setup_ratio(unit)
    (untouched, _), (solved, right_check), (_, wrong_check) = runs
    figures = (setup, ratio, untouched, solved, right_check, wrong_check)
    print(f"| {unit} | " + " | ".join(f"{figure:.2f}" for figure in figures) + " |", flush=True)


def report_the_rest():
    model = ChatOpenAI(model="gpt-4o-mini", max_retries=0).with_retry(stop_after_attempt=13)

    def crowd(size):
        script = faults.capacity(size // 10)
        simulate(concurrently, model.invoke, ["Hi"] * size, openai=script, max_requests=size * 13)

    course = Path(sys.executable).with_name("course")
    for name, work in {
        "68 minutes of backoff": lambda: simulate(model.invoke, "Hi", openai=503),
        "100 clients": lambda: crowd(100),
        "1,000 clients": lambda: crowd(1000),
        "course --help": lambda: subprocess.check_output([course, "--help"]),
    }.items():
        print(f"{name}: {median(seconds(work) for _ in range(REPEATS)):.2f} s")


def report_course_check():
    """Once each, since the second run finds the first one's results."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "autograder", "check", folder]
        for name, notebooks in {
            "untouched": [NOTEBOOKS / f"{unit}.ipynb" for unit in masters()],
            "one unit solved": [masters()["01-retry"]],
            "all solved": masters().values(),
            "all solved, again": [],
        }.items():
            for notebook in notebooks:
                shutil.copy(notebook, folder)
            took = seconds(lambda: subprocess.run(command, stdout=subprocess.DEVNULL))
            print(f"course check, {name}: {took:.2f} s")


if __name__ == "__main__":
    print("| Unit | Setup | ÷ bare | Run All | Solved | Slowest pass | Slowest failure |")
    for unit in sys.argv[1:] or masters():
        report_unit(unit)
    report_the_rest()
    report_course_check()

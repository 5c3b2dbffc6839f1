"""A made-up class, and its files as each LMS would give them."""

import contextlib
import csv
import io
import os
import re
import subprocess
import sys
import zipfile
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path

import nbformat
from click.testing import CliRunner

from autograder.authoring.editions import classroom_edition
from autograder.classroom import folder as class_folder
from autograder.classroom.grader import grade_class
from autograder.cli import main
from autograder.content import masters

UNIT = "01-retry"
DUE = datetime(2027, 3, 1, 23, 59)  # on the class's wall clock
ZONE = "Asia/Kolkata"
# Answers to the one exercise that the short master keeps, and their points out of 3.
ANSWERS = {
    "right": ("stop_after_attempt=retries + 1", 3),
    "no waits": ("stop_after_attempt=retries + 1, wait_exponential_jitter=False", 2),
    "ignores the setting": ("", 1),
    "blank": (None, 0),
}
OUT_OF = 6  # with the written answer


@cache
def short_master():
    """Unit 1 as an instructor might cut it down: one exercise and the written question."""
    master = nbformat.read(masters()[UNIT], 4)
    kept = ("title", "setup", "with-retry", "from-config", "written", "recap")
    master.cells = [cell for cell in master.cells if cell.id.startswith(kept)]
    return nbformat.writes(master)


def new_class(path, short=True):
    folder = class_folder.create(path, [UNIT])
    if short:
        folder.masters()[UNIT].write_text(short_master(), encoding="utf-8")
    return folder


@cache
def _released(short):
    master = short_master() if short else masters()[UNIT].read_text(encoding="utf-8")
    return nbformat.writes(classroom_edition(nbformat.reads(master, 4)))


@cache
def worked(answer="right", written="", short=True):
    notebook = nbformat.reads(_released(short), 4)
    cells = {cell.id: cell for cell in notebook.cells}
    if (arguments := ANSWERS[answer][0]) is not None:
        body = f"return model.with_retry({arguments})"
        cells["from-config"].source = f"def with_retries(model, retries):\n    {body}"
    cells["written"].source = written or cells["written"].source
    return nbformat.writes(notebook).encode()


def course(folder, *arguments, code=0):
    """Runs a command in the class folder, and returns what it printed."""
    with contextlib.chdir(folder.root):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


class _OnceForEqualWork(Executor):
    results = {}

    def submit(self, grade, job):
        key = (job.rubrics["en"].parts, *sorted(job.files.items()))
        if key not in self.results:
            self.results[key] = grade(job)
        future = Future()
        future.set_result(self.results[key])
        return future


def grade_quickly(folder):
    """For tests and benchmarks of what comes after grading."""
    grade_class(folder, UNIT, executor=_OnceForEqualWork())


def mark(folder, marks):
    """What the formgrader does when a mark is typed in."""
    with folder.gradebook() as gradebook:
        for student, points in marks.items():
            grade = gradebook.find_grade("written", UNIT, UNIT, student)
            grade.manual_score, grade.needs_manual_grade = points, False
        gradebook.db.commit()


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return out.getvalue()


def save(path, content):
    """Writes a zip from a dict, a CSV from a list of rows, or else the text."""
    if isinstance(content, dict):
        content = zipped(content)
    elif isinstance(content, list):
        out = io.StringIO()
        csv.writer(out).writerows(content)
        content = out.getvalue()
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read_csv(path):
    return list(csv.reader(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline="")))


def snapshot(root):
    return {p: (p.read_bytes(), p.stat().st_mtime_ns) for p in Path(root).rglob("*") if p.is_file()}


@dataclass
class Student:
    number: int
    first: str
    last: str
    attempts: list[tuple[datetime, dict[str, bytes]]] = field(default_factory=list)

    @property
    def login(self):
        return f"s_{self.number:04}"

    @property
    def email(self):
        return f"{self.login}@example.edu"

    def hands_in(self, files, after=timedelta(hours=-5)):
        self.attempts.append((DUE + after, files))
        return self


class Canvas:
    name = "canvas"
    grade_column = 6

    def download(self, students):
        files = {}
        for student in students:
            name = re.sub(r"[\s,'\"<>=()/.-]", "", student.last + student.first).lower()
            for n, (time, attempt) in enumerate(student.attempts):
                late = "LATE_" if time > DUE else ""
                for k, (file, data) in enumerate(attempt.items()):
                    again = file.replace(".", f"-{n}.", 1) if n else file
                    serial = 900_000 + student.number * 100 + n * 10 + k
                    files[f"{name}_{late}{5000 + student.number}_{serial}_{again}"] = data
        return files

    def sheet(self, students, out_of=OUT_OF):
        header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Quiz (70)"]
        return [
            [*header, f"Lab {UNIT} (71)", "Current Score"],
            ["", "", "", "", "", "", "Manual Posting", ""],
            ["    Points Possible", "", "", "", "", "10.00", f"{out_of}.00", "(read only)"],
            *(
                [f"{s.last}, {s.first}", f"{5000 + s.number}", f"00{s.number}", s.login]
                + ["A", "7.50", "", "75.00"]
                for s in students
            ),
            ["Student, Test", "4999", "", "5f3a9c", "A", "", "", ""],
        ]


class Moodle:
    name = "moodle"
    grade_column = 4

    def download(self, students):
        """Moodle keeps only the latest attempt."""
        files = {}
        for s in students:
            name = re.sub(r"[<>\"'/]", "", f"{s.first} {s.last}")
            for file, data in s.attempts[-1][1].items() if s.attempts else ():
                files[f"{name}_{300 + s.number}_assignsubmission_file/{file}"] = data
        return files

    def sheet(self, students, out_of=OUT_OF):
        def time(s):
            return f"{s.attempts[-1][0]:%A, %d %B %Y, %I:%M %p}" if s.attempts else "-"

        return [
            ["Identifier", "Full name", "Email address", "Status", "Grade", "Maximum Grade"]
            + ["Grade can be changed", "Last modified (submission)", "Last modified (grade)"]
            + ["Feedback comments"],
            *(
                [f"Participant {300 + s.number}", f"{s.first} {s.last}", s.email, "Submitted", ""]
                + [f"{out_of}.00", "Yes", time(s), "-", ""]
                for s in students
            ),
        ]


class Blackboard:
    name = "blackboard"
    grade_column = 7

    def download(self, students):
        files = {}
        for student in students:
            for time, attempt in student.attempts:
                prefix = f"Lab_1 Retry_{student.login}_attempt_{time:%Y-%m-%d-%H-%M-%S}"
                files[f"{prefix}.txt"] = f"Name: {student.first} {student.last}".encode()
                files |= {f"{prefix}_{file}": data for file, data in attempt.items()}
        return files

    def sheet(self, students, out_of=OUT_OF):
        return [
            ["Last Name", "First Name", "Username", "Student ID", "Last Access", "Availability"]
            + ["Total [Total Pts: up to 1,016 Score] |880"]
            + [f"{UNIT} [Total Pts: {out_of} Score] |881"],
            *(
                [s.last, s.first, s.login, f"00{s.number}", "2027-03-01 10:00:00", "Yes", "7.50"]
                + ["Needs Grading" if s.attempts else ""]
                for s in students
            ),
        ]


LMSES = [Canvas(), Moodle(), Blackboard()]


def run(command, cwd, code=0, **variables):
    """A program of its own, with this environment's tools on the PATH as after activation."""
    path = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    environment = {**os.environ, "PATH": path, **{k: str(v) for k, v in variables.items()}}
    environment.pop("PYTHONPATH", None)
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr

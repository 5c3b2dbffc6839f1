"""Runs the commands of the instructor's guide, in order, on the real unit."""

import re
import shlex
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace

import nbformat

from autograder import content
from tests.classroom.school import UNIT, Canvas, Student, course, read_csv, save

GUIDE = Path(__file__).parents[2] / "docs" / "instructors.md"


def test_every_command_in_the_guide_runs(tmp_path):
    solved = nbformat.read(content.masters()[UNIT], 4)
    solved.cells = [cell for cell in solved.cells if "--" not in cell.id]
    next(cell for cell in solved.cells if cell.id == "written").source = "YOUR ANSWER HERE"
    work = {f"{UNIT}.ipynb": nbformat.writes(solved).encode()}
    students = [Student(n, f"Given{n}", f"Family{n}") for n in (1, 2)]
    students[0].hands_in(work)
    students[1].hands_in(work, timedelta(hours=8))
    rows = Canvas().sheet(students, out_of=15)
    rows[3][3], rows[4][3] = "asha", "ben"
    save(tmp_path / "gradebook.csv", rows)
    save(tmp_path / "submissions.zip", Canvas().download(students))

    here = SimpleNamespace(root=tmp_path)
    for block in re.findall(r"```sh\n(.*?)```", GUIDE.read_text(encoding="utf-8"), re.S):
        for program, *arguments in map(shlex.split, block.splitlines()):
            if program == "cd":
                here.root /= arguments[0]
            else:
                assert program == "course"
                course(here, *arguments)
    filled = read_csv(here.root / "outbox" / "grades-canvas.csv")
    assert [row[6] for row in filled[3:5]] == ["12", "10.8"]

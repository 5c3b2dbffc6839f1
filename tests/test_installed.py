"""The course installed away from the clone, on the other Pythons that it supports."""

import os
import shutil
import subprocess
import sys
import urllib.request

import pytest

from autograder.content import ROOT, lessons, masters
from tests.learner.jupyterlab import started

UV = [sys.executable, "-m", "uv", "--quiet"]
PROGRAMS = "Scripts" if os.name == "nt" else "bin"
THREADS_AND_ASYNCIO = ("06-timeouts", "10-llamaindex-workflows", "13-batches")


def run(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def from_a_wheel_with_uv(python, scratch):
    run(*UV, "build", "--wheel", "--out-dir", scratch, ROOT)
    run(*UV, "pip", "install", "--python", python, *scratch.glob("*.whl"))


def from_git_with_pip(python, scratch):
    run(python, "-m", "pip", "install", f"git+{ROOT.as_uri()}")


@pytest.mark.parametrize(
    ("version", "install"), [("3.12", from_a_wheel_with_uv), ("3.13", from_git_with_pip)]
)
def test_start_check_init_and_grade_work_in_an_empty_folder(version, install, tmp_path):
    home, programs = tmp_path / "home", tmp_path / "env" / PROGRAMS
    python, course = programs / "python", programs / "course"
    home.mkdir()
    run(*UV, "venv", "--seed", "--python", version, programs.parent)
    pins = (ROOT / "requirements.txt").read_text(encoding="utf-8").replace("-e .", "")
    (tmp_path / "pins.txt").write_text(pins, encoding="utf-8")
    run(*UV, "pip", "install", "--python", python, "-r", tmp_path / "pins.txt")
    install(python, tmp_path)

    with started(home, course=[course]) as address:
        listing = address.replace("/lab/tree/", "/api/contents/")
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(listing) as reply:
            assert b"show_progress" in reply.read()
    assert {path.stem for path in home.glob("my-course/*.ipynb")} == set(lessons())

    for unit in THREADS_AND_ASYNCIO:
        shutil.copy(masters()[unit], home / "solved.ipynb")
        run(course, "check", "solved.ipynb", cwd=home)

    run(course, "init", "class", cwd=home)
    shutil.copytree(masters()["01-retry"].parent, home / "class/submitted/ana/01-retry")
    run(course, "grade", "01-retry", cwd=home / "class")
    score = "Gradebook('sqlite:///gradebook.db').find_submission('01-retry', 'ana')"
    ask = f"from nbgrader.api import Gradebook; s = {score}; print(s.score == s.max_code_score > 0)"
    assert run(python, "-c", ask, cwd=home / "class") == "True\n"

    # Virtual time leans on the standard library's insides, which change between versions.
    run(*UV, "pip", "install", "--python", python, "pytest", "hypothesis")
    shutil.copy(ROOT / "tests/lab/test_virtual_time.py", home)
    run(python, "-m", "pytest", "test_virtual_time.py", cwd=home)

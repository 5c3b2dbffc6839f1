"""Runs the archive's own scripts in Gradescope's folder layout."""

import json
import os
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest

from tests.classroom.school import UNIT, course, run, save, worked

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux"),
    pytest.mark.xdist_group("gradescope"),
]


@pytest.fixture(scope="module")
def root(empty_class):
    with tempfile.TemporaryDirectory() as name:  # not pytest's, which only its owner can enter
        root = Path(name)
        root.chmod(0o755)
        course(empty_class, "gradescope", UNIT, "-o", root / "upload.zip")
        with zipfile.ZipFile(root / "upload.zip") as archive:
            archive.extractall(root / "source")
            assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
        shutil.copy(root / "source" / "run_autograder", root)
        quickly = {"UV_COMPILE_BYTECODE": 0, "UV_PYTHON_DOWNLOADS": "never"}
        run(["bash", "source/setup.sh"], root, AUTOGRADER_ROOT=root, **quickly)
        yield root


def submit(root, files, command=("bash", "run_autograder")):
    for name in ("submission", "results"):
        shutil.rmtree(root / name, ignore_errors=True)
        (root / name).mkdir()
    for name, data in files.items():
        save(root / "submission" / name, data)
    said = run(command, root, AUTOGRADER_ROOT=root)
    assert ("as the user nobody" in said) == (command[0] != "bash")
    return json.loads((root / "results" / "results.json").read_bytes())


def prying(root):
    """A right answer that turns wrong if it can reach the hidden tests or the results."""
    code = (
        f"for path, mode in [('{root}/source/job.pickle', 'rb'), ('{root}/results/x', 'w')]:\n"
        "        try:\n"
        "            return open(path, mode)\n"
        "        except PermissionError:\n"
        "            pass\n"
        "    return model.with_retry("
    )
    return worked("no waits").replace(b"return model.with_retry(", json.dumps(code)[1:-1].encode())


def test_hidden_results_are_withheld_until_publication(root):
    results = submit(root, {"renamed.ipynb": prying(root)})
    assert [
        (t["score"], t["max_score"], t["status"], t["visibility"]) for t in results["tests"]
    ] == [
        (1, 1, "passed", "visible"),
        (1, 1, "passed", "after_published"),
        (0, 1, "failed", "after_published"),
    ]
    assert "does not wait at all" in results["tests"][2]["output"]
    assert "score" not in results and "wait" not in results["output"]
    assert results["stdout_visibility"] == "hidden"


def test_the_archive_holds_no_solution(root):
    solution = b"stop_after_attempt=retries + 1"
    files = [path for path in (root / "source").rglob("*") if path.is_file()]
    assert files and not [path for path in files if solution in path.read_bytes()]


def test_an_unreadable_file_is_told_to_the_student_at_once(root):
    results = submit(root, {f"{UNIT}.ipynb": worked()[:500]})
    assert "not final" in results["output"] and f"{UNIT}.ipynb" in results["output"]
    assert results["extra_data"] == {"status": "needs attention"}


@pytest.mark.skipif(sys.platform == "linux" and os.geteuid() != 0, reason="Gradescope runs as root")
def test_a_container_that_cannot_confine_still_guards_the_tests_and_the_results(root):
    if Path.home() in (root / "venv/bin/python").resolve().parents:
        pytest.skip("this machine's only Python is in root's home, which nobody cannot enter")
    script = (
        "import runpy, autograder.grading.confinement as c; c.obstacle = lambda: 'an old kernel';"
        "runpy.run_path('source/runner.py', run_name='__main__')"
    )
    command = [root / "venv/bin/python", "-I", "-c", script, root]
    results = submit(root, {f"{UNIT}.ipynb": prying(root)}, command)
    assert [test["score"] for test in results["tests"]] == [1, 1, 0]

"""`course build`, on the small unit that docs/authors.md tells an author how to add."""

import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from click.testing import CliRunner

from autograder.authoring import build
from autograder.cli import main
from autograder.content import ROOT

MASTER = Path("source/16-hedging/16-hedging.ipynb")
SELF_STUDY = Path("notebooks/16-hedging.ipynb")
RELEASE = Path("release/16-hedging/16-hedging.ipynb")
GUIDE = (ROOT / "docs/authors.md").read_text(encoding="utf-8")


def course(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def edit(path, old, new):
    notebook = nbformat.read(path, 4)
    cell = next(cell for cell in notebook.cells if old in cell.source)
    cell.source = cell.source.replace(old, new)
    nbformat.write(notebook, path)


def generated():
    return {path: path.read_bytes() for path in (SELF_STUDY, RELEASE)}


@pytest.fixture(scope="module")
def drafted(tmp_path_factory):
    """The master, made from the guide's own text by the guide's own command."""
    root = tmp_path_factory.mktemp("draft")
    (root / "twins").mkdir()
    (root / MASTER).parent.mkdir(parents=True)
    twin = re.search(r"```python\n(# ---\n.*?)```", GUIDE, re.S)[1]
    (root / "twins/16-hedging.py").write_text(twin, encoding="utf-8")
    command = re.search(r"^jupytext .*16-hedging\.py$", GUIDE, re.M)[0].split()
    subprocess.run([sys.executable, "-m", *command], cwd=root, check=True)
    return (root / MASTER).read_bytes()


@pytest.fixture
def clone(drafted, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    MASTER.parent.mkdir(parents=True)
    MASTER.write_bytes(drafted)


@pytest.fixture
def built(clone, monkeypatch):
    """Built with no kernel, for the tests that are not about outputs."""
    monkeypatch.setattr(build, "with_lesson_outputs", lambda notebook: notebook)
    assert course("build", "--lang=en").exit_code == 0
    return generated()


def test_a_unit_added_as_the_guide_says_builds_to_the_same_bytes_every_time(clone):
    command = re.search(r"^course (build 16-hedging.*)$", GUIDE, re.M)[1].split()
    assert course(*command).output.splitlines() == [f"Wrote {RELEASE}", f"Wrote {SELF_STUDY}"]
    first = generated()
    for path in first:
        path.unlink()
    course(*command)
    assert generated() == first

    cells = {cell.id: cell for cell in nbformat.read(SELF_STUDY, 4).cells}
    assert "Requests: 1" in list(cells.values())[2].outputs[0].text
    assert "NotImplementedError" in cells["twice"].source
    assert "except" in cells["twice-solution"].source
    assert cells["twice--gives-up"].metadata.jupyter.source_hidden
    assert "@check.practice" in cells["twice--gives-up"].source
    assert not re.search("except Model|def gives_up", RELEASE.read_text(encoding="utf-8"))


def test_a_lesson_cell_that_fails_stops_the_build(clone):
    edit(MASTER, "simulate(ask, openai=[503])", "simulate(aks)")
    result = course("build", "--lang=en")
    assert result.exit_code == 2 and "NameError: name 'aks'" in result.output
    assert not RELEASE.exists()


def test_only_what_changed_is_rewritten_and_check_writes_nothing(built):
    assert course("build", "--lang=en", "--check").exit_code == 0
    edit(MASTER, "Stop after the second attempt.", "Two attempts, no more.")
    drift = course("build", "--lang=en", "--check")
    assert (drift.exit_code, drift.output) == (1, f"Out of date: {SELF_STUDY}\n")
    assert generated() == built
    assert course("build", "--lang=en").output == f"Wrote {SELF_STUDY}\n"


@pytest.mark.parametrize(
    ("edits", "says"),
    [
        ({"BEGIN HIDDEN TESTS": "BEGIN HIDEN TESTS"}, "misspelt marker"),
        ({"END SOLUTION": "END SOLUTON"}, "no matching marker"),
        ({"BEGIN SOLUTION": "begin solution", "END SOLUTION": "end solution"}, "misspelt marker"),
        ({"BEGIN HIDDEN TESTS": "BEGIN HIDDEN TEST", "END HIDDEN TESTS": "END"}, "misspelt marker"),
        ({"### BEGIN HIDDEN TESTS": "", "### END HIDDEN TESTS": ""}, "outside its markers"),
        (
            {"Write `twice": "try: return call() except ModelAPIError: return call() `twice"},
            "shows students the solution of twice",
        ),
        ({"def ask": "### BEGIN SOLUTION\n1\n### END SOLUTION\ndef ask"}, "non-solution cell"),
    ],
)
def test_a_leak_fails_the_build_and_leaves_the_old_files_whole(built, edits, says):
    for old, new in edits.items():
        edit(MASTER, old, new)
    result = course("build", "--lang=en")
    assert result.exit_code == 2 and says in result.output
    assert generated() == built


def test_a_worked_notebook_is_never_overwritten(built):
    edit(SELF_STUDY, "raise NotImplementedError()", "return call()")
    edit(MASTER, "Hedging", "Hedged requests")
    before = generated()
    result = course("build", "--lang=en")
    assert result.exit_code == 2 and f"worked in {SELF_STUDY}" in result.output
    assert generated() == before


def test_the_editions_of_a_renamed_unit_go_with_it(built):
    Path("source/17-new").mkdir()
    MASTER.rename("source/17-new/17-new.ipynb")
    course("build", "--lang=en")
    assert {path.stem for path in Path().rglob("*.ipynb")} == {"17-new"}


def test_a_broken_master_or_an_unknown_unit_is_named(clone):
    assert "no unit '99-none'" in course("build", "99-none").output
    MASTER.write_text("{", encoding="utf-8")
    assert f"{MASTER} is not a readable notebook" in course("build").output

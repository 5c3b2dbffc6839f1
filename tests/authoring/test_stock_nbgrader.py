"""The masters under nbgrader's own commands, with no configuration of ours."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbgrader.api import Gradebook

from autograder.content import ROOT, masters

PROGRAMS = Path(sys.executable).parent
UNITS = list(masters())


# Three batches, since nbgrader is slow to start and uses one core.
@pytest.mark.parametrize("units", [UNITS[n::3] for n in range(3)], ids=lambda units: units[0])
def test_a_master_earns_every_automatic_mark_and_its_release_none(units, tmp_path):
    def nbgrader(*arguments):
        path = os.pathsep.join([str(PROGRAMS), os.environ["PATH"]])  # it runs alembic by name
        settings = {**os.environ, "PATH": path, "JUPYTER_CONFIG_DIR": str(tmp_path / "none")}
        subprocess.run([PROGRAMS / "nbgrader", *arguments], cwd=tmp_path, env=settings, check=True)

    for unit in units:
        shutil.copytree(ROOT / "source" / unit, tmp_path / "source" / unit)
        shutil.copytree(ROOT / "source" / unit, tmp_path / "submitted/author" / unit)
        shutil.copytree(ROOT / "release" / unit, tmp_path / "submitted/idle" / unit)
    for command in ("generate_assignment", "autograde", "generate_feedback"):
        nbgrader(command, "*")

    with Gradebook(f"sqlite:///{tmp_path / 'gradebook.db'}") as gradebook:
        for unit in units:
            made, ours = (root / "release" / unit / f"{unit}.ipynb" for root in (tmp_path, ROOT))
            assert nbformat.read(made, 4).cells == nbformat.read(ours, 4).cells, unit
            author, idle = (gradebook.find_submission(unit, name) for name in ("author", "idle"))
            assert author.code_score == author.max_code_score > 0, unit
            assert idle.score == 0, unit
            assert len(list(tmp_path.glob(f"feedback/*/{unit}/{unit}.html"))) == 2

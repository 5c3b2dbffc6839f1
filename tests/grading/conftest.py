import shutil

import pytest

from autograder.classroom.folder import ClassFolder, create
from tests.grading.work import QUICK, UNIT, Paper


@pytest.fixture(scope="session")
def new_class(tmp_path_factory):
    folder = create(tmp_path_factory.mktemp("new") / "class", [UNIT])
    path = folder.masters()[UNIT]
    master = Paper(text=path.read_bytes())
    master.delete(*(c["id"] for c in master.cells if "--" in c["id"] and c["id"] not in QUICK))
    path.write_bytes(master.bytes())
    return folder


@pytest.fixture
def folder(new_class, tmp_path):
    """A class folder whose master has the quick tests: 5 points, and 3 for the written answer."""
    return ClassFolder.find(shutil.copytree(new_class.root, tmp_path / "class"))

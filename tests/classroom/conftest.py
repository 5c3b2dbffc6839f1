import shutil

import pytest

from autograder.classroom.folder import ClassFolder
from tests.classroom import school


@pytest.fixture(scope="session")
def empty_class(tmp_path_factory):
    return school.new_class(tmp_path_factory.mktemp("empty") / "class")


@pytest.fixture
def folder(empty_class, tmp_path):
    """A class folder with the short master and no students."""
    return ClassFolder.find(shutil.copytree(empty_class.root, tmp_path / "class"))

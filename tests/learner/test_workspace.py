import re

import nbformat
import pytest

from autograder.content import lessons, self_study_folder
from autograder.errors import CourseError
from autograder.language import LANGUAGES
from autograder.workspace import add_missing_notebooks, folder_for


def test_a_second_start_adds_new_units_and_leaves_the_rest_alone(tmp_path):
    assert [path.stem for path in add_missing_notebooks(tmp_path, "en")] == list(lessons())
    (tmp_path / "01-retry.ipynb").write_bytes(b"my work")
    (tmp_path / "02-fallbacks.ipynb").unlink()
    assert add_missing_notebooks(tmp_path, "en") == [tmp_path / "02-fallbacks.ipynb"]
    assert (tmp_path / "01-retry.ipynb").read_bytes() == b"my work"


def test_a_second_language_goes_beside_the_first(tmp_path):
    assert folder_for("hi", tmp_path) == tmp_path
    add_missing_notebooks(tmp_path, "en")
    (tmp_path / "0-scratch.ipynb").write_bytes(b"")
    assert (folder_for("en", tmp_path), folder_for("hi", tmp_path)) == (tmp_path, tmp_path / "hi")


def test_a_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(CourseError, match="Cannot put the notebooks in"):
        add_missing_notebooks(tmp_path / "file/course", "en")


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_welcome_page_links_to_every_unit_and_no_link_is_dead(language):
    folder, links = self_study_folder(language), {}
    for unit in lessons():
        cells = nbformat.read(folder / f"{unit}.ipynb", 4).cells
        prose = "".join(cell.source for cell in cells if cell.cell_type == "markdown")
        links[unit] = set(re.findall(r"\]\((?!https:)([^)\s]+\.\w+)\)", prose))
        assert all((folder / link).exists() for link in links[unit]), unit
    assert len(links["00-welcome"]) == len(lessons()) - 1

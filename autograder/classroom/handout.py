"""The archive that students get."""

import re

import nbformat
from nbformat import NotebookNode

from autograder import content
from autograder.authoring.build import read_masters
from autograder.authoring.editions import classroom_edition
from autograder.classroom import archive
from autograder.classroom.folder import ClassFolder
from autograder.classroom.names import file_name
from autograder.classroom.package import learner_project
from autograder.fingerprint import fingerprint
from autograder.language import _, speaking

_UNIT_FOLDER = re.compile(r"\]\(\.\./([\w-]+)/(?=\1\.ipynb)")


def handout(folder: ClassFolder, units: list[str], language: str = "en") -> bytes:
    """A zip of these units, made from the class's own masters, and all that runs them."""
    files = learner_project()
    files["run.py"] = (content.ROOT / "run.py").read_bytes()
    files["README.md"] = _readme(units, language).encode()
    for unit, master in read_masters(folder.root, units).items():
        for spoken in {"en", language}:  # so that `course start` works with or without --lang
            place = content.self_study_folder(spoken).relative_to(content.ROOT) / f"{unit}.ipynb"
            notebook = _relinked(classroom_edition(master, spoken))
            files[place.as_posix()] = f"{nbformat.writes(notebook)}\n".encode()
    top = file_name(folder.course_id)
    return archive.zipped({f"{top}/{path}": data for path, data in files.items()})


def _relinked(notebook: NotebookNode) -> NotebookNode:
    """The units end up side by side, later handouts' too.

    Only a link's folder may change: the grader takes any other change for the student's writing.
    """
    for cell in notebook.cells:
        if cell.cell_type == "markdown" and "nbgrader" not in cell.metadata:
            cell.source = _UNIT_FOLDER.sub("](", cell.source)
    notebook.metadata.course.fingerprint = fingerprint(notebook)
    return notebook


def _readme(units: list[str], language: str) -> str:
    start = "python run.py start" + ("" if language == "en" else f" --lang {language}")
    with speaking(language):
        paragraphs = [
            "# " + ", ".join(units),
            _(
                "You need Python 3.11 or newer. Run this in this folder. The first time, it "
                "installs the course into `.venv`, which takes a few minutes."
            ),
            f"    {start}",
            _("Your work is saved in `my-course`. To run the visible tests on it:"),
            "    python run.py check my-course",
            _(
                "Hand in the unit's `.ipynb` file from `my-course`. It is graded by the visible "
                "tests and by hidden ones, so read each exercise to its end."
            ),
        ]
    return "\n\n".join(paragraphs) + "\n"

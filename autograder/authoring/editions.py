"""One master becomes the classroom edition and the self-study edition."""

import logging
import re
import tempfile
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell
from nbgrader import utils
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from autograder.authoring import leaks
from autograder.errors import CourseError
from autograder.fingerprint import fingerprint
from autograder.language import _, speaking
from autograder.translation import translate

_NO_DATABASE = {"SaveCells": {"enabled": False}, "GenerateAssignment": {"no_database": True}}
_UNIT_LINK = re.compile(r"\]\(\.\./([\w-]+)/\1\.ipynb")


def classroom_edition(master: NotebookNode, language: str = "en") -> NotebookNode:
    """What nbgrader's `generate_assignment` makes of the master, checked for leaks."""
    return _stamped(_released(_in_language(master, language)), "classroom", language)


def self_study_edition(master: NotebookNode, language: str = "en") -> NotebookNode:
    """The classroom edition with its hidden tests and solutions put back, folded. No outputs."""
    full = _in_language(master, language)
    notebook = _released(full)
    cells: list[NotebookNode] = []
    solution: list[NotebookNode] = []  # held back until the exercise's tests have gone by
    with speaking(language):
        for cell, original in zip(notebook.cells, full.cells, strict=True):
            is_test = utils.is_grade(cell) and not utils.is_solution(cell)
            if is_test:
                _make_practice(cell, original.source)
            elif "hints" not in cell.metadata.get("tags", []):
                cells, solution = cells + solution, []
            cells.append(cell)
            if utils.is_solution(cell):
                solution = [_folded_solution(original)]
    notebook.cells = cells + solution
    return side_by_side(_stamped(notebook, "self-study", language))


def side_by_side(edition: NotebookNode) -> NotebookNode:
    """Mends the links between units, for a folder that holds them all at its top.

    Only a link's folder may change: the grader takes any other change for the student's writing.
    """
    for cell in edition.cells:
        if cell.cell_type == "markdown" and "nbgrader" not in cell.metadata:
            cell.source = _UNIT_LINK.sub(r"](\1.ipynb", cell.source)
    edition.metadata.course.fingerprint = fingerprint(edition)
    return edition


def _in_language(master: NotebookNode, language: str) -> NotebookNode:
    notebook = translate(master, language)
    for cell in notebook.cells:
        if cell.id == "setup" and language != "en":
            cell.source += (
                f'\n\nfrom autograder.learning import set_language\n\nset_language("{language}")'
            )
    return notebook


class _LastError(logging.Handler):
    """nbgrader logs why a notebook was refused, and raises an error that does not say."""

    cause = ""

    def emit(self, record: logging.LogRecord) -> None:
        if record.getMessage().startswith("Traceback"):
            self.cause = self.cause or record.getMessage().strip().rpartition("\n")[2]


def _released(master: NotebookNode) -> NotebookNode:
    unit = master.metadata.get("course", {}).get("unit", "notebook")
    leaks.check_markers(master, unit)
    log, errors = logging.Logger("generate_assignment"), _LastError()
    log.addHandler(errors)
    with tempfile.TemporaryDirectory() as root:
        source, release = (Path(root, step, "unit", "unit.ipynb") for step in ("source", "release"))
        source.parent.mkdir(parents=True)
        nbformat.write(master, source)
        coursedir = CourseDirectory(root=root, assignment_id="unit", student_id=".")
        try:
            GenerateAssignment(coursedir, config=Config(_NO_DATABASE), log=log).start()
        except NbGraderException as error:
            cause = errors.cause or error
            raise CourseError(f"{unit}: nbgrader refused the master. {cause}") from error
        notebook = nbformat.read(release, 4)
    leaks.check_nothing_leaked(master, notebook, unit)
    return notebook


def _make_practice(cell: NotebookNode, full_source: str) -> None:
    if cell.source != full_source:
        cell.metadata["jupyter"] = {"source_hidden": True}
    source = leaks.without_markers(full_source)
    cell.source = re.sub(r"^@check$", "@check.practice", source, flags=re.M)
    cell.metadata.nbgrader["checksum"] = utils.compute_checksum(cell)


def _folded_solution(answer: NotebookNode) -> NotebookNode:
    text = leaks.without_markers(answer.source)
    if answer.cell_type == "code":
        title, text = _("Worked solution"), f"```python\n{text}\n```"
    else:
        title = _("What a good answer covers")
    source = f"<details><summary>{title}</summary>\n\n{text}\n\n</details>"
    return new_markdown_cell(source, id=f"{answer.id}-solution", metadata={"tags": ["solution"]})


def _stamped(notebook: NotebookNode, edition: str, language: str) -> NotebookNode:
    stamp = {"edition": edition, "language": language, "fingerprint": fingerprint(notebook)}
    notebook.metadata["course"] = {**notebook.metadata.get("course", {}), **stamp}
    return notebook

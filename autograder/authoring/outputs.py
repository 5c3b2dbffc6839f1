"""Runs an untouched self-study notebook, and keeps the outputs that read well without a kernel."""

import copy
import os
import subprocess
import tempfile
from collections.abc import Iterator

from nbclient import NotebookClient
from nbformat import NotebookNode

from autograder.errors import CourseError
from autograder.learning.quizzes import WIDGET

_WIDGET_STATE = "application/vnd.jupyter.widget-state+json"
_PERSONAL_TAGS = {"explorer", "personal"}  # their outputs mean something only while running


def run_all(notebook: NotebookNode) -> NotebookNode:
    """A copy, after Run All in a fresh kernel."""
    with tempfile.TemporaryDirectory() as folder:
        client = NotebookClient(
            copy.deepcopy(notebook),
            allow_errors=True,
            timeout=300,
            coalesce_streams=True,
            record_timing=False,
            resources={"metadata": {"path": folder}},
        )
        # An author's own IPython start-up files would change the outputs.
        return client.execute(env={**os.environ, "IPYTHONDIR": folder}, stderr=subprocess.DEVNULL)


def with_lesson_outputs(notebook: NotebookNode) -> NotebookNode:
    ran, result = run_all(notebook), copy.deepcopy(notebook)
    for place, output in _every_output(ran):
        if output["output_type"] == "error" or output.get("name") == "stderr":
            said = output.get("text") or f"{output['ename']}: {output['evalue']}"
            unit = notebook.metadata.course.unit
            raise CourseError(f"{unit}, {place}: Run All is not clean. {said}")
    for cell, after in zip(result.cells, ran.cells, strict=True):
        if _is_lesson(cell):
            cell.outputs = [_without_kernel_state(output) for output in after.outputs]
    return result


def _every_output(ran: NotebookNode) -> Iterator[tuple[str, NotebookNode]]:
    for cell in ran.cells:
        yield from ((f"cell {cell.id}", output) for output in cell.get("outputs", []))
    for widget in ran.metadata.get("widgets", {}).get(_WIDGET_STATE, {}).get("state", {}).values():
        yield from (("an explorer", output) for output in widget["state"].get("outputs", []))


def _is_lesson(cell: NotebookNode) -> bool:
    return (
        cell.cell_type == "code"
        and not cell.metadata.get("nbgrader", {}).get("grade")
        and _PERSONAL_TAGS.isdisjoint(cell.metadata.get("tags", []))
    )


def _without_kernel_state(output: NotebookNode) -> NotebookNode:
    output.get("data", {}).pop(WIDGET, None)
    if "execution_count" in output:
        output.execution_count = None
    return output

"""The notebook that the formgrader shows. It is built afresh, so nothing a student wrote is live.

It holds no hidden test and no marking scheme, so it is safe to return to the student.
"""

import json
from collections.abc import Iterator
from html import escape
from typing import Any

from autograder.grading.results import Outcome, Result
from autograder.grading.rubric import Part, Rubric

_METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def graded_notebook(rubric: Rubric, result: Result) -> str:
    cells = [{"id": f"cell-{n}", **cell} for n, cell in enumerate(_cells(rubric, result))]
    notebook = {"cells": cells, "metadata": _METADATA, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook)


def _cells(rubric: Rubric, result: Result) -> Iterator[dict[str, Any]]:
    if result.causes or result.repairs:
        notes = "\n".join((*result.causes, *result.repairs))
        yield _markdown(f"**{result.status.capitalize()}**\n\n{_inert(notes)}")
    outcomes = {test.id: test for test in result.tests}
    for part in rubric.having("answer", "written", "task", "test"):
        if part.role == "test":
            yield _test(part, outcomes[part.id])
        elif part.role == "task":
            yield _markdown(part.released, part)
        else:
            if prompt := rubric.prompt(part):
                yield _markdown(prompt.released)
            answer = result.answers.get(part.id, "")
            yield _code(answer, part) if part.role == "answer" else _markdown(_inert(answer), part)
    if result.other_code or result.other_text:
        yield _markdown("## Other cells that the student added or changed")
    yield from (_markdown(_inert(text)) for text in result.other_text)
    yield from map(_code, result.other_code)


def _inert(text: str) -> str:
    """One line of HTML in which nothing is markup, Markdown or TeX."""
    plain = escape(text).translate({ord(mark): f"&#{ord(mark)};" for mark in "\n$\\`"})
    return f'<pre style="white-space: pre-wrap; word-break: normal">{plain}</pre>'


def _test(part: Part, outcome: Outcome) -> dict[str, Any]:
    text = f"{outcome.status.capitalize()}\n{outcome.message}".strip()
    stream = "stdout" if outcome.status == "right" else "stderr"
    outputs = [{"output_type": "stream", "name": stream, "text": text.replace("\x1b", "")}]
    return _code(f"# {outcome.name}", part) | {"outputs": outputs}


def _markdown(source: str, part: Part | None = None) -> dict[str, Any]:
    return {"cell_type": "markdown", "source": source, "metadata": _metadata(part)}


def _code(source: str, part: Part | None = None) -> dict[str, Any]:
    return _markdown(source, part) | {"cell_type": "code", "execution_count": None, "outputs": []}


def _metadata(part: Part | None) -> dict[str, Any]:
    if part is None:
        return {}
    is_answer, is_task = part.role in ("answer", "written"), part.role == "task"
    marks = {
        "grade_id": part.id,
        "schema_version": 3,
        "solution": is_answer,
        "locked": not is_answer,
        "task": is_task,
        "grade": part.points is not None and not is_task,
    }
    return {"nbgrader": marks if part.points is None else marks | {"points": part.points}}

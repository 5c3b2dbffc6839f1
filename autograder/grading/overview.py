"""The welcome page's table of progress."""

from html import escape
from pathlib import Path
from urllib.parse import quote

from IPython.display import display

from autograder.grading.progress import UnitProgress, progress
from autograder.grading.progress_text import state_label
from autograder.language import _
from autograder.learning.styles import panel

_LEFT = 'style="text-align: left"'


def show_progress(folder: Path | str = ".") -> None:
    """Grade the saved notebooks in a folder, and show each unit's state and what to open next."""
    units = progress(folder)
    upcoming = next((unit for unit in units if unit.state != "done"), None)
    if upcoming:
        advice = _("Next: {unit}")
    else:
        advice = _("Every test passes.") if units else _("There are no units in this folder.")
    rows = "".join(
        f"<tr><td {_LEFT}>{_link(unit)}</td>"
        f'<td><progress value="{unit.passed}" max="{unit.total}"></progress></td>'
        f"<td>{_count(unit)}</td><td {_LEFT}>{state_label(unit, _)}</td></tr>"
        for unit in units
    )
    headline = advice.format(unit=upcoming and _link(upcoming))
    lines = [f"{unit.title}: {_count(unit)}, {state_label(unit, _)}" for unit in units]
    bundle = {
        "text/html": panel(f"<strong>{headline}</strong>", "good") + f"<table>{rows}</table>",
        "text/plain": "\n".join([advice.format(unit=upcoming and upcoming.title), *lines]),
    }
    display(bundle, raw=True)


def _link(unit: UnitProgress) -> str:
    return f'<a href="{quote(unit.path.as_posix())}">{escape(unit.title)}</a>'


def _count(unit: UnitProgress) -> str:
    return _("{passed} of {total} tests").format(passed=unit.passed, total=unit.total)

"""`@check`: runs a test of an answer at once, and shows or records the verdict."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape

from IPython.display import display

from autograder.language import _
from autograder.learning.styles import Tone, panel
from autograder.learning.verdicts import Test, Verdict, judge
from autograder.statuses import Status, status_label

_recordings: list[tuple[str, list[Verdict]]] = []
_TONES: dict[Status, Tone] = {"right": "good", "wrong": "bad", "crashed": "bad"}


class CheckFailed(AssertionError):
    """Raised so that nbgrader gives no marks."""

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of a traceback, which would quote a hidden test.
        return [str(self)]


@contextmanager
def recording(seed: str = "") -> Iterator[list[Verdict]]:
    """For graders: inside the block, checks add their verdicts to a list and do nothing else."""
    _recordings.append((seed, []))
    try:
        yield _recordings[-1][1]
    finally:
        _recordings.pop()


class _Check:
    def __call__(self, test: Test) -> None:
        """Run the test, show the verdict, and raise unless the answer is right."""
        verdict = _run(test)
        if verdict.status != "right" and not _recordings:
            raise CheckFailed(_("No marks for this test yet."))

    def practice(self, test: Test) -> None:
        """Run the test and show the verdict, without stopping Run All."""
        # nbgrader's Validate button would take the lack of an error for a pass.
        (self if "NBGRADER_EXECUTION" in os.environ else _run)(test)


check = _Check()


def _run(test: Test) -> Verdict:
    if _recordings:
        seed, verdicts = _recordings[-1]
        verdicts.append(judge(test, seed)[0])
        return verdicts[-1]
    verdict, run = judge(test, "")
    label, name = status_label(verdict.status, _), verdict.name.replace("_", " ")
    html = f"<strong>{escape(label)}:</strong> {escape(name)}"
    if verdict.message:
        html += f'<div style="white-space: pre-wrap">{escape(verdict.message)}</div>'
    bundle = {
        "text/html": panel(html, _TONES.get(verdict.status, "neutral")),
        "text/plain": f"{label}: {name}\n{verdict.message}".strip(),
    }
    display(bundle, raw=True)
    if run and run.calls:
        run.plot()
    return verdict

"""How a test can end, in a notebook or under the grader, and what a learner reads for it."""

from collections.abc import Callable
from typing import Literal

Status = Literal["right", "wrong", "crashed", "not attempted", "not simulated"]
TestStatus = Literal[Status, "stopped", "not run"]


def status_label(status: TestStatus, _: Callable[[str], str]) -> str:
    return {
        "right": _("Passed"),
        "wrong": _("Wrong"),
        "crashed": _("Crashed"),
        "not attempted": _("Not attempted"),
        "not simulated": _("Cannot be simulated"),
        "stopped": _("Stopped"),
        "not run": _("Not run"),
    }[status]

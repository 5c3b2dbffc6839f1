"""Takes a plan through a process step by step, and starts a new one when a step ends it."""

import re
import time
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, get_args

from autograder.grading.files import Files
from autograder.grading.limits import MAX_OUTPUT_CHARACTERS, Limits
from autograder.grading.notes import Note, note, printable
from autograder.grading.plan import RunCell, Step
from autograder.grading.processes import Ended, Process
from autograder.grading.results import Outcome
from autograder.grading.rubric import Part, Rubric
from autograder.grading.sources import analyse
from autograder.statuses import TestStatus

_MAX_CELLS_LOST = 20
# Errors that the same code may well not raise on the student's own machine.
_UNAVAILABLE = re.compile(r"(ModuleNotFoundError|(PermissionError|FileNotFoundError): \[Errno).*")


def not_run(test: Part) -> Outcome:
    points = test.points or 0
    return Outcome(test.id, test.exercise, test.behaviour, test.is_hidden, points, None, "not run")


class Runner:
    def __init__(
        self, rubric: Rubric, files: Files, seed: str, confined: bool, limits: Limits
    ) -> None:
        self.causes: list[Note] = []
        self.repairs: list[Note] = []
        self._rubric, self._files, self._confined, self._limits = rubric, files, confined, limits
        self._start = {
            "given": [analyse(part.released).python for part in rubric.having("setup", "given")],
            "answers": sorted(name for part in rubric.having("answer") for name in part.names),
            "language": rubric.language,
            "seed": seed,
        }
        self._process: Process | None = None
        self._has_tested = False  # in the present process
        self._cells_run: list[RunCell] = []
        self._cells_lost = 0
        self._troubles: list[tuple[RunCell, Note]] = []
        self._lacked_something = False

    def run(self, steps: Iterable[Step]) -> dict[str, Outcome]:
        """The outcome of each test that was reached, by id."""
        outcomes = {}
        deadline = time.monotonic() + self._limits.total_seconds
        try:
            for step in steps:
                if self._cells_lost > _MAX_CELLS_LOST or time.monotonic() > deadline:
                    raise _GaveUp
                if isinstance(step, RunCell):
                    self._run_cell(step)
                else:
                    outcomes[step.id] = self._run_test(step)
        except _GaveUp:
            self.causes.append(note("gave up"))
        finally:
            self._close()
        return outcomes

    def _run_cell(self, cell: RunCell) -> None:
        try:
            reply = self._ask(_request(cell))
        except Ended as end:
            self._cells_lost += 1
            self.repairs.append(note("cell lost", cell=cell.label, reason=end.why))
            self._troubles.append((cell, self.repairs[-1]))
            return
        self._cells_run.append(cell)
        if reply.get("flooded"):
            self.repairs.append(note("cell cut", cell=cell.label, count=MAX_OUTPUT_CHARACTERS))
        if error := reply.get("error"):
            self._troubles.append((cell, note("cell failed", cell=cell.label, error=error)))
        self._lacked_something |= bool(reply.get("lacked"))

    def _run_test(self, test: Part) -> Outcome:
        language = self._rubric.language
        try:
            reply = self._ask({"test": analyse(test.test).python})
        except Ended as end:
            reply = {"status": "stopped", "message": end.why.text(language)}
            if end.why.kind == "idle":  # a wait that virtual time does not see
                reply["status"] = "not simulated"
            else:
                self.repairs.append(note("test stopped", cell=test.exercise, reason=end.why))
        self._has_tested = self._process is not None
        if reply.get("tampered"):
            self.repairs.append(note("test stopped", cell=test.exercise, reason=note("tampered")))
            reply = {"status": "stopped", "message": note("tampered").text(language)}

        status: TestStatus = reply.get("status", "stopped")
        outcome = replace(not_run(test), status=status if status in _STATUSES else "stopped")
        if status == "right":
            return replace(outcome, points=outcome.max_points)
        message, hint = (printable(str(reply.get(key, ""))) for key in ("message", "hint"))
        undefined = "NameError" in message
        lines = [
            why.text(language)
            for cell, why in self._troubles
            if test.exercise in cell.exercises or (undefined and not cell.exercises)
        ]
        outcome = replace(
            outcome,
            message="\n".join([*lines[-3:], message]),
            hint=self._rubric.english.get(hint, hint),
        )
        if status == "not simulated":
            self.causes.append(note("not simulated", cell=test.exercise))
        elif (lack := _UNAVAILABLE.search(message)) or (undefined and self._lacked_something):
            error = lack[0] if lack else "NameError"
            self.causes.append(note("unavailable", cell=test.exercise, error=error))
        else:
            return replace(outcome, points=0.0)
        return outcome

    def _ask(self, request: dict[str, Any]) -> dict[str, Any]:
        """A step is blamed for ending a process only if nothing else can have done it."""
        try:
            return self._ready().ask(request)
        except Ended as end:
            # An earlier test may have left something behind, or the kill came from outside.
            deserves_another_try = self._has_tested or end.why.kind == "died"
            self._close()
            if not deserves_another_try:
                raise
        try:
            return self._ready().ask(request)
        except Ended:
            self._close()
            raise

    def _ready(self) -> Process:
        """A process that has run every cell so far, except those that ended one."""
        if self._process is None:
            self._process = Process(self._start, self._files, self._confined, self._limits)
            try:
                for cell in self._cells_run:
                    self._process.ask(_request(cell))
            except Ended:  # it ran before, so the step that comes next is not to blame
                raise _GaveUp from None
        return self._process

    def _close(self) -> None:
        if self._process is not None:
            self._process.close()
        self._process, self._has_tested = None, False


class _GaveUp(Exception):
    pass


_STATUSES = get_args(TestStatus)


def _request(cell: RunCell) -> dict[str, Any]:
    return {"cell": cell.python, "label": cell.label, "restores": sorted(cell.restores)}

"""Runs one check and decides: right, wrong, crashed, not attempted or not simulated."""

import inspect
import random
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import CodeType

from autograder.lab.run import Run, describe_error
from autograder.lab.simulation import captured_output, observing
from autograder.language import _
from autograder.learning.expect import Unmet
from autograder.statuses import Status

Test = Callable[..., object]
# Slips in the code, as against failures that it was meant to handle or pass on.
_SLIPS = (NameError, AttributeError, TypeError, ImportError, LookupError, RecursionError)
_FRAMES_SHOWN = 3


@dataclass(frozen=True)
class Verdict:
    status: Status
    name: str
    message: str = ""
    hint: str = ""


def judge(test: Test, seed: str) -> tuple[Verdict, Run | None]:
    """The verdict, and the run that shows what went wrong, if there is one."""
    name, failure = test.__name__, None
    arguments = [random.Random(f"{seed}/{name}")] if inspect.signature(test).parameters else []
    with observing() as runs, captured_output():
        try:
            test(*arguments)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            failure = error

    errors = [failure, *(error for run in runs for error in _errors_in(run))]
    if any(_is_from_a_stub(error) for error in errors):
        advice = _("Write your answer in the exercise cell, run that cell, then run this one.")
        return Verdict("not attempted", name, advice), None
    if unjudged := next((run for run in runs if not run.simulated), None):
        return Verdict("not simulated", name, unjudged.stopped or ""), None
    if failure is None:
        return Verdict("right", name), None

    run = getattr(failure, "run", None) or (runs[-1] if runs else None)
    lines = _scenario(test, run)
    if isinstance(failure, Unmet):
        lines.append(_("Expected: {expected}").format(expected=failure.expected))
    slip = _slip(failure, run, test.__code__)
    if slip is None:
        hint = getattr(failure, "hint", "")
        lines += [_("Likely cause: {hint}").format(hint=hint)] if hint else []
        return Verdict("wrong", name, "\n".join(lines), hint), run
    lines += _learners_frames(slip, test.__code__)
    lines += [] if run and slip is run.error else [describe_error(slip)]
    if isinstance(slip, NameError):
        lines.append(_("Check the spelling, and that you have run the cell that defines it."))
    return Verdict("crashed", name, "\n".join(lines)), run


def _errors_in(run: Run) -> Iterator[BaseException | None]:
    yield run.error
    if isinstance(run.result, list):  # the callers of `concurrently`
        yield from (getattr(item, "error", None) for item in run.result)


def _is_from_a_stub(error: object) -> bool:
    if not isinstance(error, NotImplementedError):
        return False
    frames = list(traceback.walk_tb(error.__traceback__))
    return bool(frames) and frames[-1][0].f_globals.get("__name__") == "__main__"


def _slip(failure: BaseException, run: Run | None, test: CodeType) -> BaseException | None:
    """The exception that made the answer crash, or None if it ran and was wrong."""
    for error in _errors_in(run) if run else ():
        if isinstance(error, _SLIPS) and not _was_planted(error, test):
            return error
    return None if isinstance(failure, Unmet) else failure


def _was_planted(error: BaseException, test: CodeType) -> bool:
    """Whether the test raised this itself, to see what the answer does with a bug."""
    last = traceback.extract_tb(error.__traceback__)[-1]
    return last.filename == test.co_filename and not isinstance(error, NameError)


def _scenario(test: Test, run: Run | None) -> list[str]:
    story = " ".join((test.__doc__ or "").split())
    lines = [_("Scenario: {story}").format(story=story)] if story else []
    if run:
        lines += [f"  {name}: {script}" for name, script in run.scripts.items()]
        lines.append(_("What happened: {summary}").format(summary=str(run).replace("\n", "\n  ")))
    return lines


def _learners_frames(error: BaseException, test: CodeType) -> list[str]:
    """The last few lines of the learner's own code: never a library's, and never the test's."""
    own = [
        (frame, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__") == "__main__"
        and frame.f_code.co_filename != test.co_filename
    ]
    return [
        _("In {function}, line {number}: {code}").format(
            function=frame.name, number=frame.lineno, code=frame.line
        )
        for frame in traceback.StackSummary.extract(iter(own[-_FRAMES_SHOWN:]))
    ]

"""What a check can demand. `what` names the thing measured; `hint` is the likely misconception."""

from collections.abc import Sequence
from typing import Any

from autograder.lab.run import Run, describe_value
from autograder.language import _

Errors = type[BaseException] | tuple[type[BaseException], ...]


class Unmet(Exception):
    """An expectation that the answer did not meet."""

    def __init__(self, expected: str, hint: str, run: Run | None = None) -> None:
        super().__init__(expected)
        self.expected, self.hint, self.run = expected, hint, run


def succeeds(run: Run, *, hint: str) -> None:
    """The code returned, whatever the value."""
    if run.error is not None or run.stopped:
        raise Unmet(_("It should return a result."), hint, run)


def returns(run: Run, value: Any, *, hint: str) -> None:
    if run.error is not None or run.stopped or run.result != value:
        raise Unmet(_("It should return {value}.").format(value=describe_value(value)), hint, run)


def raises(run: Run, kinds: Errors, *, hint: str) -> None:
    if not isinstance(run.error, kinds):
        names = " / ".join(k.__name__ for k in (kinds if isinstance(kinds, tuple) else (kinds,)))
        raise Unmet(_("It should raise {error}.").format(error=names), hint, run)


def requests(run: Run, count: int, *, to: str | None = None, hint: str) -> None:
    """The number of requests, in all or to one service or model."""
    made = len(run.to(to) if to else run.calls)
    if made != count:
        what = _("Requests to {name}").format(name=to) if to else _("Requests")
        raise Unmet(_difference(what, str(count), str(made)), hint, run)


def equal(actual: Any, expected: Any, *, what: str, hint: str) -> None:
    if actual != expected:
        raise Unmet(_difference(what, describe_value(expected), describe_value(actual)), hint)


def close(
    actual: Any, expected: float | Sequence[float], *, within: float = 0.05, what: str, hint: str
) -> None:
    """A number, or each of a list of numbers, is near the one expected."""
    got, wanted = (actual, expected) if isinstance(expected, Sequence) else ([actual], [expected])
    if not (
        isinstance(got, Sequence)
        and len(got) == len(wanted)
        and all(_is_between(a, b - within, b + within) for a, b in zip(got, wanted, strict=True))
    ):
        raise Unmet(_difference(what, _rounded(expected), _rounded(actual)), hint)


def between(actual: Any, low: float, high: float, *, what: str, hint: str) -> None:
    if not _is_between(actual, low, high):
        wanted = _("{low} to {high}").format(low=_rounded(low), high=_rounded(high))
        raise Unmet(_difference(what, wanted, _rounded(actual)), hint)


def that(holds: object, *, what: str, hint: str) -> None:
    """For anything else. Here `what` is a whole sentence that says what should be so."""
    if not holds:
        raise Unmet(what, hint)


def _is_between(value: Any, low: float, high: float) -> bool:
    return isinstance(value, int | float) and low <= value <= high


def _rounded(value: Any) -> str:
    if isinstance(value, list | tuple):
        return describe_value([round(n, 3) if isinstance(n, float) else n for n in value])
    return f"{round(value, 3):g}" if isinstance(value, float) else describe_value(value)


def _difference(what: str, expected: str, actual: str) -> str:
    return _("{what}: expected {expected}, got {actual}.").format(
        what=what, expected=expected, actual=actual
    )

"""What a simulation leaves behind. As a cell's last value, it shows its timeline."""

import textwrap
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from autograder.lab.calls import Call, Email
from autograder.language import _


def describe_error(error: BaseException) -> str:
    message = textwrap.shorten(str(error), 110, placeholder=" ...")
    return f"{type(error).__name__}: {message}" if message else type(error).__name__


def describe_value(value: Any) -> str:
    """A short form with nothing in it, such as a message id, that changes from run to run."""
    if isinstance(value, list) and any(hasattr(item, "content") for item in value):
        text = f"[{', '.join(map(describe_value, value))}]"
    elif isinstance(value, list) and value and type(value[0]).__name__ == "Caller":
        failed = sum(caller.error is not None for caller in value)
        text = _("{ok} successes and {failed} failures").format(
            ok=len(value) - failed, failed=failed
        )
    elif isinstance(content := getattr(value, "content", getattr(value, "response", None)), str):
        text = f"{type(value).__name__}({content!r})"
    else:
        text = repr(value)
    return text if len(text) <= 200 else f"{text[:196]} ..."


@dataclass(repr=False)
class Run:
    scripts: dict[str, str]
    result: Any = None
    error: BaseException | None = None
    stopped: str | None = None  # why the lab ended the run, if the code did not end by itself
    simulated: bool = True  # False if the reason is the lab's limit and not the code's fault
    elapsed: float = 0.0  # until the code returned or raised; work it left running can end later
    calls: list[Call] = field(default_factory=list)
    emails: list[Email] = field(default_factory=list)
    output: str = ""

    def to(self, name: str) -> list[Call]:
        """The requests to one service or model."""
        return [call for call in self.calls if name in (call.target, call.model)]

    def waits(self, name: str | None = None) -> list[float]:
        """Seconds from the end of each request to the start of the next."""
        calls = self.to(name) if name else self.calls
        return [round(after.start - before.end, 3) for before, after in pairwise(calls)]

    @property
    def cost(self) -> int:
        return sum(call.cost for call in self.calls)

    @property
    def ending(self) -> str:
        if self.stopped:
            return _("Stopped by the lab. {reason}").format(reason=self.stopped)
        if self.error is not None:
            return _("Raised {error}").format(error=describe_error(self.error))
        return _("Returned {value}").format(value=describe_value(self.result))

    def __repr__(self) -> str:
        totals = _("Requests: {count}. Time: {seconds:.1f} s.").format(
            count=len(self.calls), seconds=self.elapsed
        )
        if self.to("email"):
            totals += " " + _("Emails delivered: {count}.").format(count=len(self.emails))
        return f"{self.ending}\n{totals}"

    def plot(self) -> None:
        """Show the timeline of requests, waits and outcomes."""
        from autograder.lab.timeline import draw, show_figure

        show_figure(draw(self), _("Timeline. {summary}").format(summary=self))

    def _ipython_display_(self) -> None:
        print(self)
        if self.calls:
            self.plot()

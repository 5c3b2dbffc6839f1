"""Gives a standard-library function a second behaviour, used only inside a simulation."""

import functools
import sys
from collections.abc import Callable
from typing import Any

from autograder.lab.virtual.scheduler import current


def divert(owner: Any, name: str, simulated: Callable[..., Any]) -> None:
    """Inside a simulation, `owner.name(...)` calls `simulated(scheduler, ...)` instead."""
    real = getattr(owner, name)

    @functools.wraps(real)
    def either(*args: Any, **kwargs: Any) -> Any:
        if scheduler := current():
            return simulated(scheduler, *args, **kwargs)
        return real(*args, **kwargs)

    setattr(owner, name, either)


def called_from_notebook() -> bool:
    """Whether the caller of the function that asks is a learner's own code."""
    caller = sys._getframe(1).f_back
    return caller is not None and caller.f_globals.get("__name__") == "__main__"

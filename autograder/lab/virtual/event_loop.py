"""An asyncio loop that waits on the scheduler. It has no sockets, so it is the same on every OS."""

import asyncio
from typing import Any

from autograder.lab.virtual.patching import divert
from autograder.lab.virtual.scheduler import Scheduler, Stopped, current

# Collecting a half-run task would resume the learner's code outside its simulation.
_abandoned: list[set[asyncio.Task[Any]]] = []


class VirtualLoop(asyncio.BaseEventLoop):
    def __init__(self, scheduler: Scheduler) -> None:
        super().__init__()
        self._scheduler = scheduler
        self._selector = self
        self._clock_resolution = 2.0**-21  # the real one is 16 ms on Windows

    def select(self, timeout: float | None) -> list[Any]:
        try:
            self._scheduler.wait(timeout, self._has_work if timeout != 0 else None)
        except Stopped:
            _abandoned.append(asyncio.all_tasks(self))
            self.set_exception_handler(lambda loop, context: None)
            raise
        return []

    def default_exception_handler(self, context: dict[str, Any]) -> None:
        # A failed task is reported when it is collected, which may be in some later cell.
        if current() is self._scheduler:
            super().default_exception_handler(context)

    def _has_work(self) -> bool:
        return bool(self._ready)  # type: ignore[attr-defined]

    def _process_events(self, events: list[Any]) -> None:
        """There is no I/O to process."""

    def _write_to_self(self) -> None:
        """No wake-up is needed: the scheduler looks at the ready queue."""


def install() -> None:
    divert(asyncio, "new_event_loop", VirtualLoop)
    divert(asyncio.events, "new_event_loop", VirtualLoop)

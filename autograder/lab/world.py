"""The services' side of one simulation: their scripts, the call log and the outbox."""

import contextvars
from collections.abc import Callable, Mapping
from typing import Any
from weakref import WeakKeyDictionary

from autograder.lab.calls import Call, Email
from autograder.lab.scripts import HEALTHY, Rule
from autograder.lab.steps import Step, answer
from autograder.lab.virtual.scheduler import Scheduler, current
from autograder.language import _

# Which of several concurrent callers is making a request.
client_number: contextvars.ContextVar[int | None] = contextvars.ContextVar("client", default=None)


class World:
    def __init__(
        self, rules: Mapping[str, Rule], clock: Callable[[], float], max_requests: float
    ) -> None:
        self.calls: list[Call] = []
        self.emails: list[Email] = []
        self._players = {name: rule.start() for name, rule in rules.items()}
        self._clock = clock
        self._max_requests = max_requests

    @property
    def now(self) -> float:
        return round(self._clock(), 3)

    def receive(self, target: str, **details: Any) -> tuple[Call, Step]:
        """Log a request, and decide what happens to it."""
        if scheduler := current():
            scheduler.raise_if_stopped()
            if len(self.calls) >= self._max_requests:
                reason = _("The code made {count} requests and showed no sign of stopping.")
                scheduler.stop(reason.format(count=len(self.calls)))
        call = Call(target, self.now, client=client_number.get(), **details)
        self.calls.append(call)
        return call, self._players[target](call) if target in self._players else HEALTHY

    def finish(self, call: Call, outcome: str) -> None:
        if call.outcome == "waiting":
            call.end, call.outcome = self.now, outcome


class _HealthyWorld(World):
    """Outside a simulation, time is real, so every service answers at once."""

    def receive(self, target: str, **details: Any) -> tuple[Call, Step]:
        return Call(target, 0.0, **details), answer(after=0)


worlds: WeakKeyDictionary[Scheduler, World] = WeakKeyDictionary()


def current_world() -> World:
    scheduler = current()
    return worlds[scheduler] if scheduler else _HealthyWorld({}, lambda: 0.0, 0)

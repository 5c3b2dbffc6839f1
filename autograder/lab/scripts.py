"""Scripts: which step each request gets.

A script is a status (`503`), a reply (`"Paris"`), a step, a rule, a function from a `Call` to a
step, or a list. A list gives one item to each request and then answers normally; a rule or
function in a list takes over from there on.
"""

import math
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Union

from autograder.lab.calls import Call
from autograder.lab.steps import Step, answer, error

Player = Callable[[Call], Step]


@dataclass(frozen=True)
class Rule:
    """A script with state. Each simulation starts its own, so a rule can be used again."""

    description: str
    start: Callable[[], Player]


Script = Union[int, str, Step, Rule, Callable[[Call], int | str | Step], Sequence["Script"]]  # noqa: UP007
HEALTHY = answer()


def as_rule(script: Script) -> Rule:
    if isinstance(script, Rule):
        return script
    if isinstance(script, int | str | Step):
        step = _as_step(script)
        return Rule(f"always {step.description}", lambda: lambda call: step)
    if callable(script):
        said = (script.__doc__ or "varies by request").splitlines()[0]
        return Rule(said, lambda: lambda call: _as_step(script(call)))
    if isinstance(script, list | tuple):
        return _in_order(script)
    raise TypeError(f'{script!r} is not a fault script. Try a list such as [503, 503, "Paris"].')


def _as_step(item: int | str | Step) -> Step:
    if isinstance(item, Step):
        return item
    return answer(item) if isinstance(item, str) else error(item)


def _in_order(items: Sequence[Script]) -> Rule:
    steps = [_as_step(item) for item in items if isinstance(item, int | str | Step)]
    others = [item for item in items if not isinstance(item, int | str | Step)]
    if others and (len(others) > 1 or others[0] is not items[-1]):
        raise ValueError("In a fault script, only the last item can be a rule, function or list.")
    rest = as_rule(others[0] if others else HEALTHY)
    said = [step.description for step in steps]
    if others or not steps or steps[-1].status != 200:
        said.append(rest.description if others else HEALTHY.description)

    def start() -> Player:
        remaining, afterwards = deque(steps), rest.start()
        return lambda call: remaining.popleft() if remaining else afterwards(call)

    return Rule(", ".join(said), start)


def always(step: int | str | Step) -> Rule:
    """The same step for every request."""
    return as_rule(step)


def _first_match(
    routes: Sequence[tuple[str, Callable[[Call], bool], Script]], otherwise: Script
) -> Rule:
    rules = [(said, matches, as_rule(script)) for said, matches, script in routes]
    rest = as_rule(otherwise)

    def start() -> Player:
        players, fallback = [(matches, rule.start()) for _, matches, rule in rules], rest.start()
        return lambda call: next((play for matches, play in players if matches(call)), fallback)(
            call
        )

    parts = [f"{said}: {rule.description}" for said, _, rule in rules]
    return Rule("; ".join([*parts, f"otherwise {rest.description}"]), start)


def by_model(scripts: Mapping[str, Script], otherwise: Script = HEALTHY) -> Rule:
    """A script of its own for each model."""

    def is_for(model: str) -> Callable[[Call], bool]:
        return lambda call: call.model == model

    return _first_match([(key, is_for(key), script) for key, script in scripts.items()], otherwise)


def by_prompt(scripts: Mapping[str, Script], otherwise: Script = HEALTHY) -> Rule:
    """A script of its own for the requests whose prompt contains each key."""

    def mentions(text: str) -> Callable[[Call], bool]:
        return lambda call: text in call.prompt

    routes = [(repr(key), mentions(key), script) for key, script in scripts.items()]
    return _first_match(routes, otherwise)


def outage(start: float, end: float, during: Script = 503, otherwise: Script = HEALTHY) -> Rule:
    """One script for requests that arrive from `start` until `end` seconds, another outside."""
    said = f"from {start:g} s to {end:g} s"
    return _first_match([(said, lambda call: start <= call.start < end, during)], otherwise)


def capacity(slots: int, full: Script = 503, otherwise: Script = HEALTHY) -> Rule:
    """Work on `slots` requests at once. A slot stays taken even if its caller gives up."""
    refusal, service = as_rule(full), as_rule(otherwise)

    def start() -> Player:
        refuse, serve = refusal.start(), service.start()
        busy_until: list[float] = []

        def play(call: Call) -> Step:
            busy_until[:] = [moment for moment in busy_until if moment > call.start]
            if len(busy_until) >= slots:
                return refuse(call)
            step = serve(call)
            busy_until.append(round(call.start + step.after, 3))
            return step

        return play

    return Rule(f"{slots} at a time; when full, {refusal.description}", start)


def rate_limit(requests: int, *, per: float, otherwise: Script = HEALTHY) -> Rule:
    """Accept `requests` in any `per` seconds. The rest get a 429 with a true Retry-After."""
    service = as_rule(otherwise)

    def start() -> Player:
        serve = service.start()
        free_at: deque[float] = deque(maxlen=requests)

        def play(call: Call) -> Step:
            if len(free_at) == requests and free_at[0] > call.start:
                return error(429, retry_after=math.ceil(round(free_at[0] - call.start, 3)))
            free_at.append(round(call.start + per, 3))
            return serve(call)

        return play

    return Rule(f"at most {requests} requests in {per:g} s", start)

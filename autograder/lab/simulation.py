"""`simulate`: run a function against scripted services, in virtual time."""

import asyncio
import inspect
import io
import random
import sys
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest import mock

from autograder.lab.run import Run
from autograder.lab.scripts import Script, as_rule
from autograder.lab.virtual import clocks
from autograder.lab.virtual.scheduler import WATCH, Scheduler, Stopped, current
from autograder.lab.virtual.unsupported import refuse
from autograder.lab.world import World, worlds

PATIENCE = 10.0  # real seconds that code may run without a request or a wait
MAX_TIME_LIMIT = 30 * 86_400  # the clocks only go forward, and must stay exact in a float
MAX_OUTPUT = 20_000  # characters kept of what the code prints

Record = Callable[[Any, BaseException | None], None]
_observers: list[list[Run]] = []


def simulate(
    work: Callable[..., Any],
    /,
    *args: Any,
    openai: Script | None = None,
    anthropic: Script | None = None,
    email: Script | None = None,
    services: Mapping[str, Script] | None = None,
    seed: int = 0,
    max_requests: int = 100,
    time_limit: float = 86_400,
) -> Run:
    """Call `work(*args)`, sync or async, and return what happened. No wait takes real time.

    Each service follows its fault script, such as `openai=[503, 503, "Paris"]`, and is healthy
    if it has none. An exception is not raised but kept in `run.error`. The lab stops code that
    goes past `max_requests`, or past `time_limit` simulated seconds.
    """
    if outer := current():
        refuse("simulate() inside simulate()", outer)
    if not callable(work):
        raise TypeError("Pass the function and its arguments: simulate(model.invoke, 'Hello').")
    if not 0 < time_limit <= MAX_TIME_LIMIT:
        raise ValueError(f"time_limit must be above 0 and at most {MAX_TIME_LIMIT} s (30 days).")
    scripts = {"openai": openai, "anthropic": anthropic, "email": email, **(services or {})}
    rules = {name: as_rule(script) for name, script in scripts.items() if script is not None}
    scheduler = Scheduler(time_limit)
    run = Run({name: rule.description for name, rule in rules.items()})
    world = worlds[scheduler] = World(rules, lambda: scheduler.now, max_requests)
    ended = False

    def record(result: Any, error: BaseException | None) -> None:
        nonlocal ended
        if scheduler.stop_reason is None:
            run.result, run.error, run.elapsed, ended = result, error, world.now, True
            scheduler.time_limit = scheduler.now + WATCH  # for work that it left running

    clocks.begin_simulation()
    try:
        with _seeded(seed), captured_output() as output:
            scheduler.run(lambda: call_to_the_end(lambda: work(*args), record), PATIENCE)
    finally:
        clocks.end_simulation(scheduler.now)
        worlds[scheduler] = World({}, float, 0)  # a thread that outlived the run cannot add to it

    if not (ended and scheduler.simulated):
        run.stopped, run.simulated = scheduler.stop_reason, scheduler.simulated
        run.elapsed = world.now
    for call in world.calls:
        world.finish(call, "waiting")
    run.calls, run.emails, run.output = world.calls, world.emails, output.getvalue()
    if _observers:
        _observers[-1].append(run)
    else:
        print(run.output, end="")
    return run


def call_to_the_end(work: Callable[[], Any], record: Record) -> None:
    """Call `work`, await its result if need be, and record how it ended at that moment."""

    async def finish(pending: Awaitable[Any]) -> None:
        try:
            record(await pending, None)
        except BaseException as error:
            record(None, error)
        # A server's loop would go on running the tasks that the call left behind.
        if left_running := asyncio.all_tasks() - {asyncio.current_task()}:
            await asyncio.wait(left_running, timeout=WATCH / 2)

    try:
        result = work()
    except Stopped:
        raise
    except BaseException as error:
        return record(None, error)
    if inspect.isawaitable(result):
        asyncio.run(finish(result))
    else:
        record(result, None)


@contextmanager
def observing() -> Iterator[list[Run]]:
    """Collect the runs made inside the block, and keep what they print off the screen."""
    _observers.append([])
    try:
        yield _observers[-1]
    finally:
        _observers.pop()


@contextmanager
def captured_output() -> Iterator[io.StringIO]:
    """Catch stdout and stderr on the stream objects themselves, which log handlers also hold.

    A kernel's own `flush` waits for another thread, which a simulation must never do.
    """
    kept = io.StringIO()

    def write(text: str) -> int:
        kept.write(text[: max(0, MAX_OUTPUT - kept.tell())])
        return len(text)

    with ExitStack() as stack:
        for stream in (sys.stdout, sys.stderr):
            stack.enter_context(mock.patch.multiple(stream, write=write, flush=lambda: None))
        yield kept


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    state = random.getstate()
    random.seed(seed)
    try:
        yield
    finally:
        random.setstate(state)

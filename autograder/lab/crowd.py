"""Many callers at once, inside a simulation."""

import threading
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from autograder.lab.simulation import call_to_the_end
from autograder.lab.world import client_number, current_world


@dataclass
class Caller:
    """What one caller asked for and got. Times are seconds since the simulation began."""

    input: Any
    start: float = 0.0
    end: float = 0.0
    result: Any = None
    error: BaseException | None = None

    @property
    def latency(self) -> float:
        return round(self.end - self.start, 3)


def concurrently(
    work: Callable[[Any], Any], inputs: Iterable[Any], arrivals: Sequence[float] | None = None
) -> list[Caller]:
    """Call `work(input)` in a thread for each input: all at once, or at its arrival time."""
    world, callers = current_world(), [Caller(value) for value in inputs]

    def serve(number: int, caller: Caller) -> None:
        def record(result: Any, error: BaseException | None) -> None:
            caller.result, caller.error, caller.end = result, error, world.now

        client_number.set(number)
        caller.start = world.now
        call_to_the_end(lambda: work(caller.input), record)

    began, threads = time.monotonic(), []
    times = [0.0] * len(callers) if arrivals is None else arrivals
    for arrival, number in sorted(zip(times, range(len(callers)), strict=True)):
        time.sleep(max(0.0, began + arrival - time.monotonic()))
        threads.append(threading.Thread(target=serve, args=(number, callers[number])))
        threads[-1].start()
    for thread in threads:
        thread.join()
    return callers

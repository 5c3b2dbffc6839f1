import asyncio
import random
import subprocess
import sys

import pytest
from workflows import Workflow, step
from workflows.events import StartEvent, StopEvent
from workflows.retry_policy import (
    retry_policy,
    stop_after_attempt,
    wait_exponential_jitter,
    wait_full_jitter,
    wait_random,
)

from autograder.lab import acall_service, simulate

# A process of its own, in which the simulated code is the first to import the library.
LATE_IMPORT = """
import sys
from autograder.lab import acall_service, simulate

async def work():
    from workflows import Workflow, step
    from workflows.events import StartEvent, StopEvent
    from workflows.retry_policy import retry_policy, wait_random

    class Flow(Workflow):
        @step(retry_policy=retry_policy(wait=wait_random(1, 9)))
        async def search(self, ev: StartEvent) -> StopEvent:
            return StopEvent(result=await acall_service("search"))

    return await Flow().run()

assert "workflows" not in sys.modules
first, second = (simulate(work, services={"search": 503}).waits("search") for _ in range(2))
assert len(first) == 2 and first == second, (first, second)
"""


def searching(wait):
    class Flow(Workflow):
        @step(retry_policy=retry_policy(wait=wait, stop=stop_after_attempt(4)))
        async def search(self, ev: StartEvent) -> StopEvent:
            return StopEvent(result=await acall_service("search"))

    async def work():
        return await Flow().run()

    return work


def own_wait(attempts, *, seed=None):
    return random.Random(seed).uniform(1, 9)


@pytest.mark.parametrize(
    "wait", [wait_full_jitter(), wait_exponential_jitter(), wait_random(1, 9), own_wait]
)
def test_the_simulations_seed_decides_the_waits(wait):
    runs = [simulate(searching(wait), services={"search": 503}, seed=seed) for seed in (0, 0, 1)]
    first, again, other = (run.waits("search") for run in runs)
    assert len(set(first)) == 3 and first == again != other


def test_runs_that_fail_together_spread_out_the_same_way_each_time():
    async def crowd():
        await asyncio.gather(*(searching(wait_random(1, 9))() for _ in range(5)))

    runs = [simulate(crowd, services={"search": [503] * 5}) for _ in range(2)]
    first, again = ([call.start for call in run.calls[5:]] for run in runs)
    assert len(set(first)) == 5 and first == again


def test_the_library_may_be_imported_inside_the_simulation():
    subprocess.run([sys.executable, "-c", LATE_IMPORT], check=True)

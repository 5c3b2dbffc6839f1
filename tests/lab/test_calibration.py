"""The lab's virtual time and the waits that 04-backoff teaches reproduce AWS's backoff results.

The model is that of aws-samples/aws-arch-backoff-simulator, the simulator behind the AWS
Architecture Blog's post on backoff and jitter. 100 clients each update one row: read its version,
then write, which succeeds only if the version is unchanged. Each of the four messages takes
|N(10, 2)| ms. The figure is the number of writes, as a mean of 100 runs of that simulator.
"""

import random
import time
from functools import cache
from statistics import mean

import pytest
import tenacity
from langchain_core.exceptions import ModelAPIError
from langchain_core.runnables import RunnableLambda

from autograder.lab import concurrently, simulate
from tests.units.exercises import read_master

CLIENTS, BASE, CAP = 100, 0.005, 2.0
# AWS doubles its base before the first retry, and the unit's first wait is the base itself.
FIRST_WAIT = 2 * BASE
RUNS = 2  # one run's standard deviation is 1% to 3% of the mean
AWS_WRITES = {
    "no wait": 2424,
    "no jitter": 1851,
    "equal jitter": 813,
    "full jitter": 795,
    "decorrelated": 999,
}


@cache
def taught():
    """The names that the unit's own cells define, so that no formula is written again here."""
    names = {}
    for cell in read_master("04-backoff").cells:
        if cell.id in ("setup", "strategies", "capped-wait", "full-jitter", "decorrelated"):
            exec(cell.source, names)
    return names


def waiting(wait):
    return tenacity.retry(retry=tenacity.retry_if_exception_type(ModelAPIError), wait=wait)


def from_the_lesson(strategy):
    return waiting(taught()["strategies"](FIRST_WAIT, CAP)[strategy])


def from_an_exercise(function):
    return waiting(lambda state: taught()[function](state.attempt_number, FIRST_WAIT, CAP))


def decorrelated(update):
    return taught()["with_backoff"](RunnableLambda(update), 1000, BASE, CAP).invoke


def count_writes(retrying, seed):
    version = writes = 0

    def travel():
        time.sleep(abs(random.gauss(0.010, 0.002)))

    def update(_client):
        nonlocal version, writes
        travel()
        seen = version
        travel()
        travel()
        writes += 1
        accepted = seen == version
        version += accepted
        travel()
        if not accepted:
            raise ModelAPIError("another client wrote first")

    run = simulate(concurrently, retrying(update), range(CLIENTS), seed=seed)
    assert version == CLIENTS, run
    return writes


@pytest.mark.parametrize(
    ("strategy", "retrying"),
    [
        *(
            pytest.param(name, from_the_lesson(name), id=name)
            for name in ("no wait", "no jitter", "equal jitter", "full jitter")
        ),
        pytest.param("no jitter", from_an_exercise("backoff"), id="exercise 1"),
        pytest.param("full jitter", from_an_exercise("full_jitter"), id="exercise 2"),
        pytest.param("decorrelated", decorrelated, id="exercise 3"),
    ],
)
def test_the_mean_number_of_writes_is_within_a_tenth_of_aws(strategy, retrying):
    writes = mean(count_writes(retrying, seed) for seed in range(RUNS))
    print(f"{strategy}: {writes:.0f} writes, against {AWS_WRITES[strategy]}")
    assert writes == pytest.approx(AWS_WRITES[strategy], rel=0.10)

"""What 04-backoff says the libraries do, and the numbers in its prose."""

from functools import cache

import pytest
import tenacity
from langchain_core.exceptions import ModelAPIError
from langchain_openai import ChatOpenAI

from autograder.lab import call_service, concurrently, faults, simulate
from tests.units.exercises import read_master

model = ChatOpenAI(model="gpt-4o-mini", max_retries=0)


@cache
def lesson():
    cells = {cell.id: cell.source for cell in read_master("04-backoff").cells}
    names = {}
    for cell in ("setup", "stampede", "strategies"):
        exec(cells[cell], names)
    exec(cells["crowd-with-full-jitter"].split("\n\n\n")[0], names)  # the definition, not the run
    return names


def answers(run):
    return sum(caller.error is None for caller in run.result)


def crowd_with_retry(**waiting):
    return lesson()["stampede"](lesson()["five_attempts"](**waiting).invoke)


def waits(attempts, seed=0, **params):
    retried = model.with_retry(stop_after_attempt=attempts, exponential_jitter_params=params)
    return simulate(retried.invoke, "Hi", openai=503, seed=seed).waits()


def test_without_jitter_nobody_waits_and_ten_get_through():
    run = crowd_with_retry(wait_exponential_jitter=False)
    assert (answers(run), len(run.calls), run.calls[-1].start) == (10, 460, 0.4)


def test_exact_waits_bring_the_crowd_back_in_five_waves():
    run = crowd_with_retry(exponential_jitter_params={"jitter": 0})
    assert (answers(run), len({call.start for call in run.calls})) == (50, 5)


def test_full_jitter_answers_more_callers_than_the_default_and_ends_sooner():
    default = crowd_with_retry()
    full = lesson()["stampede"](lesson()["retrying"](lesson()["strategies"](1, 30)["full jitter"]))
    assert (answers(default), answers(full)) == (76, 92)
    assert full.elapsed < default.elapsed


def test_full_jitter_does_not_owe_its_lead_to_the_seed():
    def served(wait, seed):
        ask = tenacity.retry(stop=tenacity.stop_after_attempt(5), wait=wait)(call_service)
        services = {"provider": faults.capacity(10)}
        crowd = ["provider"] * 100
        return answers(
            simulate(concurrently, ask, crowd, services=services, seed=seed, max_requests=500)
        )

    for seed in range(1, 4):
        default, full = tenacity.wait_exponential_jitter(), tenacity.wait_random_exponential()
        assert served(full, seed) > served(default, seed)


def test_max_caps_the_waits():
    assert waits(7, jitter=0, max=10) == [1, 2, 4, 8, 10, 10]


def test_by_default_no_cap_is_reached():
    assert waits(16, jitter=0) == [2**n for n in range(15)]


def test_the_default_jitter_stays_under_a_second():
    extras = [wait - 2**n for n, wait in enumerate(waits(10))]
    assert all(0 <= extra <= 1 for extra in extras) and len(set(extras)) > 1


@pytest.mark.parametrize("seed", range(3))
def test_the_jitter_is_gone_at_the_cap(seed):
    assert waits(7, seed, max=4)[2:] == [4, 4, 4, 4]


@pytest.mark.parametrize(
    ("strategy", "low", "high"),
    [("full jitter", 0, 1), ("equal jitter", 0.5, 1), ("no jitter", 1, 1), ("no wait", 0, 0)],
)
@pytest.mark.parametrize(("retry", "ceiling"), [(1, 3), (3, 12), (9, 20)])
def test_each_strategy_fills_its_share_of_the_ceiling(strategy, low, high, retry, ceiling):
    wait = lesson()["strategies"](3, 20)[strategy]
    state = tenacity.RetryCallState(None, None, (), {})
    state.attempt_number = retry
    shares = simulate(lambda: [wait(state) / ceiling for _ in range(500)]).result
    assert (min(shares), max(shares)) == pytest.approx((low, high), abs=0.02)


def test_tenacity_raises_its_own_error_unless_told_to_reraise():
    def last_error(**options):
        ask = tenacity.retry(stop=tenacity.stop_after_attempt(2), **options)(model.invoke)
        return simulate(ask, "Hi", openai=503).error

    assert isinstance(last_error(), tenacity.RetryError)
    assert isinstance(last_error(reraise=True), ModelAPIError)

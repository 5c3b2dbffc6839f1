"""What 06-timeouts says the libraries do."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import anthropic
import openai
import pytest
from langchain_anthropic import ChatAnthropic
from langchain_core.exceptions import ModelConnectionError, ModelTimeoutError
from langchain_openai import ChatOpenAI

from autograder.lab import faults, simulate

gpt = partial(ChatOpenAI, model="gpt-4o-mini")
claude = partial(ChatAnthropic, model="claude-haiku-4-5")
each_model = pytest.mark.parametrize("make", [gpt, claude], ids=["openai", "anthropic"])
HANG = {"openai": faults.hang(), "anthropic": faults.hang()}
DRIP = faults.drip("word " * 10, every=4)


async def with_timeout_block(model):
    async with asyncio.timeout(15):
        return await model.ainvoke("Hi")


async def with_wait_for(model):
    return await asyncio.wait_for(model.ainvoke("Hi"), 15)


each_deadline = pytest.mark.parametrize("ask", [with_timeout_block, with_wait_for])


@each_model
def test_there_is_no_timeout_by_default(make):
    run = simulate(make().invoke, "Hi", **HANG)
    assert "nothing would ever end" in run.stopped and len(run.calls) == 1


@pytest.mark.parametrize("sdk", [openai, anthropic])
def test_the_sdk_has_a_default_timeout_for_langchain_to_replace(sdk):
    assert sdk.DEFAULT_TIMEOUT.read is not None


def test_a_hang_starts_no_retry_and_no_fallback():
    protected = gpt().with_retry().with_fallbacks([claude()])
    run = simulate(protected.invoke, "Hi", openai=faults.hang())
    assert run.stopped and len(run.calls) == 1


def test_a_timeout_in_the_config_is_ignored():
    run = simulate(gpt().invoke, "Hi", {"timeout": 10}, openai=faults.answer(after=50))
    assert (run.error, run.elapsed) == (None, 50)


@each_model
def test_each_of_three_attempts_gets_the_whole_timeout(make):
    run = simulate(make(timeout=10).invoke, "Hi", **HANG)
    assert [call.duration for call in run.calls] == [10, 10, 10]


def test_the_sdk_waits_at_most_half_a_second_then_one_then_two():
    model = gpt(timeout=10, max_retries=3)
    for seed in range(10):
        waits = simulate(model.invoke, "Hi", seed=seed, **HANG).waits()
        assert all(0.7 * most < wait <= most for wait, most in zip(waits, [0.5, 1, 2], strict=True))


@each_model
def test_a_model_timeout_is_neither_a_connection_error_nor_pythons_timeout(make):
    error = simulate(make(timeout=1, max_retries=0).invoke, "Hi", **HANG).error
    assert isinstance(error, ModelTimeoutError)
    assert not isinstance(error, ModelConnectionError | TimeoutError)


@each_model
def test_timeout_bounds_silence_and_not_total_time(make):
    run = simulate(make(timeout=5, max_retries=0).invoke, "Hi", openai=DRIP, anthropic=DRIP)
    assert (run.result.content, run.elapsed) == ("word " * 10, 40)


@each_deadline
@pytest.mark.parametrize(
    ("script", "outcomes"), [(DRIP, ["cancelled"]), (faults.hang(), ["timeout", "cancelled"])]
)
def test_a_deadline_cancels_a_drip_and_the_sdks_retries(ask, script, outcomes):
    run = simulate(ask, gpt(timeout=10), openai=script)
    assert (type(run.error), run.elapsed) == (TimeoutError, 15)
    assert [call.outcome for call in run.calls] == outcomes


@pytest.mark.parametrize("block", [lambda: gpt().invoke("Hi"), lambda: time.sleep(40)])
def test_a_blocking_call_runs_on_past_an_asyncio_deadline(block):
    async def ask():
        async with asyncio.timeout(15):
            block()

    assert simulate(ask, openai=DRIP).elapsed == 40


@pytest.mark.parametrize(("wait", "elapsed"), [(True, 40), (False, 15)])
def test_a_thread_runs_on_whether_or_not_the_pool_waits_for_it(wait, elapsed):
    def ask():
        pool = ThreadPoolExecutor()
        try:
            pool.submit(gpt().invoke, "Hi").result(timeout=15)
        finally:
            pool.__exit__(None, None, None) if wait else pool.shutdown(wait=False)

    run = simulate(ask, openai=DRIP)
    assert (type(run.error), run.elapsed, run.calls[0].end) == (TimeoutError, elapsed, 40)


@each_deadline
@pytest.mark.parametrize(("timeout", "script"), [(None, faults.hang()), (5, DRIP)])
def test_a_deadline_outside_the_fallback_skips_it(ask, timeout, script):
    chain = gpt(timeout=timeout, max_retries=0).with_fallbacks([claude()])
    run = simulate(ask, chain, openai=script)
    assert isinstance(run.error, TimeoutError) and not run.to("anthropic")


def test_a_timeout_on_the_primary_reaches_the_fallback():
    chain = gpt(timeout=5, max_retries=0).with_fallbacks([claude()])
    run = simulate(with_timeout_block, chain, openai=faults.hang(), anthropic="Paris")
    assert (run.result.content, run.elapsed) == ("Paris", 6)

"""What 13-batches says the libraries do."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from langchain_core.exceptions import ModelAPIError, ModelInvalidRequestError
from langchain_core.output_parsers import StrOutputParser
from langchain_core.runnables import RunnableLambda
from langchain_openai import ChatOpenAI

from autograder.lab import faults, simulate

chain = ChatOpenAI(model="gpt-4o-mini", max_retries=0) | StrOutputParser()
retrying = chain.with_retry(retry_if_exception_type=(ModelAPIError,))
each = RunnableLambda(retrying.invoke)
NAMES = ["Alice", "Bob", "Chen"]
ECHO = faults.answer(lambda prompt: prompt)
BAD_NIGHT = faults.by_prompt({"Alice": [503, 503, ECHO], "Bob": 503}, ECHO)
BAD_TICKET = faults.by_prompt({"Bob": 400}, ECHO)


def keeping_errors(method, inputs, script, limit=None):
    call = partial(method, inputs, {"max_concurrency": limit}, return_exceptions=True)
    return simulate(call, openai=script)


def test_a_batch_overlaps_ordinary_requests_and_keeps_the_order_of_its_inputs():
    script = faults.by_prompt({"Alice": faults.answer("Alice", after=5)}, ECHO)
    run = simulate(chain.batch, NAMES, openai=script)
    assert (run.result, len(run.calls), run.elapsed) == (NAMES, 3, 5)


def test_one_failure_raises_and_the_other_replies_are_paid_for():
    run = simulate(chain.batch, NAMES, openai=faults.by_prompt({"Bob": 503}))
    assert isinstance(run.error, ModelAPIError) and run.cost == 2


def test_return_exceptions_puts_the_error_in_its_place():
    alice, bob, chen = keeping_errors(chain.batch, NAMES, BAD_TICKET).result
    assert (alice, chen) == ("Alice", "Chen") and isinstance(bob, ModelInvalidRequestError)


@pytest.mark.parametrize("method", [retrying.batch, retrying.abatch])
@pytest.mark.parametrize("keep", [True, False])
def test_a_retried_batch_gives_bob_the_answer_to_alice(method, keep):
    run = simulate(partial(method, NAMES, return_exceptions=keep), openai=BAD_NIGHT)
    assert run.result == ["Alice", "Alice", "Chen"]
    assert sorted(call.prompt for call in run.calls) == [*["Alice"] * 3, *["Bob"] * 3, "Chen"]


def test_the_mix_up_needs_the_success_to_come_first():
    bob, alice = keeping_errors(retrying.batch, ["Bob", "Alice"], BAD_NIGHT).result
    assert isinstance(bob, ModelAPIError) and alice == "Alice"


def test_an_error_that_is_not_retried_lands_in_every_place():
    results = keeping_errors(retrying.batch, NAMES, BAD_TICKET).result
    assert [isinstance(result, ModelInvalidRequestError) for result in results] == [True] * 3


@pytest.mark.parametrize(
    ("script", "error"), [(BAD_NIGHT, ModelAPIError), (BAD_TICKET, ModelInvalidRequestError)]
)
def test_batching_a_retrying_invoke_keeps_items_apart(script, error):
    alice, bob, chen = keeping_errors(each.batch, NAMES, script).result
    assert (alice, chen) == ("Alice", "Chen") and isinstance(bob, error)


def test_by_default_batch_fills_a_default_thread_pool_and_abatch_has_no_limit():
    workers = simulate(lambda: ThreadPoolExecutor()._max_workers).result
    inputs = ["Hi"] * (workers + 2)
    for method, at_once in ((chain.batch, workers), (chain.abatch, len(inputs))):
        assert sum(call.start == 0 for call in simulate(method, inputs).calls) == at_once


@pytest.mark.parametrize(
    ("runnable", "limit", "failed"), [(chain, 4, 0), (chain, 5, 8), (each, 5, 0)]
)
def test_one_worker_too_many_empties_the_queue_unless_it_waits(runnable, limit, failed):
    results = keeping_errors(runnable.batch, ["Hi"] * 12, faults.capacity(4), limit).result
    assert sum(isinstance(result, Exception) for result in results) == failed


@pytest.mark.parametrize(
    ("runnable", "order", "sent"), [(retrying, [1, 2, 0], 3), (each, [2, 1, 0], 4)]
)
def test_batch_as_completed_yields_positions_and_goes_past_with_retry(runnable, order, sent):
    script = faults.by_prompt({"Alice": faults.answer(after=20), "Bob": [503]})
    run = simulate(
        lambda: list(runnable.batch_as_completed(NAMES, return_exceptions=True)), openai=script
    )
    assert ([place for place, _ in run.result], len(run.calls)) == (order, sent)


def test_return_exceptions_carries_on_with_a_dead_key():
    run = keeping_errors(each.batch, ["Hi"] * 30, [ECHO, ECHO, faults.always(401)], 2)
    assert run.error is None and sum(call.outcome == "401" for call in run.calls) == 28

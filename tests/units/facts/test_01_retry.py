"""What 01-retry says the libraries do."""

import pytest
from langchain_core.exceptions import ModelAPIError, ModelConnectionError
from langchain_core.runnables import RunnableLambda
from langchain_openai import ChatOpenAI

from autograder.lab import faults, simulate

model = ChatOpenAI(model="gpt-4o-mini", max_retries=0)


@pytest.mark.parametrize(
    ("fault", "error"),
    [(500, ModelAPIError), (503, ModelAPIError), (faults.drop(), ModelConnectionError)],
)
def test_without_sdk_retries_one_failure_is_one_request_and_a_standard_error(fault, error):
    run = simulate(model.invoke, "Hi", openai=fault)
    assert isinstance(run.error, error) and len(run.calls) == 1


def test_attempts_count_the_first_call_and_the_last_error_is_raised():
    run = simulate(model.with_retry(stop_after_attempt=3).invoke, "Hi", openai=[500, 502, 503])
    assert (len(run.calls), run.error.status_code) == (3, 503)


def test_waits_double_from_one_second_plus_under_a_second():
    run = simulate(model.with_retry(stop_after_attempt=6).invoke, "Hi", openai=503)
    assert [int(wait) for wait in run.waits()] == [1, 2, 4, 8, 16]


def test_turning_jitter_off_removes_all_waiting():
    run = simulate(model.with_retry(wait_exponential_jitter=False).invoke, "Hi", openai=503)
    assert run.waits() == [0, 0]


def test_the_default_makes_three_attempts_on_a_bad_key():
    assert len(simulate(model.with_retry().invoke, "Hi", openai=401).calls) == 3


def test_a_bug_reruns_the_whole_chain_unless_errors_are_named():
    chain = model | RunnableLambda(lambda reply: {}["missing"])
    careful = chain.with_retry(retry_if_exception_type=(ModelAPIError,))
    assert len(simulate(chain.with_retry().invoke, "Hi").calls) == 3
    assert len(simulate(careful.invoke, "Hi").calls) == 1


def test_with_retry_leaves_the_original_as_it_was():
    model.with_retry()
    assert len(simulate(model.invoke, "Hi", openai=503).calls) == 1

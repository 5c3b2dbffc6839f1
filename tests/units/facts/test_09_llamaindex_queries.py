"""What 09-llamaindex-queries says the libraries do."""

import openai
import pytest
from langchain_core.exceptions import ModelAPIError
from llama_index.core import Response, Settings, get_response_synthesizer
from llama_index.core.evaluation import RelevancyEvaluator
from llama_index.core.query_engine import RetrieverQueryEngine, RetryQueryEngine
from llama_index.llms.openai import OpenAI

from autograder.lab import faults, simulate
from autograder.lab.handbook import PASSAGES, QUESTIONS, handbook_retriever

QUESTION = QUESTIONS["refunds"]
retriever = handbook_retriever()


def engine(**limits):
    return RetrieverQueryEngine.from_args(retriever, llm=OpenAI(model="gpt-4o-mini", **limits))


def retry_engine():
    judge = RelevancyEvaluator(llm=OpenAI(model="gpt-4o", max_retries=0))
    return RetryQueryEngine(engine(max_retries=0), judge, max_retries=3)


def test_the_defaults_are_three_retries_and_sixty_seconds():
    assert (OpenAI().max_retries, OpenAI().timeout) == (3, 60)


@pytest.mark.parametrize(("setting", "requests"), [(0, 1), (1, 2), (2, 6), (3, 12)])
def test_two_layers_read_max_retries(setting, requests):
    run = simulate(engine(max_retries=setting).query, QUESTION, openai=503)
    assert (len(run.to("search")), len(run.to("openai"))) == (1, requests)


def test_the_default_is_three_rounds_of_four_and_only_the_rounds_are_logged(caplog):
    run = simulate(engine().query, QUESTION, openai=503)
    counts = [call.headers["x-stainless-retry-count"] for call in run.to("openai")]
    assert counts == ["0", "1", "2", "3"] * 3
    assert sum("Retrying" in message for message in caplog.messages) == 2


def test_a_hung_provider_costs_the_defaults_four_minutes():
    run = simulate(engine().query, QUESTION, openai=faults.hang())
    assert [call.duration for call in run.to("openai")] == [60] * 4
    assert round(run.elapsed) == 244


@pytest.mark.parametrize(("timeout", "rounds"), [(13, 2), (15, 1)])
def test_no_round_follows_one_that_ends_after_sixty_seconds(timeout, rounds):
    run = simulate(engine(timeout=timeout).query, QUESTION, openai=faults.hang())
    assert len(run.to("openai")) == 4 * rounds


def test_the_sdks_first_pause_is_under_a_second():
    query = engine(max_retries=1).query
    assert all(
        0 < simulate(query, QUESTION, openai=503, seed=seed).waits("openai")[0] < 1
        for seed in range(5)
    )


def test_an_engine_with_no_llm_gets_an_openai_with_every_default(monkeypatch):
    monkeypatch.setattr(Settings, "_llm", None)
    run = simulate(RetrieverQueryEngine.from_args(retriever).query, QUESTION, openai=503)
    assert len(run.to(OpenAI().model)) == 12 and OpenAI().model != "gpt-4o-mini"


def test_an_error_passes_through_the_retry_engine():
    run = simulate(retry_engine().query, QUESTION, openai=[503])
    assert isinstance(run.error, openai.InternalServerError) and len(run.to("openai")) == 1


def test_the_retry_engine_repeats_the_whole_query_when_the_answer_is_rejected():
    run = simulate(retry_engine().query, QUESTION, openai=["Poor", "NO", "Good", "YES"])
    assert (str(run.result), len(run.to("search"))) == ("Good", 2)


def test_a_failing_judge_fails_the_query():
    run = simulate(retry_engine().query, QUESTION, openai=["Good", 503])
    assert isinstance(run.error, openai.InternalServerError)


def test_an_llm_has_no_fallbacks():
    assert not [name for name in dir(OpenAI) if "fallback" in name]


@pytest.mark.parametrize(
    ("fault", "error"),
    [
        (503, openai.InternalServerError),
        (429, openai.RateLimitError),
        (401, openai.AuthenticationError),
        (faults.drop(), openai.APIConnectionError),
        (faults.hang(), openai.APITimeoutError),
    ],
)
def test_errors_are_the_sdks_own(fault, error):
    run = simulate(engine(max_retries=0).query, QUESTION, openai=fault)
    assert type(run.error) is error and not isinstance(run.error, ModelAPIError)


def test_a_timeout_is_a_connection_error():
    assert issubclass(openai.APITimeoutError, openai.APIConnectionError)


def test_a_synthesizer_does_what_an_engine_does_after_its_search():
    nodes = retriever.retrieve(QUESTION)
    writer = get_response_synthesizer(llm=OpenAI(model="gpt-4o-mini"))
    half = simulate(writer.synthesize, QUESTION, nodes, openai="Five days.")
    whole = simulate(engine().query, QUESTION, openai="Five days.")
    assert [call.prompt for call in half.calls] == [whole.calls[-1].prompt]
    assert isinstance(half.result, Response) and half.result == whole.result
    assert (str(half.result), half.result.source_nodes) == ("Five days.", nodes)


def test_a_retriever_returns_its_top_k_however_poor_they_are():
    assert not any("gift" in text for text in PASSAGES.values())
    best, second = retriever.retrieve("Do you sell gift cards?")
    assert retriever.retrieve(QUESTION)[0].score > best.score >= second.score


def test_an_engine_does_not_retry_its_search():
    run = simulate(engine().query, QUESTION, services={"search": [503]})
    assert isinstance(run.error, ConnectionError) and len(run.calls) == 1

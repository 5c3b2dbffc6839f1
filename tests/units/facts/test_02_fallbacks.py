"""What 02-fallbacks says the libraries do."""

import traceback

import pytest
from langchain_anthropic import ChatAnthropic
from langchain_core.exceptions import ModelError
from langchain_core.messages import AIMessage
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import RunnableLambda
from langchain_openai import ChatOpenAI

from autograder.lab import faults, simulate
from tests.units.exercises import read_master

primary = ChatOpenAI(model="gpt-4o-mini", max_retries=0)
backup = ChatAnthropic(model="claude-haiku-4-5", max_retries=0)
either = primary.with_fallbacks([backup])


def test_the_founding_example_prints_fallback_answer(capsys):
    (cell,) = [cell for cell in read_master("02-fallbacks").cells if cell.id == "founding-example"]
    names = {"RunnableLambda": RunnableLambda}
    exec(cell.source, names)
    assert capsys.readouterr().out == "fallback answer\n"
    with pytest.raises(ZeroDivisionError):
        names["broken"].invoke("go")


def test_six_attempts_give_up_after_about_half_a_minute():
    run = simulate(primary.with_retry(stop_after_attempt=6).invoke, "Hi", openai=503)
    assert isinstance(run.error, ModelError) and 31 < run.elapsed < 37


def test_the_backup_is_asked_at_once_and_returns_the_same_type():
    run = simulate(either.invoke, "Hi", openai=503)
    assert (run.waits(), run.elapsed) == ([0], 1.1)
    assert type(run.result) is type(simulate(primary.invoke, "Hi").result) is AIMessage


def test_every_call_starts_from_the_primary():
    run = simulate(lambda: [either.invoke("Hi") for _ in range(3)], openai=[503, 503])
    assert [call.target[0] for call in run.calls] == list("oaoao")


def test_an_empty_list_of_fallbacks_is_allowed():
    assert simulate(primary.with_fallbacks([]).invoke, "Hi").error is None


def test_when_all_fail_the_first_error_is_raised_with_no_trace_of_the_second():
    run = simulate(either.invoke, "Hi", openai=503, anthropic=401)
    assert [call.outcome for call in run.calls] == ["503", "401"]
    assert run.error.status_code == 503
    assert "AuthenticationError" not in "".join(traceback.format_exception(run.error))


def test_a_bug_sets_off_the_fallback_unless_errors_are_named():
    buggy = primary | RunnableLambda(lambda reply: reply.contents)
    run = simulate(buggy.with_fallbacks([backup]).invoke, "Hi")
    assert (run.error, run.cost, run.elapsed) == (None, 3, 2)
    run = simulate(buggy.with_fallbacks([backup], exceptions_to_handle=(ModelError,)).invoke, "Hi")
    assert isinstance(run.error, AttributeError) and len(run.calls) == 1


@pytest.mark.parametrize("model", [primary, backup], ids=["openai", "anthropic"])
@pytest.mark.parametrize("fault", [401, 503, faults.drop()])
def test_model_error_covers_the_usual_failures_of_both_providers(model, fault):
    assert isinstance(simulate(model.invoke, "Hi", openai=fault, anthropic=fault).error, ModelError)


def test_a_fallback_on_the_model_gets_the_finished_prompt():
    chain = ChatPromptTemplate.from_template("Brief: {ticket}") | either
    run = simulate(chain.invoke, {"ticket": "Late"}, openai=503)
    assert [call.prompt for call in run.calls] == ["Brief: Late"] * 2


def test_a_misspelt_placeholder_is_a_key_error():
    with pytest.raises(KeyError):
        ChatPromptTemplate.from_template("{tiket}").invoke({"ticket": "Late"})


def test_a_fallbacks_result_is_not_converted_to_the_primarys_type():
    route = primary.with_fallbacks([RunnableLambda(lambda _: "Sorry.")])
    assert type(simulate(route.invoke, "Hi", openai=503).result) is str

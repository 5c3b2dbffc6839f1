"""What 08-stacked-retries says the libraries do, and the load figures that it reproduces."""

import pytest
from langchain_anthropic import ChatAnthropic
from langchain_core.exceptions import ModelAPIError
from langchain_openai import ChatOpenAI

from autograder.lab import faults, simulate
from tests.units.exercises import read_master

stock_gpt, stock_claude = ChatOpenAI(model="gpt-4o-mini"), ChatAnthropic(model="claude-haiku-4-5")
gpt = ChatOpenAI(model="gpt-4o-mini", max_retries=0)
claude = ChatAnthropic(model="claude-haiku-4-5", max_retries=0)
each_sdk = pytest.mark.parametrize("model", [stock_gpt, stock_claude], ids=["openai", "anthropic"])


def route(model, openai=500, anthropic=500):
    run = simulate(model.invoke, "Hi", openai=openai, anthropic=anthropic)
    return "".join("P" if call.target == "openai" else "B" for call in run.calls)


@pytest.fixture(scope="module")
def lesson():
    """The names that the notebook's own cells define, so that the figures are the learner's."""
    cells = {cell.id: cell.source for cell in read_master("08-stacked-retries").cells}
    names = {"__name__": "__main__"}
    for name in [
        "setup",
        "two-orders",
        "rush",
        "unbudgeted",
        "tally",
        "outcomes",
        "saved-up",
        "bucket",
    ]:
        exec(cells[name], names)
    return names


@each_sdk
def test_the_sdk_makes_three_requests_and_with_retry_makes_that_nine(model):
    assert (len(route(model)), len(route(model.with_retry()))) == (3, 9)


def test_a_retrying_fallback_makes_eighteen_and_a_healthy_day_one():
    model = stock_gpt.with_retry().with_fallbacks([stock_claude.with_retry()])
    assert (route(model), route(model, openai="Hello")) == ("P" * 9 + "B" * 9, "P")


def test_the_outer_wait_after_every_third_request_is_longer_than_the_sdks():
    waits = simulate(stock_gpt.with_retry().invoke, "Hi", openai=500).waits()
    assert [place for place, wait in enumerate(waits, 1) if wait > 1] == [3, 6]


def test_three_layers_of_four_attempts_make_sixty_four_requests():
    chain = ChatOpenAI(model="gpt-4o-mini", max_retries=3).with_retry(stop_after_attempt=4) | str
    assert len(route(chain.with_retry(stop_after_attempt=4))) == 64


@each_sdk
def test_the_sdk_honours_retry_after_and_leaves_400_and_401_alone(model):
    script = [faults.error(429, retry_after=7)]
    assert simulate(model.invoke, "Hi", openai=script, anthropic=script).waits() == [7]
    assert [len(route(model, status, status)) for status in (400, 401)] == [1, 1]


def test_retry_inside_exhausts_each_model_and_retry_outside_alternates():
    inside = gpt.with_retry().with_fallbacks([claude.with_retry()])
    outside = gpt.with_fallbacks([claude]).with_retry()
    assert (route(inside), route(outside)) == ("PPPBBB", "PBPBPB")
    assert (route(inside, [503], "Hello"), route(outside, [503], "Hello")) == ("PP", "PB")


def test_a_filter_outside_sees_only_the_primarys_error():
    model = gpt.with_fallbacks([claude]).with_retry(retry_if_exception_type=(ModelAPIError,))
    assert (route(model, 503, 401), route(model, 401, [503])) == ("PBPBPB", "PB")


def test_the_predicate_is_asked_after_the_last_attempt_too():
    asked = []
    model = gpt.with_retry(retry_if_exception_type=lambda error: asked.append(error) or True)
    assert (route(model), len(asked)) == ("PPP", 3)


def test_three_attempts_in_overload_put_the_load_near_three(lesson):
    assert len(lesson["unbudgeted"].calls) / 200 == pytest.approx(3, rel=0.1)


def test_a_ten_percent_budget_holds_the_load_near_one_point_one(lesson):
    assert len(lesson["budgeted"].calls) / 200 == pytest.approx(1.1, abs=0.005)


def test_the_budget_loses_few_answers_in_overload(lesson):
    runs = (lesson["unbudgeted"], lesson["budgeted"])
    without, within = (sum(call.ok for call in run.calls) for run in runs)
    assert (within, without) == (21, 25)
    assert sum(call.ok and call.start <= 20 for call in runs[0].calls) <= within


def test_an_uncapped_budget_lets_a_storm_through_after_a_quiet_spell(lesson):
    assert len(lesson["outage"].calls) == 30


def test_the_exercises_bucket_holds_the_same_load_even_after_a_quiet_spell(lesson):
    model = lesson["with_budget"](gpt, 0.1, 2)
    assert simulate(lesson["outcomes"], model, 100).error is None
    assert len(lesson["rush"](model).calls) / 200 == pytest.approx(1.1, abs=0.015)

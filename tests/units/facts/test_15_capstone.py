"""What 15-capstone says the libraries do, and what it says of its baselines."""

import json

import nbformat
import pytest
from langchain_anthropic import ChatAnthropic
from langchain_core.exceptions import ModelAPIError, OutputParserException
from langchain_core.output_parsers import JsonOutputParser
from langchain_openai import ChatOpenAI

from autograder.authoring.editions import classroom_edition
from autograder.content import masters
from autograder.grading.files import parse_notebook
from autograder.grading.matching import Work
from autograder.grading.plan import RunCell, plan
from autograder.grading.rubric import read_rubrics
from autograder.lab import faults, simulate
from tests.units.exercises import exercises_of, read_master, run_cell

HALF = '{"reply": "Refunds take 5'


@pytest.fixture(scope="module")
def lesson():
    """The names that the lesson has made once its three baselines have had their day."""
    cells = {cell.id: cell.source for cell in read_master("15-capstone").cells}
    names = {"__name__": "__main__"}
    for name in ("setup", "prompt", "plain", "targets", "nothing", "defaults", "everything"):
        run_cell(cells[name], f"<{name}>", names)
    return names


def with_fallback(**settings):
    backup = ChatAnthropic(model="claude-haiku-4-5", **settings)
    return ChatOpenAI(model="gpt-4o-mini", **settings).with_fallbacks([backup])


@pytest.mark.parametrize(
    ("baseline", "missed"),
    [
        ("nothing", ["success", "p99"]),
        ("defaults", ["success", "p99", "load"]),
        ("everything", ["success", "p99", "load", "duplicates"]),
    ],
)
def test_each_baseline_misses_at_least_two_objectives(lesson, baseline, missed):
    assert lesson[baseline].measures.missed(lesson["TARGETS"]) == missed


def test_retrying_everything_buys_a_little_success(lesson):
    assert 0 < lesson["everything"].measures.success - lesson["defaults"].measures.success < 0.1


def test_more_tickets_go_unanswered_than_raise(lesson):
    day = lesson["everything"]
    assert sum(not outcome.answered for outcome in day.outcomes) > len(day.errors)


def test_the_defaults_cure_the_rate_limits_and_most_of_the_brownout(lesson):
    day = lesson["defaults"]
    shares = {}
    for incident in day.plan.incidents:
        during = [o.answered for o in day.outcomes if incident.start <= o.arrival < incident.end]
        shares[incident.name] = sum(during) / len(during)
    assert shares["rate limits"] > 0.9 and shares["brownout"] > 0.8 and shares["outage"] < 0.05


def test_the_most_frugal_setting_of_the_sliders_misses_the_load_target(lesson):
    day = lesson["run_day"](lesson["plain"](with_fallback(timeout=40, max_retries=0)))
    assert day.measures.load > lesson["TARGETS"]["load"] and day.measures.p99 > 40


def test_an_assistant_that_forgets_rate_limits_keeps_some_marks_but_not_load():
    exercise = exercises_of("15-capstone")[-1]
    (attempt,) = (a for a in exercise.attempts if a.name == "a 429 never reaches the fallback")
    verdicts = exercise.verdicts(attempt.source, only=["latency", "load"])
    assert verdicts["latency"].status == "right"
    assert "for load to count" in verdicts["load"].message


def test_the_rate_limits_hit_a_tenth_of_the_tickets_and_the_outage_a_fifth(lesson):
    day = lesson["nothing"].plan
    hit = [found.name for ticket in day.tickets if (found := day.incident_at(ticket.arrival))]
    assert hit.count("rate limits") / len(day.tickets) == pytest.approx(0.1, abs=0.005)
    assert hit.count("outage") / len(day.tickets) == pytest.approx(0.2, abs=0.005)


def test_the_sdk_spends_two_retries_within_two_seconds_and_remembers_nothing():
    model = ChatOpenAI(model="gpt-4o-mini")
    for _ in range(2):
        run = simulate(model.invoke, "Hi", openai=503)
        assert isinstance(run.error, ModelAPIError) and len(run.calls) == 3 and run.elapsed < 2


def test_one_sdk_retry_cures_a_529_but_sits_out_retry_after():
    model = with_fallback(timeout=10, max_retries=1)
    assert simulate(model.invoke, "Hi", openai=503, anthropic=[529]).error is None
    run = simulate(model.invoke, "Hi", openai=[faults.error(429, retry_after=60)])
    assert run.waits() == [60] and not run.to("anthropic")


def test_a_reply_that_times_out_is_paid_for():
    model = ChatOpenAI(model="gpt-4o-mini", timeout=2, max_retries=0)
    run = simulate(model.invoke, "Hi", openai=faults.answer(after=4))
    assert run.error and run.cost == 1


def test_json_output_parser_repairs_half_a_reply_but_rejects_prose():
    assert JsonOutputParser().invoke(HALF) == {"reply": "Refunds take 5"}
    with pytest.raises(OutputParserException):
        JsonOutputParser().invoke("Sure, I would be happy to help with that.")


def test_json_loads_rejects_half_a_reply():
    with pytest.raises(ValueError):
        json.loads(HALF)


def test_grading_runs_neither_the_baselines_nor_the_scorecard():
    """Each is a whole day. The grader would run them if the scorecard were a single cell."""
    master = masters()["15-capstone"]
    notebook = classroom_edition(read_master("15-capstone"))
    answers = {exercise.id: exercise.solution for exercise in exercises_of("15-capstone")}
    for cell in notebook.cells:
        cell.source = answers.get(cell.id, cell.source)
    handed_in = parse_notebook(master.name, nbformat.writes(notebook).encode())
    steps = plan(Work(handed_in, read_rubrics(master)))
    code = "\n".join(step.python for step in steps if isinstance(step, RunCell))
    assert "def build_assistant" in code and "run_day(" not in code

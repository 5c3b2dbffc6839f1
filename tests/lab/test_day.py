"""The bad day: its plan, the faults that play it out, its measures and its scorecard."""

import json
import math
import time
from collections import Counter
from dataclasses import replace
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_openai import ChatOpenAI

from autograder.lab.calls import Call, Email
from autograder.lab.crowd import Caller
from autograder.lab.day import Measures, run_day, scorecard
from autograder.lab.day.measures import Outcome, measure, outcomes_of
from autograder.lab.day.plan import LENGTH, TICKETS, plan_day
from autograder.lab.day.plots import draw_day, draw_measures
from autograder.lab.day.troubles import HANG, Troubles
from autograder.lab.handbook import PASSAGES, handbook_index
from autograder.lab.run import Run

PLAN = plan_day(0)
TARGETS = {"success": 0.99, "p99": 30, "cost": 1.9, "load": 1.3, "duplicates": 0}


def ticket_with(mishap):
    return next(t for t in PLAN.tickets if t.mishap == mishap and t.arrival > 1)


def request(ticket, model="gpt-4o-mini", at=None, extra=""):
    prompt = f"{PASSAGES[ticket.topic]}\n{ticket.question}{extra}"
    target = "openai" if model.startswith("gpt") else "anthropic"
    return Call(target, ticket.arrival if at is None else at, prompt, model)


def is_the_reply(step, ticket):
    return (step.status, step.fault, step.text) == (200, None, json.dumps({"reply": ticket.reply}))


def incident(name):
    return next(incident for incident in PLAN.incidents if incident.name == name)


@settings(max_examples=50)
@given(st.integers(0, 2**64))
def test_every_day_has_the_same_amount_of_each_trouble(seed):
    plan = plan_day(seed)
    assert sorted((i.name, i.end - i.start) for i in plan.incidents) == [
        ("brownout", 60),
        ("outage", 120),
        ("rate limits", 60),
    ]
    moments = [0, *(moment for i in plan.incidents for moment in (i.start, i.end)), LENGTH]
    assert moments == sorted(moments)
    mishaps = Counter(ticket.mishap for ticket in plan.tickets if ticket.mishap)
    assert mishaps == {
        "hang": 7,
        "bad output": 7,
        "overload": 7,
        "email refused": 7,
        "lost ack": 12,
    }
    assert len({t.email for t in plan.tickets}) == len({t.reply for t in plan.tickets}) == TICKETS


def test_the_seed_decides_the_plan():
    assert plan_day(0) == PLAN and plan_day(1).tickets != PLAN.tickets


def test_retrieval_finds_the_passage_for_every_question():
    retriever = handbook_index().as_retriever(similarity_top_k=2)
    for topic, ticket in {ticket.topic: ticket for ticket in PLAN.tickets}.items():
        assert retriever.retrieve(ticket.question)[0].text == PASSAGES[topic]


def test_the_model_needs_both_the_passage_and_the_question():
    ticket = ticket_with(None)
    call = request(ticket, at=0)
    assert is_the_reply(Troubles(PLAN).openai(call), ticket)
    for prompt in call.prompt.splitlines():
        assert "could not find" in Troubles(PLAN).openai(replace(call, prompt=prompt)).text


def test_the_outage_takes_every_openai_model_and_spares_anthropic():
    ticket, troubles, at = ticket_with(None), Troubles(PLAN), incident("outage").start
    for model in ("gpt-4o-mini", "gpt-4o"):
        assert troubles.openai(request(ticket, model, at)).status in (500, 503, None)
    assert is_the_reply(troubles.anthropic(request(ticket, "claude-haiku-4-5", at)), ticket)


def test_retry_after_is_true():
    ticket, troubles, at = ticket_with(None), Troubles(PLAN), incident("rate limits").start + 7.5
    wait = int(troubles.openai(request(ticket, at=at)).headers["retry-after"])
    assert troubles.openai(request(ticket, at=at + wait - 1)).status == 429
    assert is_the_reply(troubles.openai(request(ticket, at=at + wait)), ticket)


def test_a_brownout_fails_many_requests_and_slows_the_rest_to_under_five_seconds():
    troubles, at = Troubles(PLAN), incident("brownout").start
    steps = [troubles.openai(request(t, at=at)) for t in PLAN.tickets if t.mishap is None]
    assert 0.3 < sum(step.status == 503 for step in steps) / len(steps) < 0.5
    assert all(2 < step.after < 5 for step in steps if step.status == 200)


@pytest.mark.parametrize("model", ["gpt-4o-mini", "claude-haiku-4-5"])
def test_only_the_first_request_of_a_ticket_hangs(model):
    ticket, troubles = ticket_with("hang"), Troubles(PLAN)
    call = request(ticket, model)
    play = getattr(troubles, call.target)
    assert play(call).after == HANG and is_the_reply(play(call), ticket)


def test_bad_output_yields_to_another_prompt_or_model_and_not_to_a_retry():
    troubles = Troubles(PLAN)
    for ticket in (ticket for ticket in PLAN.tickets if ticket.mishap == "bad output"):
        first = troubles.openai(request(ticket))
        assert not is_the_reply(first, ticket)
        assert not is_the_reply(troubles.openai(request(ticket)), ticket)
        assert is_the_reply(troubles.openai(request(ticket, extra=" Again.")), ticket)
        assert is_the_reply(troubles.openai(request(ticket, "gpt-4o")), ticket)


def test_an_overload_and_a_mail_fault_each_clear_on_the_second_try():
    troubles, call = Troubles(PLAN), request(ticket_with("overload"), "claude-haiku-4-5")
    assert [troubles.anthropic(call).status for _ in range(2)] == [529, 200]
    for mishap in ("lost ack", "email refused"):
        send = Call("email", 0, body={"to": ticket_with(mishap).email})
        first, second = troubles.email(send), troubles.email(send)
        assert (first.status, first.ack_lost, second.status) == (None, mishap == "lost ack", 200)


@pytest.mark.parametrize(
    ("bodies", "answered", "latency"),
    [
        (["{reply}"], True, 1),
        (["Hello,\n{reply}\nRegards"], True, 1),
        (["Sorry.", "{reply}", "{reply}"], True, 2),
        (['{{"reply": "{reply}"}}'], False, 9),
        (["{passage}"], False, 9),
        (["{another}"], False, 9),
        ([], False, 9),
    ],
)
def test_a_ticket_is_answered_by_its_own_whole_reply(bodies, answered, latency):
    ticket, other = PLAN.tickets[:2]
    words = {"reply": ticket.reply, "passage": PASSAGES[ticket.topic], "another": other.reply}
    emails = [
        Email(ticket.email, body.format(**words), None, ticket.arrival + n)
        for n, body in enumerate(bodies, 1)
    ]
    emails.append(Email(other.email, ticket.reply, None, ticket.arrival))
    run = Run({}, result=[Caller(None, end=ticket.arrival + 9)], emails=emails)
    assert outcomes_of([ticket], run) == [Outcome(ticket.arrival, answered, latency, len(bodies))]


def test_the_measures_of_a_day():
    outcomes = [Outcome(0, n > 2, n, 3 if n == 9 else int(n > 2)) for n in range(1, 201)]
    requests = [Call("openai", 0, cost=n % 2 * 4) for n in range(300)]
    assert measure(outcomes, requests) == Measures(0.99, p99=198, cost=3, load=1.5, duplicates=2)


def test_a_measure_on_its_target_is_met():
    assert Measures(**TARGETS).missed(TARGETS) == Measures(1, 0, 0, 0, 0).missed(TARGETS) == []
    worse = Measures(0.98, 31, 2, 1.4, 1)
    assert worse.missed(TARGETS) == ["success", "p99", "cost", "load", "duplicates"]


def canned(retriever, send_email):
    return lambda ticket: send_email(ticket["email"], "Thank you.")


def test_a_day_repeats_exactly_and_a_canned_reply_answers_nothing():
    day, again = run_day(canned, 5), run_day(canned, 5)
    assert day.run.calls == again.run.calls and day.outcomes == again.outcomes
    assert (day.measures.success, day.measures.load, day.measures.duplicates) == (0, 0, 0)
    assert repr(day).endswith("12 TimeoutError, 7 ConnectionError")


def test_a_slow_start_does_not_move_the_tickets():
    def slow(retriever, send_email):
        time.sleep(50)
        return lambda ticket: None

    day = run_day(slow)
    assert day.outcomes[0].latency > 48 and day.outcomes[-1].latency < 0.01


def test_a_builder_that_returns_nothing_is_told_so():
    day = run_day(lambda retriever, send_email: None)
    assert "must return a function" in repr(day)
    assert (day.measures.success, day.measures.p99) == (0, math.inf)


def test_a_runaway_assistant_is_stopped_and_can_still_be_drawn():
    def runaway(retriever, send_email):
        def handle(ticket):
            ChatOpenAI(model="gpt-4o-mini", max_retries=0).invoke("Hi")
            while True:
                send_email("someone@example.com", "Hello?")

        return handle

    day = run_day(runaway)
    assert "Stopped by the lab" in repr(day) and day.measures.p99 == math.inf
    latencies, requests = draw_day(day.plan, day.outcomes, day.requests).axes
    assert [len(line.get_xdata()) for line in latencies.lines] == [0, TICKETS, 0]
    assert "openai" in requests.get_ylabel()


def test_the_scorecard_marks_misses_in_words_and_keeps_names_as_text():
    days = {"<b>mine</b>": mock.Mock(measures=Measures(0.5, 12, 1, 2, 0))}
    with mock.patch.dict(scorecard.__globals__, display=(display := mock.Mock())):
        scorecard(days, TARGETS, plot=False)
    shown = display.call_args.args[0]
    row = "<b>mine</b> 50.00% (missed) 12.0 s 1.00 2.00 (missed) 0"
    assert shown["text/plain"].splitlines()[-1].split() == row.split()
    assert "<b>" not in shown["text/html"] and shown["text/html"].count("(missed)") == 2


def test_the_chart_hatches_misses_even_when_one_is_endless():
    panels = draw_measures({"mine": Measures(1, math.inf, 1, 2, 0)}, TARGETS).axes
    hatched = [axes.get_title() for axes in panels if axes.patches[0].get_hatch()]
    assert hatched == ["p99", "load"]

"""What 07-side-effects says the libraries do."""

import ast
import asyncio
import subprocess
import sys
import uuid

import pytest
from langchain_core.output_parsers import StrOutputParser
from langchain_core.runnables import RunnableLambda
from langchain_openai import ChatOpenAI

from autograder.lab import call_service, faults, send_email, simulate
from tests.units.exercises import read_master

draft = ChatOpenAI(model="gpt-4o-mini", max_retries=0) | StrOutputParser()
note = RunnableLambda(lambda message_id: call_service("crm", message_id))
BAD_MINUTE = {"crm": [503, 503, "noted"]}


def sender(make_key=lambda: None):
    return RunnableLambda(lambda body: send_email("asha@example.com", body, make_key()))


def test_a_retry_around_the_chain_drafts_and_sends_on_every_attempt():
    run = simulate((draft | sender() | note).with_retry().invoke, "Hi", services=BAD_MINUTE)
    assert (run.result, len(run.to("openai")), len(run.emails)) == ("noted", 3, 3)


def test_a_retry_around_one_step_leaves_the_others_alone():
    run = simulate((draft | sender() | note.with_retry()).invoke, "Hi", services=BAD_MINUTE)
    assert (run.result, len(run.to("openai")), len(run.emails)) == ("noted", 1, 1)


@pytest.mark.parametrize(
    ("make_key", "emails"),
    [(lambda: None, 2), (lambda: str(uuid.uuid4()), 2), (lambda: "refund-1042", 1)],
    ids=["no key", "a key for each attempt", "one key"],
)
def test_only_one_key_for_all_attempts_survives_a_lost_acknowledgement(make_key, emails):
    run = simulate(sender(make_key).with_retry().invoke, "Hi", email=[faults.lost_ack()])
    assert (run.result, len(run.emails)) == (f"message-{emails}", emails)


@pytest.mark.parametrize(("key", "emails"), [(None, 3), ("refund-1042", 1)])
def test_a_sync_step_that_timed_out_still_sends(key, emails):
    async def send_within_limit(body):
        return await asyncio.wait_for(sender(lambda: key).ainvoke(body), 5)

    impatient = RunnableLambda(send_within_limit).with_retry()
    run = simulate(impatient.ainvoke, "Hi", email=faults.answer(after=8))
    assert isinstance(run.error, TimeoutError)
    assert (len(run.calls), len(run.emails)) == (3, emails)
    assert run.calls[-1].end > run.elapsed


def test_asyncio_run_waits_for_a_thread_that_timed_out():
    def send():
        asyncio.run(asyncio.wait_for(sender().ainvoke("Hi"), 5))

    run = simulate(send, email=faults.answer(after=8))
    assert (type(run.error), run.elapsed) == (TimeoutError, 8)


def test_the_default_waits_of_three_attempts_are_from_one_to_three_seconds():
    for seed in range(10):
        first, second = simulate(sender().with_retry().invoke, "Hi", email=503, seed=seed).waits()
        assert 1 <= first <= 2 <= second <= 3


def test_the_founding_quiz_has_its_four_options_and_the_side_effect_is_right():
    (cell,) = (cell for cell in read_master("07-side-effects").cells if cell.id == "quiz-founding")
    options = ast.parse(cell.source).body[0].value.args[1:]
    assert [(option.func.id, option.args[0].value) for option in options] == [
        ("wrong", "When it is a pure function"),
        ("right", "When it has side effects, such as sending email"),
        ("wrong", "When it is a read-only lookup"),
        ("wrong", "When it is a fast step"),
    ]


def test_the_built_in_hash_of_a_string_differs_between_processes():
    command = [sys.executable, "-I", "-c", "print(hash('refund-1042'))"]
    assert subprocess.check_output(command) != subprocess.check_output(command)

"""What 10-llamaindex-workflows says the libraries do."""

import asyncio
import inspect

import openai
import pytest
from llama_index.llms.openai import OpenAI
from workflows import Workflow, catch_error, step
from workflows.errors import WorkflowTimeoutError
from workflows.events import Event, StartEvent, StepFailedEvent, StopEvent
from workflows.retry_policy import (
    retry_if_exception_type,
    retry_policy,
    stop_after_attempt,
    wait_exponential,
    wait_fixed,
    wait_full_jitter,
)

from autograder.lab import acall_service, faults, simulate

llm = OpenAI(model="gpt-4o-mini", max_retries=0)
SLOW = faults.answer(after=40)


class Found(Event):
    prompt: str


async def blocking(prompt):
    return llm.complete(prompt)


def flow(call=llm.acomplete, policy=None, handler=None, failures=None, **settings):
    """An async function that runs a search step, then a step that awaits `call`."""

    class Plain(Workflow):
        @step
        async def search(self, ev: StartEvent) -> Found:
            return Found(prompt=await acall_service("search"))

        @step(retry_policy=policy)
        async def write(self, ev: Found) -> StopEvent:
            return StopEvent(result=str(await call(ev.prompt)))

    async def recover(self, ev: StepFailedEvent) -> StopEvent:
        failures.append(ev)
        return StopEvent(result="sorry")

    class Handled(Plain):
        if handler:
            on_failure = handler(recover)

    async def run():
        return await Handled(**settings).run()

    return run


def test_a_step_has_one_attempt_by_default_and_its_error_ends_the_run():
    run = simulate(flow(), openai=[503])
    assert isinstance(run.error, openai.InternalServerError) and len(run.to("openai")) == 1


def test_a_policy_reruns_only_its_own_step_with_the_same_event():
    run = simulate(flow(policy=retry_policy()), openai=[503, 503], services={"search": "found"})
    assert run.error is None and len(run.to("search")) == 1
    assert [call.prompt for call in run.to("openai")] == ["found"] * 3


@pytest.mark.parametrize("status", [503, 401])
def test_the_default_policy_is_three_attempts_five_seconds_apart_on_any_error(status):
    assert simulate(flow(policy=retry_policy()), openai=status).waits("openai") == [5, 5]


def test_a_bug_reruns_the_step_from_its_first_line():
    async def buggy(prompt):
        return (await llm.acomplete(prompt)).txet

    run = simulate(flow(buggy, retry_policy()))
    assert isinstance(run.error, AttributeError) and len(run.to("openai")) == 3


@pytest.mark.parametrize(
    ("wait", "waits"),
    [(wait_fixed(2), [2] * 5), (wait_exponential(multiplier=3, max=30), [3, 6, 12, 24, 30])],
)
def test_waits_and_attempts(wait, waits):
    policy = retry_policy(stop=stop_after_attempt(6), wait=wait)
    assert simulate(flow(policy=policy, timeout=None), openai=503).waits("openai") == waits


def test_full_jitter_spreads_waits_from_zero_to_the_backoff():
    waits = [wait_full_jitter()(3, seed=seed) for seed in range(100)]
    assert 0 <= min(waits) < 1 and 7 < max(waits) <= 8


def test_the_default_timeout_is_45_seconds_and_cancels_the_request():
    run = simulate(flow(policy=retry_policy()), openai=faults.hang())
    assert isinstance(run.error, WorkflowTimeoutError) and run.elapsed == 45
    assert [(call.outcome, call.end) for call in run.to("openai")] == [("cancelled", 45)]


def test_steps_have_no_timeout_of_their_own():
    assert not [name for name in inspect.signature(step).parameters if "timeout" in name]


def test_the_timeout_counts_the_waits_between_attempts():
    policy = retry_policy(stop=stop_after_attempt(6), wait=wait_fixed(15))
    run = simulate(flow(policy=policy), openai=faults.outage(0, 35))
    assert isinstance(run.error, WorkflowTimeoutError) and run.elapsed == 45
    assert simulate(flow(policy=policy, timeout=50), openai=faults.outage(0, 35)).error is None


def test_a_blocking_call_defeats_the_timeout():
    run = simulate(flow(blocking, timeout=10), openai=SLOW)
    assert (run.error, run.elapsed) == (None, 41)


@pytest.mark.parametrize(("call", "starts"), [(llm.acomplete, [1, 1, 1]), (blocking, [1, 41, 81])])
def test_a_blocking_call_stalls_the_other_runs(call, starts):
    async def three():
        await asyncio.gather(*(flow(call, timeout=10)() for _ in range(3)), return_exceptions=True)

    assert [call.start for call in simulate(three, openai=SLOW).to("openai")] == starts


async def run_a_plain_step():
    class Threaded(Workflow):
        @step
        def write(self, ev: StartEvent) -> StopEvent:
            return StopEvent(result=llm.complete("Hi").text)

    return await Threaded(timeout=10).run()


@pytest.mark.parametrize(
    "work", [flow(lambda text: asyncio.to_thread(llm.complete, text), timeout=10), run_a_plain_step]
)
def test_in_a_thread_the_timeout_fires_and_the_call_runs_on(work):
    run = simulate(work, openai=SLOW)
    assert isinstance(run.error, WorkflowTimeoutError) and run.elapsed == 10
    assert (run.calls[-1].outcome, run.calls[-1].duration) == ("ok", 40)


@pytest.mark.parametrize(("status", "attempts"), [(503, 3), (401, 1)])
def test_a_handler_gets_the_final_error_even_one_that_the_policy_declined(status, attempts):
    policy, failures = retry_policy(retry_if_exception_type(openai.InternalServerError)), []
    work = flow(policy=policy, handler=catch_error(for_steps=["write"]), failures=failures)
    assert simulate(work, openai=status, services={"search": "found"}).result == "sorry"
    (ev,) = failures
    assert (ev.step_name, ev.attempts, ev.exception.status_code) == ("write", attempts, status)
    assert ev.input_event.prompt == "found"


@pytest.mark.parametrize(
    ("handler", "result"), [(catch_error, "sorry"), (catch_error(for_steps=["write"]), None)]
)
def test_without_for_steps_a_handler_covers_every_step(handler, result):
    assert simulate(flow(handler=handler, failures=[]), services={"search": 503}).result == result


def test_a_handler_does_not_catch_the_workflows_timeout():
    failures = []
    run = simulate(flow(handler=catch_error, failures=failures, timeout=20), openai=faults.hang())
    assert isinstance(run.error, WorkflowTimeoutError) and failures == []


def test_a_limit_on_each_attempt_lets_the_policy_and_the_handler_work():
    impatient = OpenAI(model="gpt-4o-mini", max_retries=0, timeout=2)
    work = flow(impatient.acomplete, retry_policy(), catch_error, [], timeout=20)
    run = simulate(work, openai=faults.hang())
    assert (run.result, len(run.to("openai"))) == ("sorry", 3)


def test_a_trickle_escapes_the_llms_timeout_but_not_asyncios():
    impatient = OpenAI(model="gpt-4o-mini", max_retries=0, timeout=2)

    async def bounded(prompt):
        async with asyncio.timeout(2):
            return await impatient.acomplete(prompt)

    trickle = faults.drip("word " * 10, every=1)
    assert simulate(flow(impatient.acomplete), openai=trickle).error is None
    run = simulate(flow(bounded), openai=trickle)
    assert (type(run.error), run.elapsed) == (TimeoutError, 3)

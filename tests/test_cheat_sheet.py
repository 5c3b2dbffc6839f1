"""Each snippet of docs/cheat-sheet.md cures its symptom, which the code without it still has."""

import json
import re
import time
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest
from langchain_anthropic import ChatAnthropic
from langchain_core.exceptions import ModelConnectionError
from langchain_core.runnables import RunnableLambda
from langchain_openai import ChatOpenAI
from llama_index.llms.openai import OpenAI
from workflows import Workflow, step
from workflows.events import StartEvent, StopEvent

from autograder.content import masters
from autograder.lab import concurrently, faults, send_email, simulate
from autograder.lab.handbook import handbook_index

PAGE = (Path(__file__).parents[1] / "docs" / "cheat-sheet.md").read_text(encoding="utf-8")
PREAMBLE, *BLOCKS = re.findall(r"```python\n(.*?)```", PAGE, re.S)
LINKED = re.findall(r"\(\.\./notebooks/(.*?)\.ipynb\)", PAGE)
SNIPPETS = {unit[:2]: block for unit, block in zip(LINKED[:-1], BLOCKS, strict=True)}


@pytest.fixture
def fix(request):
    """The names made by the snippet for the unit whose number is in the test's name."""
    names = {"__name__": "__main__", "send_email": send_email}
    exec(PREAMBLE + SNIPPETS[request.node.name.split("_")[1]], names)
    return SimpleNamespace(**names)


def test_every_unit_is_linked_and_every_snippet_is_tested():
    assert list(masters()) == LINKED
    assert set(SNIPPETS) <= {name.split("_")[1] for name in globals() if name.startswith("test_")}


def test_01_a_passing_503(fix):
    assert simulate(fix.primary.invoke, "Hi", openai=[503, 503]).error
    assert simulate(fix.model.invoke, "Hi", openai=[503, 503, "Paris"]).result.text == "Paris"
    assert len(simulate(fix.model.invoke, "Hi", openai=401).calls) == 1


def test_02_a_long_outage(fix):
    assert simulate(fix.primary.with_retry().invoke, "Hi", openai=503).error
    assert simulate(fix.model.invoke, "Hi", openai=503, anthropic="Paris").result.text == "Paris"


def test_03_a_spent_quota(fix):
    quota = faults.error(429, code="insufficient_quota")
    assert len(simulate(fix.primary.with_retry().invoke, "Hi", openai=quota).calls) == 3
    assert len(simulate(fix.model.invoke, "Hi", openai=quota).calls) == 1
    assert simulate(fix.model.invoke, "Hi", openai=[429, 503]).error is None


def test_04_a_stampede(fix):
    def busiest_second(ask):
        run = simulate(concurrently, ask, ["Hi"] * 40, openai=faults.outage(0, 0.05))
        assert all(caller.result for caller in run.result)
        return max(Counter(int(call.start) for call in run.calls if call.ok).values())

    assert busiest_second(fix.ask) < busiest_second(fix.primary.with_retry().invoke) / 2


def test_05_a_burst(fix):
    def refusals(model):
        limit = faults.rate_limit(60, per=60)
        run = simulate(model.batch, ["Hi"] * 70, {"max_concurrency": 4}, openai=limit)
        return sum(not call.ok for call in run.calls)

    assert refusals(fix.primary) > 0 and refusals(fix.model) == 0


def test_06_a_hang_or_a_slow_drip(fix):
    drip = faults.drip("word " * 20, every=5)
    assert simulate(ChatOpenAI(model="gpt-4o-mini").invoke, "Hi", openai=faults.hang()).stopped
    assert simulate(fix.primary.invoke, "Hi", openai=drip).elapsed > 60
    for script in (drip, faults.hang()):
        run = simulate(fix.ask, "Hi", openai=script)
        assert run.error and run.elapsed <= 20


def test_07_a_second_email(fix):
    job, script = {"id": "1", "to": "ana@example.com", "body": "Hi"}, [faults.lost_ack()]
    keyless = RunnableLambda(lambda job: send_email(job["to"], job["body"])).with_retry()
    assert len(simulate(keyless.invoke, job, email=script).emails) == 2
    run = simulate(fix.send.invoke, job, email=script)
    assert run.error is None and len(run.emails) == 1


def test_08_multiplied_requests(fix):
    first = ChatOpenAI(model="gpt-4o-mini").with_retry()
    stacked = first.with_fallbacks([ChatAnthropic(model="claude-haiku-4-5").with_retry()])
    runs = [
        simulate(m.invoke, "Hi", openai=500, anthropic=500) for m in (first, stacked, fix.model)
    ]
    assert [len(run.calls) for run in runs] == [9, 18, 3]


def test_09_twelve_requests_for_a_query(fix):
    def requests(llm):
        engine = handbook_index().as_query_engine(llm=llm)
        return len(simulate(engine.query, "Do you ship abroad?", openai=500).calls)

    assert (requests(OpenAI(model="gpt-4o-mini")), requests(fix.llm)) == (12, 2)


def test_10_a_failed_step(fix):
    class Plain(Workflow):
        @step
        async def write(self, ev: StartEvent) -> StopEvent:
            return StopEvent(result=await fix.primary.ainvoke(ev.prompt))

    async def run(workflow):
        return await workflow().run(prompt="Hi")

    assert isinstance(simulate(run, Plain, openai=[503]).error, fix.TRANSIENT)
    assert simulate(run, fix.Answer, openai=[503, "Paris"]).result.text == "Paris"


def test_11_a_reply_that_does_not_parse(fix):
    script = faults.by_prompt({"Expecting value": '{"city": "Paris"}'}, otherwise="Paris, I think.")
    retried = (fix.primary | (lambda reply: json.loads(reply.text))).with_retry()
    assert isinstance(simulate(retried.invoke, "Hi", openai=script).error, ValueError)
    assert simulate(fix.ask, "Hi", openai=script).result == {"city": "Paris"}


def test_12_a_stream_that_fails(fix):
    def read():
        return "".join(fix.stream("Hi"))

    assert simulate(lambda: list(fix.primary.with_retry().stream("Hi")), openai=[503]).error
    assert simulate(read, openai=[503, faults.cut(words=0), "In Paris."]).result == "In Paris."
    late = simulate(read, openai=[faults.cut(words=2)])
    assert late.error and len(late.calls) == 1


def test_13_a_batch_that_partly_fails(fix):
    script = faults.by_prompt({"Alice": [503, 503, "For Alice"], "Bob": faults.drop()})
    assert simulate(fix.primary.batch, ["Carol", "Bob"], openai=script).error
    alice, bob = simulate(fix.ask_all, ["Alice", "Bob"], openai=script).result
    assert alice.text == "For Alice" and isinstance(bob, ModelConnectionError)


def test_14_a_dead_primary(fix):
    def five_calls_and_one_later(ask):
        replies = [ask("Hi") for _ in range(5)]
        time.sleep(120)
        return [*replies, ask("Hi")]

    def outcomes_at_the_primary(ask):
        run = simulate(five_calls_and_one_later, ask, openai=faults.outage(0, 99, faults.hang()))
        assert run.error is None
        return [call.outcome for call in run.to("openai")]

    forgetful = fix.primary.with_fallbacks([fix.backup])
    assert outcomes_at_the_primary(forgetful.invoke) == ["timeout"] * 5 + ["ok"]
    assert outcomes_at_the_primary(fix.ask) == ["timeout", "ok"]

"""The provider, the services and the call log, seen through the real clients."""

import asyncio
import gc
import subprocess
import sys
from email.utils import parsedate_to_datetime
from time import sleep, time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_anthropic import ChatAnthropic
from langchain_core.runnables import RunnableLambda
from langchain_openai import ChatOpenAI

from autograder.lab import acall_service, call_service, concurrently, faults, send_email, simulate
from autograder.lab.timeline import draw

openai = ChatOpenAI(model="gpt-4o-mini", max_retries=0)
anthropic = ChatAnthropic(model="claude-haiku-4-5", max_retries=0)


@settings(max_examples=25)
@given(st.text(min_size=1).filter(str.strip))
def test_any_reply_arrives_unchanged_whole_or_streamed(text):
    def ask_every_way():
        whole = [model.invoke("Hi").text for model in (openai, anthropic)]
        return whole + ["".join(c.text for c in m.stream("Hi")) for m in (openai, anthropic)]

    assert simulate(ask_every_way, openai=text, anthropic=text).result == [text] * 4


def test_a_retry_after_date_is_in_simulated_time():
    def seconds_to_wait():
        with pytest.raises(Exception) as caught:
            openai.invoke("Hi")
        header = caught.value.response.headers["retry-after"]
        return parsedate_to_datetime(header).timestamp() - time()

    script = faults.error(429, retry_after=20, retry_after_as="date")
    assert 20 <= simulate(seconds_to_wait, openai=script).result <= 21


def test_only_replies_cost_and_a_larger_model_costs_more():
    large = ChatOpenAI(model="gpt-4o", max_retries=0)
    run = simulate(lambda: [m.with_retry().invoke("Hi") for m in (openai, large)], openai=[503])
    assert [call.cost for call in run.calls] == [0, 1, 10]


@settings(max_examples=20)
@given(st.lists(st.integers(0, 40), min_size=1, max_size=15), st.integers(1, 4))
def test_a_provider_never_works_on_more_than_its_capacity(tenths, slots):
    arrivals = [tenth / 10 for tenth in tenths]
    run = simulate(
        lambda: concurrently(lambda _: call_service("api"), arrivals, arrivals),
        services={"api": faults.capacity(slots)},
    )
    for place, call in enumerate(run.calls):
        busy = sum(other.ok and other.end > call.start for other in run.calls[:place])
        assert call.ok == (busy < slots)


@pytest.mark.parametrize(("key", "delivered"), [(None, 2), ("ticket-1", 1)])
def test_a_lost_acknowledgement_sends_twice_unless_there_is_a_key(key, delivered):
    def send_twice():
        with pytest.raises(TimeoutError):
            send_email("ana@example.com", "Hello", key)
        send_email("ana@example.com", "Hello", key)

    assert len(simulate(send_twice, email=[faults.lost_ack()]).emails) == delivered


def test_the_timeline_names_every_outcome_so_colour_is_not_needed():
    chain = openai.with_retry(stop_after_attempt=2).with_fallbacks([anthropic])
    (axes,) = draw(simulate(chain.invoke, "Hi", openai=[503, faults.drop()])).axes
    rows = [label.get_text() for label in axes.get_yticklabels()]
    assert rows == ["openai #1", "openai #2", "anthropic #1"]
    assert [text.get_text().split()[0] for text in axes.texts] == [
        "503",
        "dropped",
        "ok",
        "returned",
    ]


def test_in_a_batch_a_wait_is_measured_from_the_same_items_failure():
    def ask(name):
        if name == "Ana":
            with pytest.raises(ConnectionError):
                call_service("api", name)
            sleep(2)
        return call_service("api", name)

    run = simulate(RunnableLambda(ask).batch, ["Ana", "Bob"], services={"api": [503]})
    assert [text.get_text() for text in draw(run).axes[0].texts][2] == "ok (waited 2.0 s)"


def test_an_abandoned_task_is_not_reported_after_its_simulation(caplog):
    async def abandon():
        return asyncio.create_task(acall_service("api"))

    assert simulate(abandon, services={"api": 503}).calls
    gc.collect()
    assert not caplog.records


def test_a_time_limit_that_would_spoil_the_clocks_is_refused():
    with pytest.raises(ValueError, match="30 days"):
        simulate(sleep, 1e30, time_limit=1e40)


WITH_AN_AUDIT = """
import sys
attempts = []
def audit(event, details):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        attempts.append(details)
        raise OSError("no connection may be opened")
sys.addaudithook(audit)

from langchain_anthropic import ChatAnthropic
from langchain_core.tracers.langchain import wait_for_all_tracers
from langchain_openai import ChatOpenAI
from llama_index.llms.openai import OpenAI
from autograder.lab import simulate
import autograder.learning

def ask():
    models = ChatOpenAI(model="gpt-4o-mini"), ChatAnthropic(model="claude-haiku-4-5")
    return [model.invoke("Hi").text for model in models] + [OpenAI().complete("Hi").text]

run = simulate(ask)
assert run.result == ask() == ["Here is your answer."] * 3, run
assert "private" not in str([call.headers for call in run.calls])
wait_for_all_tracers()
assert not attempts and "nbgrader" not in sys.modules, attempts
"""


def test_keys_proxies_and_tracing_in_the_environment_open_no_connection(monkeypatch):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "LANGSMITH_API_KEY", "LANGCHAIN_API_KEY"):
        monkeypatch.setenv(name, "private")
    for name in ("LANGSMITH_TRACING", "LANGCHAIN_TRACING_V2"):
        monkeypatch.setenv(name, "true")
    for name in ("HTTPS_PROXY", "OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "LANGSMITH_ENDPOINT"):
        monkeypatch.setenv(name, "http://service.invalid")
    subprocess.run([sys.executable, "-c", WITH_AN_AUDIT], check=True)

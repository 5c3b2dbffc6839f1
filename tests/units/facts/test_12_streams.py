"""What 12-streams says the libraries do."""

import asyncio

import anthropic
import httpx2
import pytest
from langchain_anthropic import ChatAnthropic
from langchain_core.exceptions import (
    IncompleteStreamError,
    ModelAPIError,
    ModelConnectionError,
    ModelError,
    ModelTimeoutError,
)
from langchain_openai import ChatOpenAI

from autograder.lab import faults, simulate
from autograder.lab.wire import OpenAIFormat

model = ChatOpenAI(model="gpt-4o-mini", max_retries=0)
REPLY = "Your refund was sent on Monday."


def read(runnable):
    return [chunk.text for chunk in runnable.stream("Hi")]


async def aread(runnable):
    return [chunk.text async for chunk in runnable.astream("Hi")]


def behind_a_gateway(content, **settings):
    """A model with a custom base_url, whose every request gets `content` from a mock."""
    headers = {"content-type": "text/event-stream"}
    transport = httpx2.MockTransport(
        lambda _: httpx2.Response(200, headers=headers, content=content)
    )
    return ChatOpenAI(
        model="gpt-4o-mini",
        max_retries=0,
        base_url="http://gateway.invalid/v1",
        http_client=httpx2.Client(transport=transport),
        http_async_client=httpx2.AsyncClient(transport=transport),
        **settings,
    )


def test_the_first_and_last_chunks_are_empty():
    pieces = simulate(read, model, openai=REPLY).result
    assert (pieces[0], pieces[-1], "".join(pieces)) == ("", "", REPLY)


def test_nothing_is_sent_until_iteration_starts():
    run = simulate(model.stream, "Hi", openai=503)
    assert run.error is None and not run.calls


@pytest.mark.parametrize("reader", [read, aread])
def test_with_retry_makes_one_attempt_at_a_stream(reader):
    run = simulate(reader, model.with_retry(), openai=[503, REPLY])
    assert isinstance(run.error, ModelAPIError) and len(run.calls) == 1


@pytest.mark.parametrize(
    "guarded", [ChatOpenAI(model="gpt-4o-mini", max_retries=2), model.with_fallbacks([model])]
)
def test_sdk_retries_and_fallbacks_end_when_the_stream_opens(guarded):
    assert "".join(simulate(read, guarded, openai=[503, REPLY]).result) == REPLY
    run = simulate(read, guarded, openai=[faults.cut(words=0), REPLY])
    assert isinstance(run.error, ModelConnectionError) and len(run.calls) == 1


@pytest.mark.parametrize(
    ("fault", "error"),
    [
        (faults.cut, ModelConnectionError),
        (faults.stream_error, ModelAPIError),
        (faults.end_early, IncompleteStreamError),
        (faults.stall, ModelTimeoutError),
    ],
)
def test_each_way_of_breaking_has_a_standard_error(fault, error):
    limited = ChatOpenAI(model="gpt-4o-mini", max_retries=0, timeout=3)
    assert isinstance(simulate(read, limited, openai=fault(REPLY, words=3)).error, error)


def test_behind_a_gateway_an_early_end_passes_unless_the_signal_is_required():
    wire = OpenAIFormat("gpt-4o-mini", 1)
    unfinished = wire.opening() + wire.word("Your")
    assert "".join(read(behind_a_gateway(unfinished))) == "Your"
    with pytest.raises(IncompleteStreamError):
        read(behind_a_gateway(unfinished, require_finish_signal=True))


def test_anthropics_error_event_is_an_sdk_error_with_status_200():
    claude = ChatAnthropic(model="claude-haiku-4-5", max_retries=0)
    error = simulate(read, claude, anthropic=faults.stream_error(words=1)).error
    assert isinstance(error, anthropic.APIStatusError) and not isinstance(error, ModelError)
    assert error.status_code == 200


@pytest.mark.parametrize("call", [read, lambda limited: limited.invoke("Hi")])
def test_timeout_starts_again_at_any_bytes_whether_or_not_they_make_a_chunk(call):
    limited = ChatOpenAI(model="gpt-4o-mini", max_retries=0, timeout=3)
    run = simulate(call, limited, openai=faults.drip(REPLY, every=2))
    assert (run.error, run.elapsed) == (None, 12)


def test_the_chunk_timeout_is_one_number_and_async_only():
    limited = ChatOpenAI(model="gpt-4o-mini", max_retries=0, stream_chunk_timeout=3)
    pause = faults.stall(REPLY, words=1, seconds=8)
    for step, seconds in ((faults.hang(), 3), (pause, 4)):
        run = simulate(aread, limited, openai=step)
        assert isinstance(run.error, TimeoutError) and run.elapsed == seconds
    assert "".join(simulate(read, limited, openai=pause).result) == REPLY


def test_the_chunk_timeout_is_120_seconds_by_default():
    assert simulate(aread, model, openai=faults.hang()).elapsed == 120


def test_keep_alive_lines_do_not_reset_the_chunk_timeout():
    async def keep_alive():
        for _ in range(10):
            await asyncio.sleep(2)
            yield b": still here\n\n"

    run = simulate(lambda: aread(behind_a_gateway(keep_alive(), stream_chunk_timeout=3)))
    assert isinstance(run.error, TimeoutError) and run.elapsed == 3


def test_rescheduling_sets_a_new_deadline():
    async def extended():
        async with asyncio.timeout(3) as deadline:
            await asyncio.sleep(2)
            deadline.reschedule(asyncio.get_running_loop().time() + 5)
            await asyncio.sleep(60)

    run = simulate(extended)
    assert isinstance(run.error, TimeoutError) and run.elapsed == 7

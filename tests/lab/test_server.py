"""The socket proves the simulation: each fault looks the same to the real clients both ways."""

import asyncio
import os
import re
import subprocess
import sys
import threading
from contextlib import contextmanager
from dataclasses import replace
from queue import Queue

import httpx2
import pytest
from langchain_anthropic import ChatAnthropic
from langchain_openai import ChatOpenAI
from llama_index.llms.openai import OpenAI

from autograder.content import ROOT
from autograder.errors import CourseError
from autograder.lab import faults, simulate
from autograder.lab.script_text import parse_script
from autograder.lab.scripts import as_rule
from autograder.lab.server import ProviderServer

TEXT = "one two three four"
QUICK = {"retry-after-ms": "1"}  # the SDKs' own backoff would take real seconds
STATUSES = (400, 401, 402, 403, 404, 408, 409, 413, 422, 429, 500, 503, 529)


def refusal(status, **options):
    return faults.error(status, **{"after": 0, "headers": QUICK, **options})


def soon(step):
    return replace(step, after=0.0)


ANSWER = faults.answer(TEXT, after=0)
FAULTS = {
    **{str(status): refusal(status) for status in STATUSES},
    "healthy": ANSWER,
    "recovers": [refusal(503), ANSWER],
    "quota": refusal(429, code="insufficient_quota"),
    "overflow": refusal(400, code="context_length_exceeded"),
    "told not to retry": refusal(503, headers={"x-should-retry": "false"}),
    "retry-after": [refusal(429, headers=None, retry_after=0.01), ANSWER],
    "outage": faults.outage(0, 3600, refusal(503)),
    "no capacity": faults.capacity(0, refusal(503)),
    "drop": faults.drop(after=0),
    "lost ack": faults.lost_ack(after=0),
    "drip": faults.drip(TEXT, every=0.01),
    "truncated": faults.truncated(TEXT, words=2, after=0),
    "cut": soon(faults.cut(TEXT, words=2, every=0.01)),
    "stream error": soon(faults.stream_error(TEXT, words=2, every=0.01)),
    "ends early": soon(faults.end_early(TEXT, words=2, every=0.01)),
    "hang": faults.hang(),
    "stall": soon(faults.stall(TEXT, words=2, every=0.01)),
}
SILENT = {"hang", "stall"}
# These carry no header to shorten the SDKs' backoff, so only the plain call waits one out.
BACKED_OFF = {"drop", "lost ack", "cut", "stream error", *SILENT}
ASYNC_AND_STREAMED = {"healthy", "503", "drip", "truncated", "ends early", *BACKED_OFF}


def ask(client, way, url, **settings):
    if client == "llama-index":
        llm = OpenAI(model="gpt-4o-mini", api_base=url and f"{url}/v1", **settings)
        return llm.complete("Hi").text
    settings["require_finish_signal"] = True  # the default is off for any custom base_url
    if client == "openai":
        model = ChatOpenAI(model="gpt-4o-mini", base_url=url and f"{url}/v1", **settings)
    else:
        where = {"base_url": url} if url else {}
        model = ChatAnthropic(model="claude-haiku-4-5", **where, **settings)

    async def astream():
        return "".join([chunk.text async for chunk in model.astream("Hi")])

    if way == "astream":
        return asyncio.run(astream())
    if way == "stream":
        return "".join(chunk.text for chunk in model.stream("Hi"))
    return model.invoke("Hi").text


@contextmanager
def serving(**scripts):
    calls = Queue()
    server = ProviderServer(0, {name: as_rule(s) for name, s in scripts.items()}, calls.put)
    server.daemon_threads = False  # so that closing waits for the last report
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    with server:
        try:
            yield server.url, calls
        finally:
            server.shutdown()


CASES = [
    (fault, client, way)
    for fault in FAULTS
    for client in ("openai", "anthropic", "llama-index")
    for way in ("invoke", "stream", "astream")
    if way == "invoke" or (client != "llama-index" and fault in ASYNC_AND_STREAMED)
]


@pytest.mark.parametrize(("fault", "client", "way"), CASES)
def test_a_fault_ends_the_same_over_the_socket_as_in_process(fault, client, way):
    scripts = {"anthropic" if client == "anthropic" else "openai": FAULTS[fault]}
    settings = {
        "timeout": 0.4 if fault in SILENT else 30,
        "max_retries": 0 if fault in BACKED_OFF and way != "invoke" else 1,
    }
    simulated = simulate(lambda: ask(client, way, None, **settings), **scripts)
    result = error = None
    with serving(**scripts) as (url, calls):
        try:
            result = ask(client, way, url, **settings)
        except Exception as raised:
            error = raised
    assert simulated.calls and not simulated.stopped
    assert (result, type(error)) == (simulated.result, type(simulated.error))
    assert calls.qsize() == len(simulated.calls)


def test_the_code_on_the_real_provider_page_recovers_with_no_lab_in_its_process():
    page = (ROOT / "docs/real-provider.md").read_text(encoding="utf-8")
    program = [sys.executable, "-c", re.search(r"```python\n(.*?)```", page, re.S)[1]]
    with serving(openai=[503, faults.answer("Paris", after=0)]) as (url, calls):
        printed = subprocess.check_output(
            program, env={**os.environ, "OPENAI_BASE_URL": f"{url}/v1"}
        )
    assert (printed.strip(), calls.qsize()) == (b"Paris", 2)


def test_the_rate_limit_holds_in_real_time():
    with serving(openai=faults.rate_limit(1, per=3600, otherwise=ANSWER)) as (url, _):
        request = {"model": "gpt-4o-mini", "messages": [{"role": "user", "content": "Hi"}]}
        replies = [httpx2.post(f"{url}/v1/chat/completions", json=request) for _ in range(2)]
    assert [reply.status_code for reply in replies] == [200, 429]
    assert 3500 < int(replies[1].headers["retry-after"]) <= 3600


@pytest.mark.parametrize(
    ("path", "body", "status", "says"),
    [
        ("/v1/embeddings", b"{}", 404, "/v1/chat/completions"),
        ("/v1/messages", b"not json", 400, "Send JSON"),
        ("/v1/messages", b'{"messages": []}', 400, "model"),
        ("/v1/messages", b"[1]", 400, "Send JSON"),
    ],
)
def test_a_bad_request_is_told_why(path, body, status, says):
    with serving() as (url, _):
        reply = httpx2.post(url + path, content=body)
    assert reply.status_code == status and says in reply.json()["error"]["message"]


def test_course_serve_follows_a_script_typed_on_the_command_line():
    script = "error(503, retry_after=0.01), answer('Paris', after=0)"
    command = [sys.executable, "-m", "autograder", "serve", "--port=0", "--openai", script]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().split("base_url=")[1].split()[0]
            assert url.startswith("http://127.0.0.1:")
            assert ChatOpenAI(model="gpt-4o-mini", base_url=url).invoke("Hi").text == "Paris"
            log = [server.stdout.readline() for _ in range(4)]
        finally:
            server.kill()
    assert sorted(line.split()[-1] for line in log[2:]) == ["503", "ok"]


@pytest.mark.parametrize(
    ("text", "script"),
    [
        ("503", 503),
        (' 503,503, "Paris" ', [503, 503, "Paris"]),
        ("[faults.hang(), always(429)]", [faults.hang(), faults.always(429)]),
        ("by_model({'gpt-4o': 500})", faults.by_model({"gpt-4o": 500})),
    ],
)
def test_a_typed_script_means_what_it_does_in_a_notebook(text, script):
    assert parse_script(text).description == as_rule(script).description


@pytest.mark.parametrize("text", ["", "Paris", "200", "503 503", "hang(1)", "print(1)", "[None]"])
def test_anything_else_is_refused(text):
    with pytest.raises(CourseError, match="Cannot read the fault script"):
        parse_script(text)

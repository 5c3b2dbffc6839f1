"""Does once, before the fork, what every child would otherwise do for itself.

The libraries import modules and build schemas on their first call of each kind.
"""

import ast
import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from autograder.lab import faults, simulate
from autograder.language import LANGUAGES, set_language
from autograder.learning.checks import check, recording


def warm(given: list[str]) -> None:
    gc.disable()  # imports make much and free little
    for source in given:
        with suppress(Exception):  # the child meets the same error, and reports it
            imports = [
                n for n in ast.parse(source).body if isinstance(n, ast.Import | ast.ImportFrom)
            ]
            exec(compile(ast.Module([*imports], []), "<given>", "exec"), {})
    for language in reversed(LANGUAGES):
        set_language(language)

    def rehearse() -> None:
        for provider, call in _calls():
            for script in ([503, "Paris"], [faults.drop()], [429], [401]):
                scripts: dict[str, Any] = {provider: script}
                simulate(call, **scripts)

    with recording():
        check(rehearse)


def _calls() -> Iterator[tuple[str, Callable[[], object]]]:
    """A call of each kind, for the libraries that the unit has imported."""
    if "langchain_openai" in sys.modules:
        from langchain_openai import ChatOpenAI

        for call in _langchain_calls(ChatOpenAI(model="gpt-4o-mini", max_retries=0)):
            yield "openai", call
    if "langchain_anthropic" in sys.modules:
        from langchain_anthropic import ChatAnthropic

        settings: dict[str, Any] = {"model": "claude-haiku-4-5", "max_retries": 0}
        for call in _langchain_calls(ChatAnthropic(**settings)):
            yield "anthropic", call
    if "llama_index.llms.openai" in sys.modules:
        yield from (("openai", call) for call in _llamaindex_calls())


def _langchain_calls(model: Any) -> list[Callable[[], object]]:
    from langchain_core.output_parsers import StrOutputParser
    from langchain_core.runnables import RunnableLambda

    chain = model.with_retry(stop_after_attempt=2) | StrOutputParser() | (lambda text: text)
    chain = chain.with_fallbacks([RunnableLambda(lambda text: text)])
    return [
        lambda: chain.invoke("Hi"),
        lambda: chain.ainvoke("Hi"),
        lambda: list(model.stream("Hi")),
    ]


def _llamaindex_calls() -> list[Callable[[], object]]:
    from llama_index.llms.openai import OpenAI

    llm = OpenAI(model="gpt-4o-mini", max_retries=1)
    calls: list[Callable[[], object]] = [lambda: llm.complete("Hi"), lambda: llm.acomplete("Hi")]
    if handbook := sys.modules.get("autograder.lab.handbook"):
        engine = handbook.handbook_index().as_query_engine(llm=llm)
        calls += [lambda: engine.query("Refunds?"), lambda: engine.aquery("Refunds?")]
    return calls

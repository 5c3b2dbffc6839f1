"""Keeps a learner's own keys, proxies and tracing settings away from the clients."""

import os

_PREFIXES = ("OPENAI_", "ANTHROPIC_", "LANGCHAIN_", "LANGSMITH_", "OTEL_")


def install() -> None:
    for name in list(os.environ):
        if name.upper().startswith(_PREFIXES) or name.upper().endswith("_PROXY"):
            del os.environ[name]
    os.environ.update(OPENAI_API_KEY="simulated", ANTHROPIC_API_KEY="simulated", NO_PROXY="*")

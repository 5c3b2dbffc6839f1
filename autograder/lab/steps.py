"""Steps: what a service does with one request."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

DEFAULT_TEXT = "Here is your answer."
Text = str | Callable[[str], str]


@dataclass(frozen=True)
class Step:
    description: str
    after: float
    status: int | None = 200  # None: the connection closes with no reply
    text: Text = DEFAULT_TEXT
    code: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    retry_at: float | None = None
    gap: float = 0.0  # between words
    fault: Literal["truncated", "stall", "dropped", "stream error", "ended early"] | None = None
    fault_after_words: int = 0
    stall: float = 0.0
    ack_lost: bool = False

    def text_for(self, prompt: str) -> str:
        return self.text(prompt) if callable(self.text) else self.text


def answer(text: Text = DEFAULT_TEXT, *, after: float = 1.0) -> Step:
    """Succeed after some seconds of silence. `text` may be a function of the prompt."""
    return Step("answer" if after == 1 else f"answer after {after:g} s", after, text=text)


def error(
    status: int,
    *,
    code: str | None = None,
    retry_after: float | None = None,
    retry_after_as: Literal["seconds", "milliseconds", "date"] = "seconds",
    headers: Mapping[str, str] | None = None,
    after: float = 0.1,
) -> Step:
    """An HTTP error. `code` may be "insufficient_quota" or "context_length_exceeded"."""
    if not 400 <= status <= 599:
        raise ValueError(f"An error status is between 400 and 599, not {status}.")
    sent, retry_at = dict(headers or {}), None
    if retry_after is not None:
        if retry_after_as == "date":
            retry_at = retry_after
        elif retry_after_as == "milliseconds":
            sent["retry-after-ms"] = str(round(retry_after * 1000))
        else:
            sent["retry-after"] = f"{retry_after:g}"
    notes = [f"{name}: {value}" for name, value in sent.items()]
    notes += [code] if code else []
    notes += [f"retry-after: a date {retry_at:g} s ahead"] if retry_at is not None else []
    description = f"{status} ({', '.join(notes)})" if notes else str(status)
    description += "" if after == 0.1 else f" after {after:g} s"
    return Step(description, after, status, code=code, headers=sent, retry_at=retry_at)


def drop(*, after: float = 0.1) -> Step:
    """Close the connection without a reply."""
    return Step("dropped connection", after, status=None)


def hang() -> Step:
    """Accept the request and never reply."""
    return Step("hang", math.inf, status=None)


def drip(text: Text = DEFAULT_TEXT, *, every: float, after: float | None = None) -> Step:
    """Succeed, one word at a time, `every` seconds apart, streamed or not."""
    first = every if after is None else after
    return Step(f"a word every {every:g} s", first, text=text, gap=every)


def truncated(text: Text = DEFAULT_TEXT, *, words: int, after: float = 1.0) -> Step:
    """A 200 that stops at the token limit after some words, and says so in its finish reason."""
    return Step("truncated answer", after, text=text, fault="truncated", fault_after_words=words)


def stall(
    text: Text = DEFAULT_TEXT, *, words: int, seconds: float = math.inf, every: float = 0.1
) -> Step:
    """Send some words, fall silent, and go on after `seconds` (by default, never)."""
    said = f"stall after {words} words" + (f" for {seconds:g} s" if seconds < math.inf else "")
    return Step(
        said, 1.0, text=text, gap=every, fault="stall", fault_after_words=words, stall=seconds
    )


def cut(text: Text = DEFAULT_TEXT, *, words: int, every: float = 0.1) -> Step:
    """Send some words, then lose the connection."""
    said = f"connection lost after {words} words"
    return Step(said, 1.0, text=text, gap=every, fault="dropped", fault_after_words=words)


def stream_error(text: Text = DEFAULT_TEXT, *, words: int, every: float = 0.1) -> Step:
    """Stream some words, then an error event. A request that is not streamed gets a 500."""
    said = f"error event after {words} words"
    return Step(said, 1.0, text=text, gap=every, fault="stream error", fault_after_words=words)


def end_early(text: Text = DEFAULT_TEXT, *, words: int, every: float = 0.1) -> Step:
    """Send some words, then close cleanly with no finish signal."""
    said = f"ends unfinished after {words} words"
    return Step(said, 1.0, text=text, gap=every, fault="ended early", fault_after_words=words)


def lost_ack(*, after: float = 5.0) -> Step:
    """Do the work (send the email), but let the caller time out without hearing so."""
    return Step("done, but acknowledgement lost", after, status=None, ack_lost=True)

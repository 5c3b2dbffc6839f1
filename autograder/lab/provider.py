"""The simulated provider: a request and a step in, a timed reply out. It does no waiting itself."""

import json
import math
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from email.utils import formatdate

from autograder.lab import wire
from autograder.lab.calls import OTHER_PRICE, PRICES, Call
from autograder.lab.steps import Step
from autograder.lab.world import World

_JSON = {"content-type": "application/json"}
_EVENTS = {"content-type": "text/event-stream"}


@dataclass(frozen=True)
class Reply:
    """Silence for `after` seconds, the status and headers, then each piece after its own delay.

    With the outcome "dropped", the connection breaks after the last piece, or before the
    headers if there is no status.
    """

    outcome: str
    after: float
    status: int | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    pieces: list[tuple[float, bytes]] = field(default_factory=list)


def respond(
    world: World, api: type[wire.Format], request: wire.Json, headers: Mapping[str, str]
) -> tuple[Call, Reply]:
    prompt, model = wire.prompt_of(request), request["model"]
    call, step = world.receive(
        api.name, prompt=prompt, model=model, body=request, headers=dict(headers)
    )
    if step.status == 200 or step.ack_lost:
        call.cost = PRICES.get(model, OTHER_PRICE)
    return call, _reply(step, api(model, len(prompt.split())), call)


def _reply(step: Step, api: wire.Format, call: Call) -> Reply:
    streamed = bool(call.body.get("stream"))
    if step.status is None:
        return Reply("dropped", step.after)
    if step.status != 200:
        return _error(step, api, step.status)
    if step.fault == "stream error" and not streamed:
        return _error(step, api, 500)

    words = re.findall(r"\s*\S+\s*", step.text_for(call.prompt))
    truncated = step.fault == "truncated"
    if truncated:
        words = words[: step.fault_after_words]
    if streamed:
        pieces = [api.opening(), *map(api.word, words), api.closing(words, truncated)]
    else:
        pieces = _split(json.dumps(api.whole(words, truncated)).encode(), len(words) + 2)
    # The opening and the first word come with the headers, and the closing with the last word.
    delays = [step.gap if 1 < place <= len(words) else 0.0 for place in range(len(pieces))]
    timed = list(zip(delays, pieces, strict=True))

    at = min(step.fault_after_words, len(words)) + 1
    if step.fault == "stall":
        timed[at] = (step.stall, pieces[at])
    elif step.fault in ("dropped", "ended early", "stream error"):
        timed[at:] = [(step.gap, api.stream_error() if step.fault == "stream error" else b"")]
    outcome = "ok" if step.fault in (None, "stall") else str(step.fault)
    return Reply(outcome, step.after, 200, _EVENTS if streamed else _JSON, timed)


def _error(step: Step, api: wire.Format, status: int) -> Reply:
    headers = {**_JSON, **step.headers}
    if step.retry_at is not None:
        moment = math.ceil(time.time() + step.after + step.retry_at)
        headers["retry-after"] = formatdate(moment, usegmt=True)
    body = json.dumps(api.error(status, step.code)).encode()
    return Reply(str(status), step.after, status, headers, [(0.0, body)])


def _split(body: bytes, parts: int) -> list[bytes]:
    return [body[len(body) * n // parts : len(body) * (n + 1) // parts] for n in range(parts)]

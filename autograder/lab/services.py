"""Scripted services other than the model providers: email, and any that a lesson names.

A 4xx raises ValueError. A 5xx or a dropped connection raises ConnectionError, and the work was
not done. A lost acknowledgement raises TimeoutError, and the work was done.
"""

from collections.abc import Callable

from autograder.lab.calls import Email
from autograder.lab.waiting import Exchange, awaiting, blocking
from autograder.lab.world import World, current_world

Work = Callable[[World], tuple[str, str]]  # gives the outcome and the reply


def send_email(to: str, body: str, idempotency_key: str | None = None) -> str:
    """Send an email and return its message id. A key seen before sends nothing again."""
    (message_id,) = blocking(_email(to, body, idempotency_key))
    return message_id


async def asend_email(to: str, body: str, idempotency_key: str | None = None) -> str:
    """`send_email` for async code."""
    (message_id,) = [reply async for reply in awaiting(_email(to, body, idempotency_key))]
    return message_id


def call_service(name: str, request: str = "") -> str:
    """Call the service that `simulate(..., services={name: script})` describes."""
    (reply,) = blocking(_serve(name, request, {}))
    return reply


async def acall_service(name: str, request: str = "") -> str:
    """`call_service` for async code."""
    (reply,) = [reply async for reply in awaiting(_serve(name, request, {}))]
    return reply


def _email(to: str, body: str, key: str | None) -> Exchange[str]:
    if not (isinstance(to, str) and isinstance(body, str)):
        kinds = f"{type(to).__name__} and {type(body).__name__}"
        raise TypeError(f"An email's address and body must be strings, not {kinds}.")

    def deliver(world: World) -> tuple[str, str]:
        for number, sent in enumerate(world.emails, 1):
            if key is not None and sent.idempotency_key == key:
                return "duplicate", f"message-{number}"
        world.emails.append(Email(to, body, key, world.now))
        return "ok", f"message-{len(world.emails)}"

    return _serve("email", f"{to}\n{body}", {"to": to, "idempotency_key": key}, deliver)


def _serve(
    name: str, request: str, body: dict[str, str | None], work: Work | None = None
) -> Exchange[str]:
    world = current_world()
    call, step = world.receive(name, prompt=request, body=body)
    try:
        yield float(step.after)
    except GeneratorExit:
        world.finish(call, "cancelled")
        raise
    if step.status != 200 and not step.ack_lost:
        world.finish(call, str(step.status or "dropped"))
        kind = ValueError if step.status and step.status < 500 else ConnectionError
        raise kind(f"{name}: {step.description}")
    outcome, reply = work(world) if work else ("ok", step.text_for(request))
    world.finish(call, "ack lost" if step.ack_lost else outcome)
    if step.ack_lost:
        raise TimeoutError(f"{name}: no acknowledgement after {step.after:g} s")
    yield reply

"""Answers the SDKs' HTTP requests in process, so that unchanged clients reach the lab."""

import functools
import json
import math
from collections.abc import AsyncIterator, Iterator
from typing import Any

import httpx2

from autograder.lab import wire
from autograder.lab.provider import Reply, respond
from autograder.lab.virtual.scheduler import current
from autograder.lab.virtual.unsupported import refuse
from autograder.lab.waiting import Exchange, awaiting, blocking
from autograder.lab.world import current_world

_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_real_send = httpx2.HTTPTransport.handle_request
_real_asend = httpx2.AsyncHTTPTransport.handle_async_request


def _api_for(request: httpx2.Request) -> type[wire.Format]:
    for api in wire.FORMATS:
        if (request.url.host, request.url.path) == (api.host, api.path):
            return api
    what = f"{request.method} {request.url.host}{request.url.path}"
    if scheduler := current():
        refuse(what, scheduler)
    raise httpx2.ConnectError(f"The lab lets nothing leave this machine: {what}", request=request)


def _exchange(request: httpx2.Request) -> Exchange[Any]:
    """The reply once its headers are due, then its bytes. Silence is held to the read timeout."""
    world = current_world()
    api, body = _api_for(request), json.loads(request.content)
    if body.get("tool_choice") not in (None, "auto", "none") and (scheduler := current()):
        refuse("tool_choice", scheduler)
    call, reply = respond(world, api, body, request.headers)
    limit = request.extensions.get("timeout", {}).get("read")
    limit = math.inf if limit is None else limit
    if limit < 0:
        world.finish(call, "cancelled")
        raise ValueError("Timeout value out of range")  # as a real socket does

    def silence(seconds: float) -> Iterator[float]:
        if seconds:
            yield float(min(seconds, limit))
        if seconds > limit:
            world.finish(call, "timeout")
            raise httpx2.ReadTimeout("timed out", request=request)

    try:
        yield from silence(reply.after)
        if reply.status is not None:
            yield reply
        for place, (delay, piece) in enumerate(reply.pieces, 1):
            yield from silence(delay)
            if place == len(reply.pieces):  # a client need not read on after the last piece
                world.finish(call, reply.outcome)
            yield piece
        if reply.outcome == "dropped":
            world.finish(call, "dropped")
            raise httpx2.RemoteProtocolError("The server closed the connection.", request=request)
    finally:
        scheduler = current()
        if scheduler and scheduler.stop_reason is None:
            world.finish(call, "cancelled")


class _Body(httpx2.SyncByteStream, httpx2.AsyncByteStream):
    def __init__(self, exchange: Exchange[Any], pieces: Any) -> None:
        self._exchange, self._pieces = exchange, pieces

    def __iter__(self) -> Iterator[bytes]:
        return self._pieces

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._pieces

    def close(self) -> None:
        self._exchange.close()

    async def aclose(self) -> None:
        self._exchange.close()


def _response(reply: Reply, body: _Body) -> httpx2.Response:
    return httpx2.Response(reply.status or 0, headers=dict(reply.headers), stream=body)


def _is_for_course_serve(request: httpx2.Request) -> bool:
    return request.url.host in _LOOPBACK and current() is None


def _send(self: httpx2.HTTPTransport, request: httpx2.Request) -> httpx2.Response:
    if _is_for_course_serve(request):
        return _real_send(self, request)
    exchange = _exchange(request)
    pieces = blocking(exchange)
    return _response(next(pieces), _Body(exchange, pieces))


async def _asend(self: httpx2.AsyncHTTPTransport, request: httpx2.Request) -> httpx2.Response:
    if _is_for_course_serve(request):
        return await _real_asend(self, request)
    exchange = _exchange(request)
    pieces = awaiting(exchange)
    return _response(await anext(pieces), _Body(exchange, pieces))


def install() -> None:
    # Every new client would read the system's certificates again, which takes tens of ms.
    defaults = vars(httpx2._transports.default)
    defaults["create_ssl_context"] = functools.cache(defaults["create_ssl_context"])
    httpx2.HTTPTransport.handle_request = _send  # type: ignore[method-assign]
    httpx2.AsyncHTTPTransport.handle_async_request = _asend  # type: ignore[method-assign]

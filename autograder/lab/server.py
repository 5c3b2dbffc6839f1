"""The simulated provider on a loopback port, in real time."""

import json
import math
import select
import threading
import time
from collections.abc import Callable, Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from autograder.lab import wire
from autograder.lab.calls import Call
from autograder.lab.provider import Reply, respond
from autograder.lab.scripts import Rule
from autograder.lab.world import World

MAX_BODY = 32 * 2**20


class ProviderServer(ThreadingHTTPServer):
    """Answers each request as its provider's script says, then hands its `Call` to `report`."""

    request_queue_size = 256  # a stampede must reach the script, and not fail in the backlog

    def __init__(self, port: int, rules: Mapping[str, Rule], report: Callable[[Call], None]):
        super().__init__(("127.0.0.1", port), _Handler)
        began = time.monotonic()
        self.world = World(rules, lambda: time.monotonic() - began, math.inf)
        self.report = report
        self.one_at_a_time = threading.Lock()  # scripts keep state

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_port}"


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: ProviderServer

    def do_POST(self) -> None:
        self.close_connection = True
        api = next((api for api in wire.FORMATS if api.path == urlsplit(self.path).path), None)
        length = self.headers.get("content-length", "")
        if api is None:
            return self._refuse(404, f"Served here: {', '.join(f.path for f in wire.FORMATS)}")
        if not length.isdecimal() or int(length) > MAX_BODY:
            return self._refuse(413, f"Send a Content-Length of at most {MAX_BODY} bytes.")
        try:
            request = json.loads(self.rfile.read(int(length)))
            headers = {name.lower(): value for name, value in self.headers.items()}
            with self.server.one_at_a_time:
                call, reply = respond(self.server.world, api, request, headers)
                self.server.world.calls.clear()  # a server may run for days
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            return self._refuse(400, f"Send JSON with a model and messages ({error!r}).")
        try:
            self._play(reply)
            self.server.world.finish(call, reply.outcome)
        except OSError:
            self.server.world.finish(call, "cancelled")
        self.server.report(call)

    def _play(self, reply: Reply) -> None:
        self._stay_silent(reply.after)
        if reply.status is None:
            return
        self._begin(reply.status, {**reply.headers, "transfer-encoding": "chunked"})
        for delay, piece in reply.pieces:
            self._stay_silent(delay)
            if piece:  # an empty chunk would end the body
                self.wfile.write(b"%x\r\n%b\r\n" % (len(piece), piece))
        if reply.outcome != "dropped":
            self.wfile.write(b"0\r\n\r\n")

    def _stay_silent(self, seconds: float) -> None:
        timeout = None if seconds == math.inf else seconds
        if select.select([self.connection], [], [], timeout)[0]:
            raise ConnectionAbortedError("The client hung up.")

    def _refuse(self, status: int, message: str) -> None:
        body = json.dumps({"error": {"type": "invalid_request_error", "message": message}}).encode()
        self._begin(status, {"content-type": "application/json", "content-length": str(len(body))})
        self.wfile.write(body)

    def _begin(self, status: int, headers: Mapping[str, str]) -> None:
        self.send_response(status)
        for name, value in {**headers, "connection": "close"}.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, format: str, *args: object) -> None:
        """`report` tells of each request."""

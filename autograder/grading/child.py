"""The process that runs student code. It takes one step at a time from the grader."""

import json
import os
import sys
import tempfile
import threading
from collections.abc import Callable
from typing import IO, Any

import psutil

from autograder.grading.confinement import Confinement
from autograder.grading.launching import home_at
from autograder.grading.limits import Limits
from autograder.grading.session import Session


def serve(reading: int, writing: int, confinement: Confinement | None) -> None:
    requests, replies = open(os.dup(reading), "rb"), open(os.dup(writing), "wb")  # noqa: SIM115
    nothing = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1, 2):
        os.dup2(nothing, standard)
    # Held here, so that patching the json module changes no reply.
    encode, decode = json.JSONEncoder().encode, json.JSONDecoder().decode
    _send(replies, str(os.getpid()))
    start = decode(requests.readline().decode())
    try:
        _move_in(start, confinement)
        session = Session(start["given"], start["answers"], start["language"], start["seed"])
    except Exception as error:
        return _send(replies, encode({"token": start["token"], "error": repr(error)}))
    _send(replies, encode({"token": start["token"]}))

    run_cell: Callable[..., dict[str, Any]] = session.run_cell
    run_test: Callable[..., dict[str, Any]] = session.run_test
    for line in requests:
        request = decode(line.decode())
        token = request.pop("token")
        reply = run_test(**request) if "test" in request else run_cell(**request)
        _send(replies, encode(reply | {"token": token}))


def _send(replies: IO[bytes], text: str) -> None:
    replies.write(text.encode() + b"\n")
    replies.flush()


def _move_in(start: dict[str, Any], confinement: Confinement | None) -> None:
    scratch = tempfile.tempdir = start["scratch"]
    os.chdir(scratch)
    os.environ.update(home_at(scratch))
    os.environ.pop("PYTHONPATH", None)
    sys.path.append(scratch)  # last, so that a student's file replaces no library
    if confinement:
        confinement.enter(scratch, Limits(**start["limits"]))
    else:
        threading.Thread(target=_end_with, args=(start["grader"],), daemon=True).start()


def _end_with(grader: int) -> None:
    process, pause = psutil.Process(grader), threading.Event()
    while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
        pause.wait(2)
    os._exit(1)


def main() -> None:
    try:
        serve(0, 1, None)
    finally:
        os._exit(0)

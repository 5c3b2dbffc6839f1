"""The grader's side of a process that runs student code: starting it, asking it, ending it."""

import json
import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import ExitStack, suppress
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any

from autograder.grading import launching
from autograder.grading.files import Files
from autograder.grading.limits import Limits
from autograder.grading.notes import Note, note
from autograder.grading.watchdog import Watchdog

_MAX_REPLY_BYTES = 200_000


class Ended(Exception):
    """The process is gone, and the step that it was running did not finish."""

    def __init__(self, why: Note) -> None:
        super().__init__(why.kind)
        self.why = why


class Process:
    """A process in a scratch folder of its own, with the master's setup already run."""

    def __init__(self, start: dict[str, Any], files: Files, confined: bool, limits: Limits) -> None:
        with ExitStack() as cleanup:
            nursery = launching.nursery() if confined else None
            scratch = Path(
                tempfile.mkdtemp(prefix="grading-", dir=nursery.folder if nursery else None)
            )
            cleanup.callback(_remove, scratch)
            _copy_in(files, scratch)
            pipes = nursery.fork(start["given"]) if nursery else launching.spawn(scratch)
            self._requests, self._replies = cleanup.enter_context(pipes)
            # Its own word, since on Windows the process that we started is only a launcher.
            if not (pid := self._replies.readline()):
                raise RuntimeError("The process that runs notebooks did not start.")
            self._watchdog = cleanup.enter_context(Watchdog(int(pid), scratch, limits))
            place = {"scratch": str(scratch), "limits": asdict(limits), "grader": os.getpid()}
            reply = _exchange(self._requests, self._replies, start | place)
            if reply is None or reply.get("error"):
                why = reply["error"] if reply else "They ended the process."
                raise RuntimeError(f"The master's setup and locked cells failed. {why}")
            self.close = cleanup.pop_all().close

    def ask(self, request: dict[str, Any]) -> dict[str, Any]:
        self._watchdog.begin_step()
        reply = _exchange(self._requests, self._replies, request)
        why = self._watchdog.end_step()
        if why or reply is None:
            raise Ended(why or note("died"))
        return reply


def _exchange(
    requests: IO[bytes], replies: IO[bytes], request: dict[str, Any]
) -> dict[str, Any] | None:
    """Only a reply that quotes this request's token proves that the step ran to its end."""
    token = secrets.token_hex(16)
    try:
        requests.write(json.dumps(request | {"token": token}).encode() + b"\n")
        requests.flush()
        reply = json.loads(replies.readline(_MAX_REPLY_BYTES))
    except (OSError, ValueError, RecursionError):
        return None
    return reply if isinstance(reply, dict) and reply.get("token") == token else None


def _copy_in(files: Files, scratch: Path) -> None:
    for name, content in files.items():
        path = (scratch / name).resolve()
        if content is not None and path.is_relative_to(scratch.resolve()):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


def _remove(scratch: Path) -> None:
    with suppress(RecursionError):
        shutil.rmtree(scratch, ignore_errors=True)
    if scratch.exists() and os.name == "posix":  # nested too deep, or made unreadable
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, scratch], capture_output=True, check=False)

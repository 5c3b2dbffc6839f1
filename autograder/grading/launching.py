"""Starts processes that hold nothing of the grader's: no secret in memory or the environment."""

import atexit
import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

Pipes = tuple[IO[bytes], IO[bytes]]  # for requests, and for replies
# Only where to find shared libraries.
_INHERITED = ("SYSTEMROOT", "PATH") if os.name == "nt" else ("LD_LIBRARY_PATH",)
_FIXED = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "TZ": "UTC0",
    "MPLBACKEND": "agg",
    "OPENBLAS_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",
}


def home_at(folder: Path | str) -> dict[str, str]:
    return dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"), str(folder))


def _python(module: str, home: Path, stdin: socket.socket | None) -> subprocess.Popen[bytes]:
    package_parent = str(Path(__file__).parents[2])
    path = os.pathsep.join([*filter(os.path.isabs, sys.path), package_parent])
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    # Not `-m`: the lab takes whatever runs as `__main__` for the learner's own code.
    program = f"from autograder.grading.{module} import main; main()"
    return subprocess.Popen(
        [sys.executable, "-P", "-W", "ignore", "-c", program],
        stdin=stdin.fileno() if stdin else subprocess.PIPE,
        stdout=subprocess.DEVNULL if stdin else subprocess.PIPE,
        cwd=home,
        env={**inherited, **_FIXED, **home_at(home), "PYTHONPATH": path},
        start_new_session=True,
    )


@contextmanager
def spawn(scratch: Path) -> Iterator[Pipes]:
    """A new interpreter, on any system. It is not confined."""
    process = _python("child", scratch, None)
    with suppress(BrokenPipeError), process:
        assert process.stdin and process.stdout
        try:
            yield process.stdin, process.stdout
        finally:
            process.kill()


class Nursery:
    """A handle on the process that imports the libraries once and forks confined children."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="grading-"))
        self._line, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self.process = _python("nursery", self.folder, theirs)
        atexit.register(self._close)

    @contextmanager
    def fork(self, given: list[str]) -> Iterator[Pipes]:
        """The nursery sees only the unit's setup. All else goes straight to the child."""
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self._line, [json.dumps(given).encode()], [theirs.fileno()])
        with suppress(BrokenPipeError), ours, ours.makefile("wb") as to, ours.makefile("rb") as fro:
            yield to, fro

    def _close(self) -> None:
        self._line.close()  # which it takes as the order to clean up and go
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(10)


_nurseries: dict[int, Nursery] = {}  # by process, in case ours was forked
_starting = threading.Lock()


def nursery() -> Nursery:
    with _starting:
        mine = _nurseries.get(os.getpid())
        if mine is None or mine.process.poll() is not None:
            mine = _nurseries[os.getpid()] = Nursery()
        return mine

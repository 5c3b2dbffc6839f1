"""Imports the libraries once, then forks a confined child for each request. Linux only.

It never sees a solution, a test or a student's work, so no child can find one in its memory.
"""

import gc
import json
import os
import shutil
import signal
import socket
import traceback
from contextlib import suppress

from autograder.grading import child, warmup
from autograder.grading.confinement import Confinement

_MAX_REQUEST_BYTES = 2**20


def main() -> None:
    line, home = socket.socket(fileno=0), os.getcwd()
    try:
        _serve(line)
    except Exception:
        traceback.print_exc()
    finally:  # the grader has gone, perhaps killed, and nothing of ours may outlast it
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        os.killpg(0, signal.SIGTERM)
        shutil.rmtree(home, ignore_errors=True)
        os.killpg(0, signal.SIGKILL)


def _serve(line: socket.socket) -> None:
    confinement = Confinement()
    seen = set()
    while True:
        request, descriptors, _flags, _address = socket.recv_fds(line, _MAX_REQUEST_BYTES, 1)
        if not request:
            return
        if request not in seen:
            seen.add(request)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # an import may run a program
            warmup.warm(json.loads(request))
            signal.signal(signal.SIGCHLD, _reap)
            gc.freeze()  # or each child's collector would copy every page
            gc.enable()
        if os.fork() == 0:
            try:
                child.serve(descriptors[0], descriptors[0], confinement)
            finally:
                os._exit(1)
        os.close(descriptors[0])


def _reap(*_signal: object) -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass

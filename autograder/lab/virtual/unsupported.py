"""Ways of waiting that virtual time cannot follow. They stop the run and say so."""

import functools
import multiprocessing.process
import os
import platform
import signal
import socket
import subprocess
from typing import Any, NoReturn

from autograder.lab.virtual.event_loop import VirtualLoop
from autograder.lab.virtual.patching import divert
from autograder.lab.virtual.scheduler import Scheduler
from autograder.language import _

_UNSUPPORTED: list[tuple[str, Any, str]] = [
    ("signal.alarm", signal, "alarm"),
    ("signal.setitimer", signal, "setitimer"),
    ("signal.signal", signal, "signal"),
    ("subprocess", subprocess.Popen, "_execute_child"),
    ("subprocess", VirtualLoop, "_make_subprocess_transport"),
    ("multiprocessing", multiprocessing.process.BaseProcess, "start"),
    ("os.system", os, "system"),
    ("os.fork", os, "fork"),
    ("socket", socket, "getaddrinfo"),
    ("socket", socket.socket, "connect"),
    ("socket", socket.socket, "connect_ex"),
    ("socket", VirtualLoop, "create_connection"),
]


def refuse(what: str, scheduler: Scheduler, *args: Any, **kwargs: Any) -> NoReturn:
    reason = _(
        "The lab cannot simulate {what}, so it cannot judge this code. "
        "It can simulate sleeps, threads, asyncio and chat requests to OpenAI and Anthropic."
    )
    scheduler.stop(reason.format(what=what), simulated=False)


def install() -> None:
    platform.platform()  # the SDKs ask for this, and the first call can start a process
    for what, owner, name in _UNSUPPORTED:
        if hasattr(owner, name):
            divert(owner, name, functools.partial(refuse, what))

"""Runs a simulation's threads one at a time, and moves the clock only when all of them wait.

Taking turns in a fixed order is what makes concurrent waits overlap and every run repeat.
"""

import _thread
import ctypes
import math
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NoReturn

from autograder.language import _

# A power of two, so that sums of times are exact and `now - then >= 30` holds after sleep(30).
TICK = 2.0**-20
# How long we watch a wait that nothing will end, or work left running after the call returned.
WATCH = 600.0
MAX_WAITS = 300_000
# Code that polls this often at one instant is waiting for time to pass, so each poll takes some.
_POLLS_PER_INSTANT = 20_000
_POLL_TAKES = 2.0**-7
# A thread that swallows this many stops (a bare `except:`) is never run again.
_STOPS_BEFORE_PARKING = 20

_start_thread = threading.Thread.start


class Stopped(BaseException):
    """Unwinds a thread whose simulation is over."""


def _held_lock() -> _thread.LockType:
    lock = _thread.allocate_lock()
    lock.acquire()
    return lock


@dataclass(eq=False)
class _Member:
    thread: threading.Thread
    turn: _thread.LockType = field(default_factory=_held_lock)
    ready: Callable[[], object] | None = None
    wake_at: float = 0.0
    stops: int = 0


class _Membership(threading.local):
    scheduler: "Scheduler | None" = None


_here = _Membership()


def current() -> "Scheduler | None":
    """The scheduler of the calling thread, or None outside a simulation."""
    return _here.scheduler


class Scheduler:
    def __init__(self, time_limit: float) -> None:
        self.now = 0.0
        self.time_limit = time_limit
        self.stop_reason: str | None = None
        self.simulated = True
        self.done: dict[threading.Thread, bool] = {}
        self.pools: dict[Any, Any] = {}
        self._waiting: list[_Member] = []
        self._running: _Member
        self._waits = 0
        self._polls = 0
        self._all_ended = _held_lock()

    def run(self, main: Callable[[], None], patience: float) -> None:
        """Block until every thread has ended, or none has waited for `patience` real seconds."""
        self.start(threading.Thread(target=main))
        try:
            self._pass_turn()
            idle, seen = 0.0, 0
            while not self._all_ended.acquire(timeout=0.25):
                idle, seen = (idle + 0.25 if seen == self._waits else 0.0), self._waits
                if idle >= patience:
                    self.simulated = False
                    self._break_in(
                        _(
                            "The code ran for {seconds:g} real seconds without a request or a wait "
                            "that the lab can simulate. Look for a loop that never ends."
                        ).format(seconds=patience)
                    )
                    return
        except BaseException:  # an interrupt from the notebook
            self._break_in("")
            raise

    def start(self, thread: threading.Thread) -> None:
        """Start a thread that runs only when its turn comes."""
        member, work = _Member(thread, wake_at=self.now), thread.run

        def take_part() -> None:
            member.turn.acquire()
            try:
                _here.scheduler = self
                if self.stop_reason is None:
                    work()
            except Stopped:
                pass
            except BaseException as error:  # report it while this thread still has the turn
                failure = (type(error), error, error.__traceback__, thread)
                threading.excepthook(threading.ExceptHookArgs(failure))
            finally:
                _here.scheduler = None
                self.done[thread] = True
                self._pass_turn()

        thread.run = take_part  # type: ignore[method-assign]
        thread.daemon = True  # a parked thread must not keep the interpreter alive
        caller, _here.scheduler = _here.scheduler, None  # Thread.start waits, in real time
        try:
            _start_thread(thread)
        finally:
            _here.scheduler = caller
        self.done[thread] = False
        self._waiting.append(member)

    def wait(self, timeout: float | None = None, until: Callable[[], object] | None = None) -> bool:
        """Give way until `until()` holds (True) or `timeout` virtual seconds have passed."""
        self._waits += 1
        if self._waits > MAX_WAITS:
            self.stop(_("The code waited {count} times without finishing.").format(count=MAX_WAITS))
        self.raise_if_stopped()
        if timeout is not None and timeout <= 0:
            timeout = _POLL_TAKES if self.is_polling() else 0.0
        me = self._running
        me.ready = until
        me.wake_at = math.inf
        if timeout is not None and timeout < math.inf:
            me.wake_at = self.now + math.ceil(timeout / TICK) * TICK
        self._waiting.append(me)
        self._pass_turn()
        me.turn.acquire()
        self.raise_if_stopped()
        return bool(until and until())

    def is_polling(self) -> bool:
        """Count one look at the clock, and say whether there have been too many at this instant."""
        self._polls += 1
        return self._polls > _POLLS_PER_INSTANT

    def stop(self, reason: str, simulated: bool = True) -> NoReturn:
        """End the simulation from inside. The first reason given is the one reported."""
        if self.stop_reason is None:
            self.stop_reason, self.simulated = reason, simulated
        self._running.stops += 1
        if self._running.stops > _STOPS_BEFORE_PARKING:
            self._pass_turn()
            _held_lock().acquire()
        raise Stopped(reason)

    def raise_if_stopped(self) -> None:
        if self.stop_reason is not None:
            self.stop(self.stop_reason)

    def _pass_turn(self) -> None:
        if not self._waiting:
            self._all_ended.release()
            return
        self._running = self._next_ready() or self._advance()
        self._waiting.remove(self._running)
        self._running.turn.release()

    def _next_ready(self) -> _Member | None:
        if self.stop_reason is not None:
            return self._waiting[0]
        for member in self._waiting:
            if member.wake_at <= self.now or (member.ready and member.ready()):
                return member
        return None

    def _advance(self) -> _Member:
        first = min(self._waiting, key=lambda member: member.wake_at)
        if first.wake_at - self.now > _POLL_TAKES:
            self._polls = 0
        if first.wake_at == math.inf:
            self.now = min(self.now + WATCH, self.time_limit)
            self.stop_reason = _("The code was still waiting, and nothing would ever end the wait.")
        elif first.wake_at > self.time_limit:
            self.now = self.time_limit
            self.stop_reason = _("The code was still running at the lab's time limit.")
        else:
            self.now = first.wake_at
        return first

    def _break_in(self, reason: str) -> None:
        """Stop from outside, when the running thread may never come back to the scheduler."""
        self.stop_reason = self.stop_reason or reason
        for _attempt in range(_STOPS_BEFORE_PARKING):
            if self._all_ended.acquire(timeout=0.05):
                return
            stuck = ctypes.c_ulong(self._running.thread.ident or 0)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(stuck, ctypes.py_object(Stopped))

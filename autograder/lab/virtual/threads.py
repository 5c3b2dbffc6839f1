"""Threads, locks and thread pools that take turns under the scheduler.

Events, conditions, semaphores, queues and futures are all built on locks, so they follow.
"""

import _thread
import queue
import threading
import weakref
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from autograder.lab.virtual.patching import called_from_notebook, divert
from autograder.lab.virtual.scheduler import Scheduler, current
from autograder.language import _

# Python's own default depends on the number of cores, and a verdict must not.
DEFAULT_WORKERS = 32

_real_rlock, _real_simple_queue = threading.RLock, queue.SimpleQueue
_real_start, _real_join = threading.Thread.start, threading.Thread.join
_real_is_alive, _real_pool_init = threading.Thread.is_alive, ThreadPoolExecutor.__init__
_started_by_notebook: weakref.WeakSet[threading.Thread] = weakref.WeakSet()


class Lock:
    """A real lock, unless a simulation or a notebook makes it: then waiting for it gives way."""

    _lock: _thread.LockType

    def __new__(cls) -> Any:
        return cls.yielding() if current() or called_from_notebook() else _thread.allocate_lock()

    @classmethod
    def yielding(cls) -> "Lock":
        lock = object.__new__(cls)
        lock._at_fork_reinit()
        return lock

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        scheduler = current()
        if scheduler is None or not blocking:
            return self._lock.acquire(blocking, timeout)
        if self._lock.locked():
            _refuse_if_an_outside_thread_runs(scheduler)
            scheduler.wait(None if timeout < 0 else timeout, lambda: not self._lock.locked())
        return self._lock.acquire(False)

    __enter__ = acquire

    def release(self) -> None:
        self._lock.release()

    def __exit__(self, *error: object) -> None:
        self._lock.release()

    def locked(self) -> bool:
        return self._lock.locked()

    def _at_fork_reinit(self) -> None:
        self._lock = _thread.allocate_lock()


def _rlock() -> Any:
    if not (current() or called_from_notebook()):
        return _real_rlock()
    lock = threading._PyRLock()  # type: ignore[attr-defined]
    lock._block = Lock.yielding()
    return lock


class SimpleQueue(queue._PySimpleQueue):  # type: ignore[name-defined]
    def __new__(cls) -> Any:
        if cls is not SimpleQueue or current() or called_from_notebook():
            return object.__new__(cls)
        return _real_simple_queue()


def _refuse_if_an_outside_thread_runs(scheduler: Scheduler) -> None:
    if any(_real_is_alive(thread) for thread in _started_by_notebook):
        reason = _(
            "The lab cannot simulate a thread that was started before the simulation. "
            "Start it inside your function, and restart the kernel to end the old one."
        )
        scheduler.stop(reason, simulated=False)


def _start(thread: threading.Thread) -> None:
    if scheduler := current():
        return scheduler.start(thread)
    if called_from_notebook():
        _started_by_notebook.add(thread)
    _real_start(thread)


def _join(scheduler: Scheduler, thread: threading.Thread, timeout: float | None = None) -> None:
    if thread in scheduler.done:
        scheduler.wait(timeout, lambda: scheduler.done[thread])
    else:
        _refuse_if_an_outside_thread_runs(scheduler)
        _real_join(thread, timeout)


def _is_alive(scheduler: Scheduler, thread: threading.Thread) -> bool:
    return not scheduler.done[thread] if thread in scheduler.done else _real_is_alive(thread)


@dataclass
class _Pool:
    """A pool's state in one simulation. No worker idles, so the pool can serve the next one."""

    jobs: deque[tuple[Future[Any], Callable[[], Any]]] = field(default_factory=deque)
    workers: int = 0

    def work(self, pool: ThreadPoolExecutor) -> None:
        if pool._initializer:
            pool._initializer(*pool._initargs)
        while self.jobs:
            future, job = self.jobs.popleft()
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(job())
                except BaseException as error:
                    future.set_exception(error)
        self.workers -= 1


def _init_pool(pool: Any, max_workers: int | None = None, *args: Any, **kwargs: Any) -> None:
    if max_workers is None and (current() or called_from_notebook()):
        max_workers = DEFAULT_WORKERS
    _real_pool_init(pool, max_workers, *args, **kwargs)


def _submit(
    scheduler: Scheduler, pool: ThreadPoolExecutor, job: Any, /, *args: Any, **kwargs: Any
) -> Future[Any]:
    scheduler.raise_if_stopped()
    if pool._shutdown:
        raise RuntimeError("cannot schedule new futures after shutdown")
    state = scheduler.pools.setdefault(pool, _Pool())
    future: Future[Any] = Future()
    state.jobs.append((future, lambda: job(*args, **kwargs)))
    if state.workers < pool._max_workers:
        state.workers += 1
        scheduler.start(threading.Thread(target=state.work, args=(pool,)))
    scheduler.wait(0)  # a free worker picks the job up at once, so it can no longer be cancelled
    return future


def _shutdown(
    scheduler: Scheduler, pool: ThreadPoolExecutor, wait: bool = True, cancel_futures: bool = False
) -> None:
    pool._shutdown = True
    state = scheduler.pools.setdefault(pool, _Pool())
    while cancel_futures and state.jobs:
        state.jobs.pop()[0].cancel()
    if wait:
        scheduler.wait(until=lambda: not state.workers)


def install() -> None:
    vars(threading).update(Lock=Lock, _allocate_lock=Lock, RLock=_rlock)
    vars(queue).update(SimpleQueue=SimpleQueue)
    threading.Thread.start = _start  # type: ignore[method-assign, assignment]
    ThreadPoolExecutor.__init__ = _init_pool  # type: ignore[method-assign, assignment]
    divert(threading.Thread, "join", _join)
    divert(threading.Thread, "is_alive", _is_alive)
    divert(ThreadPoolExecutor, "submit", _submit)
    divert(ThreadPoolExecutor, "shutdown", _shutdown)

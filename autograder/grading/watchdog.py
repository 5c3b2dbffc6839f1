"""Holds a process to its limits from outside, in the same way on every system."""

import os
import threading
from contextlib import suppress
from pathlib import Path
from typing import Self

import psutil

from autograder.grading.limits import MAX_SCRATCH_FILES, MAX_THREADS, MIB, Limits
from autograder.grading.notes import Note, note

_INTERVAL = 0.05
# A process that gets no CPU time in this many looks is waiting, however busy the machine is.
_LOOKS_PER_SECOND = 20
_CPU_TICK = 0.011


class Watchdog:
    def __init__(self, pid: int, scratch: Path, limits: Limits) -> None:
        self._process, self._scratch, self._limits = psutil.Process(pid), scratch, limits
        self._room = limits.disk_mib * MIB + _size(scratch)
        self._step = 0  # the setup is step 0: it is the master's, and its imports take a while
        self._why: Note | None = None
        self._finished = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._finished.set()
        self._thread.join()
        self._kill()

    def begin_step(self) -> None:
        self._step += 1

    def end_step(self) -> Note | None:
        """The limit that the step broke. What it hoarded must not be held against the next."""
        with suppress(psutil.Error):
            return self._why or self._hoarding()
        return self._why

    def _watch(self) -> None:
        limits, step = self._limits, -1
        began = second_began = 0.0
        looks = idle = 0
        with suppress(psutil.Error):
            while not self._finished.wait(_INTERVAL):
                used = sum(self._process.cpu_times()[:2])
                if step != self._step:
                    step, began, second_began, looks, idle = self._step, used, used, 0, 0
                looks += 1
                if looks % _LOOKS_PER_SECOND == 0:
                    idle, second_began = idle + (used - second_began < _CPU_TICK), used
                allowance = limits if step else Limits(cpu_seconds=300)
                if used - began > allowance.cpu_seconds:
                    self._why = note("cpu", seconds=limits.cpu_seconds)
                elif idle >= allowance.idle_seconds or looks * _INTERVAL > limits.total_seconds:
                    self._why = note("idle", seconds=limits.idle_seconds)
                elif self._process.num_threads() > MAX_THREADS:
                    self._why = note("threads", count=MAX_THREADS)
                else:
                    self._why = self._hoarding()
                if self._why:
                    return self._kill(descendants=True)

    def _hoarding(self) -> Note | None:
        if self._process.memory_info().rss > self._limits.memory_mib * MIB:
            return note("memory", size=self._limits.memory_mib)
        if _size(self._scratch) > self._room:
            return note("disk", size=self._limits.disk_mib)
        return None

    def _kill(self, descendants: bool = False) -> None:
        # An unconfined process can have children, which would keep its pipes open.
        with suppress(psutil.Error):
            for child in self._process.children(recursive=True) if descendants else ():
                with suppress(psutil.Error):
                    child.kill()
            self._process.kill()


def _size(top: Path) -> float:
    """Bytes in a folder: infinitely many if it has too many files, or hides some."""
    folders, total, count = [str(top)], 0, 0
    while folders:
        try:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    count += 1
                    if count > MAX_SCRATCH_FILES:
                        return float("inf")
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
                    else:
                        total += entry.stat(follow_symlinks=False).st_size
        except (FileNotFoundError, NotADirectoryError):
            continue  # removed while we looked
        except OSError:
            return float("inf")
    return total

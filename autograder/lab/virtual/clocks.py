"""`time` and `datetime`, on the scheduler's clock."""

import ctypes
import datetime
import gc
import math
import operator
import sys
import time
from collections.abc import Callable
from types import BuiltinFunctionType, ModuleType
from typing import Any

from autograder.lab.virtual.patching import called_from_notebook
from autograder.lab.virtual.scheduler import current

_REAL = {name: getattr(time, name) for name in ("time", "monotonic", "perf_counter")}
# What each clock reads when the current simulation starts.
_origins = dict.fromkeys(_REAL, 0)
# Time between simulations, so that a limiter or breaker kept from the last one has recovered.
_REST = 3600


def begin_simulation() -> None:
    for name, real in _REAL.items():
        _origins[name] = max(_origins[name], math.ceil(real()))


def end_simulation(lasted: float) -> None:
    for name in _origins:
        _origins[name] += math.ceil(lasted) + _REST


class _Replacement:
    """An object, not a function: like a builtin, it must not bind as a class attribute."""

    def __init__(self, real: Callable[..., Any]) -> None:
        self.real = real
        self.__name__ = self.__qualname__ = real.__name__
        self.__doc__ = real.__doc__

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_time, (self.__name__,)


def _from_time(name: str) -> Any:
    return getattr(time, name)


class _Clock(_Replacement):
    def __call__(self) -> float:
        scheduler = current()
        if scheduler is None:
            return self.real()
        if called_from_notebook() and scheduler.is_polling():
            scheduler.wait(0)
        name = self.__name__.removesuffix("_ns")
        if name == self.__name__:
            return _origins[name] + scheduler.now
        return _origins[name] * 10**9 + round(scheduler.now * 1e9)


class _Sleep(_Replacement):
    def __call__(self, seconds: float, /) -> None:
        scheduler = current()
        if scheduler is None:
            return self.real(seconds)
        if not isinstance(seconds, float):
            seconds = operator.index(seconds)
        if not 0 <= seconds < math.inf:
            self.real(seconds)  # raises what it would in production
        scheduler.wait(seconds)


def install() -> None:
    clocks = [getattr(time, name + suffix) for name in _REAL for suffix in ("", "_ns")]
    replacements = {real: _Clock(real) for real in clocks} | {time.sleep: _Sleep(time.sleep)}
    # Every module, since some have already run `from time import sleep`.
    for module in list(sys.modules.values()):
        names = vars(module) if isinstance(module, ModuleType) else {}
        for name, value in list(names.items()):
            if type(value) is BuiltinFunctionType and value in replacements:
                names[name] = replacements[value]
    _install_datetime()


def _install_datetime() -> None:
    # The type's own dictionary: a subclass would miss every earlier `from datetime import ...`.
    methods = gc.get_referents(datetime.datetime.__dict__)[0]
    real_now, real_utcnow = methods["now"], methods["utcnow"]

    def now(cls: type[datetime.datetime], tz: datetime.tzinfo | None = None) -> datetime.datetime:
        scheduler = current()
        if scheduler is None:
            return real_now(cls, tz)
        if called_from_notebook() and scheduler.is_polling():
            scheduler.wait(0)
        return cls.fromtimestamp(time.time(), tz)

    def utcnow(cls: type[datetime.datetime]) -> datetime.datetime:
        return cls.now(datetime.UTC).replace(tzinfo=None) if current() else real_utcnow(cls)

    methods.update(now=classmethod(now), utcnow=classmethod(utcnow))
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(datetime.datetime))

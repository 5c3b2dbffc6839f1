"""Runs one description of an exchange, a generator that yields its waits, sync or async."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Generator, Iterator
from contextlib import closing
from typing import TypeVar

from autograder.lab.virtual.scheduler import current

T = TypeVar("T")
Exchange = Generator[float | T, None, None]  # a float is a wait; anything else is for the caller


def blocking(exchange: Exchange[T]) -> Iterator[T]:
    with closing(exchange):
        for item in exchange:
            if not isinstance(item, float):
                yield item
            elif scheduler := current():
                scheduler.wait(item)
            else:
                time.sleep(item)


async def awaiting(exchange: Exchange[T]) -> AsyncIterator[T]:
    with closing(exchange):
        for item in exchange:
            if not isinstance(item, float):
                yield item
            elif item == math.inf:
                await asyncio.Event().wait()
            else:
                await asyncio.sleep(item)

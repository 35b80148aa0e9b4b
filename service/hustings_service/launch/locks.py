"""Working on files that other processes share, without holding up the event loop."""

import asyncio
from collections.abc import Callable
from typing import IO, TypeVar

from hustings_service.launch import system

_T = TypeVar("_T")
_PAUSE = 0.1


async def take_lock(file: IO[bytes]) -> None:
    """Return once the file is locked, which it stays until it is closed."""
    while not system.try_lock(file):  # noqa: ASYNC110 - another process holds it
        await asyncio.sleep(_PAUSE)


async def to_the_end(work: Callable[[], _T]) -> _T:
    """Do it in a thread. That cannot be called off, and a lock or a folder must be held for as long as it works."""
    task = asyncio.ensure_future(asyncio.to_thread(work))
    try:
        return await asyncio.shield(task)
    finally:
        await asyncio.wait([task])

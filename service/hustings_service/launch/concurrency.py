"""Waiting for locks, threads and groups of tasks, in ways that are safe to cancel."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable
from typing import IO, Any, TypeVar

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


async def together(work: Iterable[Coroutine[Any, Any, None]]) -> None:
    """Do it all at once. If one fails, stop the rest, and raise its error as it is."""
    try:
        async with asyncio.TaskGroup() as group:
            for each in work:
                group.create_task(each)
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None

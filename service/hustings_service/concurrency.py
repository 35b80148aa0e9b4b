"""Plumbing for asyncio: the event loop, and ways to wait for threads, tasks and changes that are safe to cancel."""

import asyncio
import os
from collections.abc import Callable, Coroutine, Iterable
from typing import Any, TypeVar

from hustings_service.errors import SetupError

_users: set[int] = set()
"""The ids of the processes that have made a loop. A fork inherits it, but not the threads that gRPC then started."""

_T = TypeVar("_T")


def new_loop() -> asyncio.AbstractEventLoop:
    """Return uvloop's where there is one. Raises `SetupError` in a fork of a process that has had one."""
    if _users - {os.getpid()}:
        raise SetupError(
            "this process was forked from one that has already played matches, and gRPC does not survive a fork; "
            'use threads, or start workers with multiprocessing.get_context("spawn")'
        )
    _users.add(os.getpid())
    try:
        import uvloop
    except ImportError:
        return asyncio.new_event_loop()
    return uvloop.new_event_loop()


async def to_the_end(work: Callable[[], _T]) -> _T:
    """Do it in a thread. That cannot be called off, and a lock or a folder must be held for as long as it works."""
    return await seen_through(asyncio.to_thread(work))


async def seen_through(work: Coroutine[Any, Any, _T]) -> _T:
    """Do it even if the caller is cancelled, and let the caller go on only when it is done."""
    task = asyncio.ensure_future(work)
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


class Notifier:
    """A signal that wakes every task which is waiting at that moment. Those that wait later wait for the next."""

    def __init__(self) -> None:
        self._event = asyncio.Event()

    def notify(self) -> None:
        """Wake them."""
        self._event.set()
        self._event = asyncio.Event()

    async def wait(self, seconds: float | None = None) -> bool:
        """Return whether the signal came within that time."""
        try:
            async with asyncio.timeout(seconds):
                return await self._event.wait()
        except TimeoutError:
            return False

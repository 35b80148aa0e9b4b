"""The event loop that a service runs on."""

import asyncio
import os

from hustings_service.errors import SetupError

_users: set[int] = set()
"""The ids of the processes that have made a loop. A fork inherits it, but not the threads that gRPC then started."""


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

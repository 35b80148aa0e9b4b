"""The event loop that a service runs on."""

import asyncio


def new_loop() -> asyncio.AbstractEventLoop:
    """Return uvloop's where there is one."""
    try:
        import uvloop
    except ImportError:
        return asyncio.new_event_loop()
    return uvloop.new_event_loop()

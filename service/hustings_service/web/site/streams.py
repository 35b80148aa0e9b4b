"""Server-sent events. No stream has a queue: each waits for a bell, and then sends whatever is newest."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractContextManager

from starlette.responses import StreamingResponse

HEARTBEAT_SECONDS = 15
"""So that a proxy keeps a quiet stream open."""


class Bell:
    """Wakes all who are waiting."""

    def __init__(self) -> None:
        self._event = asyncio.Event()

    def ring(self) -> None:
        """Those who wait later wait for the next."""
        self._event.set()
        self._event = asyncio.Event()

    async def wait(self, seconds: float = HEARTBEAT_SECONDS) -> bool:
        """Return whether it rang in that time."""
        try:
            async with asyncio.timeout(seconds):
                return await self._event.wait()
        except TimeoutError:
            return False


def event_stream(
    lines: AsyncIterator[str | None], counted: Callable[[], AbstractContextManager[None]]
) -> StreamingResponse:
    """Return a stream with an event for each line, and a heartbeat for each `None`."""

    async def events() -> AsyncIterator[str]:
        with counted():
            async for line in lines:
                yield ":\n\n" if line is None else f"data: {line}\n\n"

    headers = {"cache-control": "no-store", "x-accel-buffering": "no"}
    return StreamingResponse(events(), headers=headers, media_type="text/event-stream")

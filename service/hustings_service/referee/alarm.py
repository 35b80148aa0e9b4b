"""Waiting for a bot's answer, without setting a timer for every move."""

import asyncio
import math
from collections.abc import Callable

SHORTEST = 0.001


class Alarm:
    """A timer that is left over from an earlier wait serves for this one, unless it would ring too late."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock, self._loop = clock, asyncio.get_running_loop()
        self._waiter: asyncio.Future[None] | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._due = math.inf

    def wait(self, seconds: float) -> "asyncio.Future[None]":
        """Return what is done at `ring`, or within so many seconds. It may be early, so look at the time again."""
        if (due := self._clock() + seconds) < self._due:
            self.stop()
            self._due, self._timer = due, self._loop.call_later(max(seconds, SHORTEST), self._go_off)
        self._waiter = self._loop.create_future()
        return self._waiter

    def ring(self) -> None:
        """End the wait, if there is one."""
        if self._waiter is not None and not self._waiter.done():
            self._waiter.set_result(None)

    def stop(self) -> None:
        """Let go of the timer."""
        if self._timer is not None:
            self._timer.cancel()
        self._due, self._timer = math.inf, None

    def _go_off(self) -> None:
        self.stop()
        self.ring()

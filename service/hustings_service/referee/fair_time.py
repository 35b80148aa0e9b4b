"""Time as bots are charged for it, which stands still while the referee itself is held up."""

import asyncio
import time
from collections.abc import Callable
from typing import Self

BEAT = 0.01
TOLERANCE = 0.002
"""A beat may be this late through a timer's coarseness alone."""


class FairTime:
    """A heartbeat on the event loop. However late a beat is, so long could no answer have been read."""

    def __init__(
        self, clock: Callable[[], float] = time.monotonic, on_beat: Callable[[float], None] = lambda late: None
    ) -> None:
        self.clock = clock
        self._on_beat = on_beat
        self._lag = 0.0

    def __enter__(self) -> Self:
        self._loop = asyncio.get_running_loop()
        self._next_beat(self.clock())
        return self

    def __exit__(self, *_: object) -> None:
        self._timer.cancel()

    def now(self) -> float:
        """Return seconds on a clock that never runs backwards, and leaves out the lag."""
        moment = self.clock()
        return (moment if moment < self._stalled_at else self._stalled_at) - self._lag

    def lag(self) -> float:
        """Return all the seconds that `now` has left out, those of a stall that is just ending included."""
        stalled = self.clock() - self._stalled_at
        return self._lag + stalled if stalled > 0 else self._lag

    def _beat(self) -> None:
        moment = self.clock()
        late = max(0.0, moment - self._due)
        self._lag += max(0.0, late - TOLERANCE)
        self._next_beat(moment)
        self._on_beat(late)

    def _next_beat(self, moment: float) -> None:
        self._due = moment + BEAT
        self._stalled_at = self._due + TOLERANCE
        self._timer = self._loop.call_later(BEAT, self._beat)

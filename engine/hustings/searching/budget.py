"""When a search stops. This is the engine's only clock; no rule may read it."""

import math
from time import perf_counter

MOST_SIMULATIONS = 10**9
_SLICE_SECONDS = 0.02
"""The longest that compiled code should go without a look at the clock, and at Ctrl-C."""
_SLICES_LEFT = 40
"""A slice takes at most one part in so many of the time left, so it ends in time even if the machine gets busy."""


class OutOfTimeError(Exception):
    """Ends a simulation that is under way."""


class Deadline:
    """The time at which all of a search's threads stop."""

    def __init__(self, seconds: float | None) -> None:
        self._end = math.inf if seconds is None else perf_counter() + seconds

    def left(self) -> float:
        """Return the seconds until then."""
        return self._end - perf_counter()

    def cancel(self) -> None:
        """Bring it forward to now."""
        self._end = -math.inf

    def check(self) -> None:
        """Raise `OutOfTimeError` if it has come."""
        if perf_counter() >= self._end:
            raise OutOfTimeError


class Pace:
    """Cuts one thread's work into slices, each of which should end in good time at the pace of the last."""

    def __init__(self, deadline: Deadline) -> None:
        self._deadline = deadline
        self._done = 0
        self._since = perf_counter()

    def next_slice(self, done: int) -> int:
        """Return how many more simulations to make before asking again, given how many are made; 0 to stop."""
        now, left, made = perf_counter(), self._deadline.left(), done - self._done
        each = (now - self._since) / max(1, made)
        self._done, self._since = done, now
        if left <= (each if made else 0):
            return 0
        return max(1, min(4 * made, int(min(_SLICE_SECONDS, left / _SLICES_LEFT) / max(each, 1e-9))))

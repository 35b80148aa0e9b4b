"""A limit on how often something may be done."""

import time
from collections.abc import Callable, Hashable


class RateLimiter:
    """A limit under which each key may act `burst` times at once, and earns one more go every `seconds`."""

    def __init__(self, burst: int, seconds: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._burst, self._seconds, self._clock = burst, seconds, clock
        self._whole_at: dict[Hashable, float] = {}
        """When each will have all its goes back. One that has is forgotten."""

    def wait(self, key: Hashable = None) -> float:
        """Return the seconds until it may, which is 0 if it may now."""
        now = self._clock()
        return max(0.0, self._whole_at.get(key, now) - now - (self._burst - 1) * self._seconds)

    def spend(self, key: Hashable = None) -> None:
        """Count one go."""
        now = self._clock()
        self._whole_at = {each: moment for each, moment in self._whole_at.items() if moment > now}
        self._whole_at[key] = self._whole_at.get(key, now) + self._seconds

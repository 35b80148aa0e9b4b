"""When a running tournament's ratings are worth fitting again. A fit reads every result, so it costs more each time."""

from dataclasses import dataclass

LOOK_SECONDS = 1.0
GROWTH = 0.05
"""By which the results must have grown, so that the fits' cost for each match is the same however many there are."""
PATIENCE_SECONDS = 30.0
"""After which any new result is enough."""
REST_FOR_EACH_SECOND = 4
"""So that a tournament's fits take at most a fifth of one core, however long it is."""


@dataclass(frozen=True, slots=True)
class Fit:
    """The latest."""

    matches: int = 0
    ended: float = 0.0
    seconds: float = 0.0

    def is_stale(self, matches: int, now: float) -> bool:
        """Return whether to make another, now that there are so many results."""
        rest = now - self.ended
        if matches == self.matches or rest < REST_FOR_EACH_SECOND * self.seconds:
            return False
        return matches >= self.matches * (1 + GROWTH) or rest >= PATIENCE_SECONDS

"""How long a bot took over its moves, in brief."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True, slots=True)
class MoveTimes:
    """In seconds, as the referee charged them."""

    moves: int
    median: float
    longest: float

    @classmethod
    def of(cls, seconds: Sequence[float]) -> Self | None:
        """Return `None` if there was no move."""
        return cls(len(seconds), statistics.median(seconds), max(seconds)) if seconds else None

    def __str__(self) -> str:
        return (
            f"{self.moves:,} move{'s' * (self.moves != 1)}, median {brief(self.median)}, longest {brief(self.longest)}"
        )


def brief(seconds: float) -> str:
    """Return a measured time, to about the precision that it has."""
    if seconds >= 1:
        return f"{seconds:.1f}s"
    return f"{seconds * 1000:.{1 if seconds < 0.01 else 0}f}ms"

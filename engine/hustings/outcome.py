"""How a match ended."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True, slots=True)
class Outcome:
    """Each seat's score and rank. Ranks count from 1, and ties share one, as in 1, 1, 3."""

    scores: tuple[int, ...]
    ranks: tuple[int, ...]

    @classmethod
    def from_scores(cls, scores: Sequence[int], *tie_breaks: Sequence[int]) -> Self:
        """Rank the seats by score, then by each tie-break in turn. Higher is better in all of them."""
        return cls(tuple(scores), rank(list(zip(scores, *tie_breaks, strict=True))))

    @property
    def winners(self) -> tuple[int, ...]:
        """The seats that rank first."""
        return tuple(seat for seat, place in enumerate(self.ranks) if place == 1)

    def with_forfeits(self, seats: Collection[int]) -> Self:
        """Return the outcome with those seats sharing the last place, whatever they scored."""
        merits = [(0,) if seat in seats else (1, -place) for seat, place in enumerate(self.ranks)]
        return type(self)(self.scores, rank(merits))


@dataclass(frozen=True, slots=True)
class ScorePart:
    """One term of a seat's final score."""

    label: str
    points: int
    detail: str = ""
    """What the points are for, such as `2 unpaid`."""


def rank(merits: Sequence[tuple[int, ...]]) -> tuple[int, ...]:
    """Return each seat's rank, the greatest merit being first."""
    return tuple(1 + sum(other > own for other in merits) for own in merits)

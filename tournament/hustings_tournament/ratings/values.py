"""What goes into the ratings and what comes out."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

PROVISIONAL_BELOW = 10
"""A bot with fewer deals than this is provisional."""


@dataclass(frozen=True, slots=True)
class Result:
    """How one match ended."""

    bots: Sequence[str]
    """By seat. One bot may hold several."""
    ranks: Sequence[int]
    """By seat; lower is better, and equal ranks are a tie."""
    deal: Hashable = None
    """Matches with the same value here are one sample. With `None`, the match is a deal of its own."""


class Edge(StrEnum):
    """Why the results alone give a bot no finite rating, so that its Elo comes from the prior.

    Bots that took points from each other, but whose results against the rest all went one way, share a mark.
    """

    UNBEATEN = "unbeaten"
    """It gave up no point: only `low` comes from the results."""
    WINLESS = "winless"
    """It took no point: only `high` comes from the results."""
    BETWEEN = "between"
    """It lost every time to some bots, and beat the others every time."""


@dataclass(frozen=True, slots=True)
class Rating:
    """One bot's Elo and 95% interval, which are finite, or `None` until it has met another bot."""

    bot: str
    elo: float | None = None
    low: float | None = None
    high: float | None = None
    deals: int = 0
    """How many samples the figures rest on."""
    edge: Edge | None = None
    group: int | None = None
    """Counts from 1, largest first. Bots in different groups have no opponent in common, however remote."""

    @property
    def provisional(self) -> bool:
        """Whether the bot has played too few deals for its figures to be relied on."""
        return self.deals < PROVISIONAL_BELOW


@dataclass(frozen=True, slots=True)
class Ratings:
    """Every bot's rating."""

    by_bot: Mapping[str, Rating]
    """Best first, then the bots with no rating; equals in order of name."""
    notes: tuple[str, ...]
    """What a reader of the figures must be warned of, in plain words."""

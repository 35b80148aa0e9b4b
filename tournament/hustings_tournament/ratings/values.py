"""What goes into the ratings and what comes out."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from hustings_tournament.elo import PROVISIONAL_BELOW


@dataclass(frozen=True, slots=True)
class Result:
    """How one match ended: bots' names and ranks, both by seat. A lower rank is better, so scores will not do."""

    bots: Sequence[str]
    """By seat. One bot may hold several."""
    ranks: Sequence[int]
    """By seat; lower is better, and equal ranks are a tie."""
    deal: Hashable = None
    """Matches with the same value here are one sample. With `None`, the match is a deal of its own."""


class Played(Protocol):
    """Anything that can be read as a `Result`, so that a long list of matches need not be copied."""

    @property
    def bots(self) -> Sequence[str]: ...
    @property
    def ranks(self) -> Sequence[int]: ...
    @property
    def deal(self) -> Hashable: ...


@dataclass(frozen=True, slots=True)
class Version:
    """What ties one version of a bot, which the results give a name of its own, to the others."""

    bot: str
    """The name of the bot's latest version."""
    parent: str | None
    """The name of the version that it starts from; `None` for the first."""
    step: float
    """The standard deviation of the change from that version, in Elo, before any result."""


class Edge(StrEnum):
    """Why the results alone give a bot no finite rating, so that its Elo comes from the prior.

    Bots that took points from each other, but whose results against the rest all went one way, share a mark.
    """

    UNBEATEN = "unbeaten"
    """It gave up no point."""
    WINLESS = "winless"
    """It took no point."""
    BETWEEN = "between"
    """It lost every time to some bots, and beat the others every time."""


class Bounded(StrEnum):
    """The sides on which the results limit a rating. On any other, its interval ends only where the prior does."""

    BOTH = "both"
    BELOW = "below"
    ABOVE = "above"
    NEITHER = "neither"


@dataclass(frozen=True, slots=True)
class Rating:
    """One bot's Elo and 95% interval, which are finite, or `None` until it has met another bot."""

    bot: str
    elo: float | None = None
    low: float | None = None
    high: float | None = None
    better_than_next: float | None = None
    """The chance that it is truly stronger than the next bot down in its group; `None` for the last."""
    matches: int = 0
    """A match counts once however many seats the bot held, and so does a win."""
    wins: int = 0
    """First places, alone or jointly, unless the whole table tied."""
    deals: int = 0
    """How many samples the figures rest on."""
    edge: Edge | None = None
    bounded: Bounded | None = None
    group: int | None = None
    """Counts from 1, largest first. Bots in different groups have no opponent in common, however remote."""

    @property
    def provisional(self) -> bool:
        """Whether the bot has played too few deals for its figures to be relied on."""
        return self.deals < PROVISIONAL_BELOW


@dataclass(frozen=True, slots=True)
class SeatAdvantage:
    """What one seat is worth to whoever sits there, in Elo above the table's average, with a 95% interval.

    The figures are `None` if the results cannot tell the seat from the bots that held it.
    """

    players: int
    seat: int
    """Counts from 0."""
    elo: float | None
    low: float | None
    high: float | None

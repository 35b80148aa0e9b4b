"""What passes between the runner and a worker. It is pickled, since both are known to run the same code."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from hustings import Seed
from hustings_service.referee.match import Seeds
from hustings_tournament.records import Fault, MatchRecord, Pairing
from hustings_tournament.tournament import Entrant, Tournament


class NodeUnfitError(Exception):
    """A node cannot play a tournament, through no fault of any bot's."""


class BotUnfitError(Exception):
    """A bot cannot be sent to a worker, or does not build or start there."""

    def __init__(self, bot: str, cause: str, output: str = "") -> None:
        super().__init__(bot, cause, output)
        self.bot, self.cause, self.output = bot, cause, output


@dataclass(frozen=True, slots=True)
class TournamentSetup:
    """What a worker is told of a tournament."""

    tournament: Tournament
    """With its edition, and with no bots and no seed."""
    game_digest: str


@dataclass(frozen=True, slots=True)
class BotSetup:
    """A bot, as the runner has prepared it."""

    entrant: Entrant
    parcel: str | None
    """The hash of its folder's content, if it has a folder."""
    variables: Mapping[str, str] = field(repr=False)
    """The values of those that its `env` names."""


@dataclass(frozen=True, slots=True, repr=False)
class MatchSeeds:
    """All the chance in one match. The secret, which would give away every other deal, stays with the runner."""

    deal: Seed
    strikes: Seed
    bots: tuple[int, ...]

    @classmethod
    def of(cls, secret: Seeds, pairing: Pairing) -> Self:
        """Return the seeds that a secret gives that match."""
        bots = tuple(secret.bot_seed(pairing, seat) for seat in range(len(pairing.bots)))
        return cls(secret.deal_seed(pairing), secret.strike_seed(pairing), bots)

    def deal_seed(self, pairing: Pairing) -> Seed:
        return self.deal

    def strike_seed(self, pairing: Pairing) -> Seed:
        return self.strikes

    def bot_seed(self, pairing: Pairing, seat: int) -> int:
        return self.bots[seat]


@dataclass(frozen=True, slots=True)
class MatchOrder:
    """A match to play."""

    pairing: Pairing
    seeds: MatchSeeds
    entrants: Sequence[Entrant]
    forfeits: Sequence[Fault | None]
    """By seat; `None` for a bot that is to be launched, which the worker has prepared."""


@dataclass(slots=True)
class MatchProgress:
    """What has happened in a match since the runner last asked."""

    moves: Sequence[int] = ()
    seconds: list[float | None] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class LogFile:
    """One of a bot's logs, as far as it has been written."""

    bot: str
    name: str
    content: bytes


@dataclass(slots=True)
class ProcessNews:
    """What has come of a worker's processes since it last said."""

    reports: list[tuple[Entrant, str, str]] = field(default_factory=list)
    """For the runner's `Launcher.report`."""
    logs: list[LogFile] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class PlayedMatch:
    """The answer to a `MatchOrder`."""

    record: MatchRecord
    news: ProcessNews

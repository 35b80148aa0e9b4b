"""What the store hands back, beside match records."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from hustings import Replay
from hustings.errors import quote
from hustings_tournament.hold import Hold
from hustings_tournament.json_values import from_json
from hustings_tournament.records import FaultKind
from hustings_tournament.secret import Secret
from hustings_tournament.store.failures import RefusalError
from hustings_tournament.summary import MatchSummary
from hustings_tournament.tournament import Tournament


class TournamentState(StrEnum):
    """Where a tournament stands. One whose runner has died is still running."""

    RUNNING = "running"
    PAUSED = "paused"
    CANCELLED = "cancelled"
    FINISHED = "finished"
    REOPENED = "reopened"
    """It had ended, and has rematches to play on a new secret. Once that is revealed it is as it was."""

    @property
    def has_ended(self) -> bool:
        """Whether no more matches will be played, unless a ruling orders one."""
        return self in (TournamentState.CANCELLED, TournamentState.FINISHED)


@dataclass(frozen=True)
class StoredTournament:
    """A tournament as it stood when it was read."""

    id: int
    name: str
    definition: str = field(repr=False)
    """The JSON from which `tournament` is read."""
    settings: Mapping[str, Any] = field(repr=False, hash=False)
    """All that decides its results. That includes any `seed`, so it is as private as the secret."""
    secret: Secret
    """Of its first period."""
    state: TournamentState
    withdrawn: frozenset[str]
    attempts: int
    """What `next_attempt` would give."""
    created: datetime
    ended: datetime | None
    """It stays while the tournament is reopened."""
    revealed: frozenset[int] | None = frozenset()
    """The matches that the organiser has revealed; `None` for all, with any still to come. Read it through `hold`."""

    @property
    def hold(self) -> Hold:
        """What may be shown to the public and to entrants."""
        return Hold(self.revealed if self.tournament.hold else None)

    @cached_property
    def tournament(self) -> Tournament:
        """The tournament as it was last given, whether or not its game is installed."""
        try:
            return _definition(self.definition)
        except ValueError as error:
            raise RefusalError(
                f"the stored definition of {quote(self.name)} cannot be read ({error}); "
                "a newer Hustings may have written it"
            ) from None


@lru_cache(maxsize=4)
def _definition(text: str) -> Tournament:
    """Each call from an entrant looks at them all, and a contest's has a thousand bots."""
    return from_json(Tournament, text)


@dataclass(frozen=True, slots=True)
class StoredResult:
    """What a list of matches shows of one. It has no card, move or word of a bot's."""

    summary: MatchSummary
    round: int
    scores: tuple[int | None, ...]
    faults: tuple[tuple[int, FaultKind, int], ...]
    """Each one's seat, kind and move."""
    ended: datetime


@dataclass(frozen=True, slots=True)
class TimedReplay:
    """A match's replay and its moves' times, as in a `MatchRecord`."""

    replay: Replay
    move_seconds: tuple[float | None, ...]


@dataclass(frozen=True, slots=True)
class Period:
    """A spell in which all chance comes from one secret."""

    number: int
    """Counts from 1."""
    secret: Secret
    began: datetime
    revealed: bool


@dataclass(frozen=True, slots=True)
class ScheduleEnd:
    """The highest numbers that a schedule has reached; 0 if it is empty."""

    match: int
    deal: int
    round: int


@dataclass(frozen=True, slots=True)
class Mark:
    """How far a tournament's results, schedule and rulings went at one moment. All three are only ever added to."""

    results: int = 0
    """The id of the store's latest match, of any tournament."""
    pairings: int = 0
    rulings: int = 0


@dataclass(frozen=True, slots=True)
class StoredRun:
    """One start of a runner on a tournament."""

    began: datetime
    facts: Mapping[str, Any] = field(hash=False)
    """The versions and the hardware, as `provenance.facts` gives them."""


class TokenKind(StrEnum):
    """Where a token came from, and so what it may do."""

    ISSUED = "issued"
    SIGN_UP = "sign-up"
    """A team's own, which can do all that an issued one can."""
    READ_ONLY = "read-only"


@dataclass(frozen=True, slots=True)
class StoredToken:
    """A token that has not been revoked."""

    digest: str
    bot: str | None
    """`None` for the organiser's."""
    kind: TokenKind = TokenKind.ISSUED


class SubmissionState(StrEnum):
    """How far a submission has come. Of those that have passed, a team's latest is its bot."""

    WAITING = "waiting"
    PASSED = "passed"
    FAILED = "failed"


class Origin(StrEnum):
    """How a submission came."""

    UPLOAD = "upload"
    RESTORE = "restore"
    """Its team went back to an earlier one."""
    SEASON = "season"
    """It was carried over from an earlier ladder."""


class VersionRating(NamedTuple):
    """How one version of a bot stood when it was last its team's bot."""

    elo: float
    low: float
    high: float
    matches: int


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredSubmission:
    """Some code that a team has handed in. The store gives it its `id`, `number` and `version`."""

    id: int = 0
    tournament_id: int
    bot: str
    number: int = 0
    """Counts from 1, for each team in each ladder."""
    version: int = 0
    """The number of the team's first submission of the same code."""
    origin: Origin
    received: datetime
    label: str
    content_hash: str
    size: int
    """The bytes of disk that its copy takes."""
    state: SubmissionState = SubmissionState.WAITING
    checked: datetime | None = None
    reason: str = ""
    """Why it failed."""
    kept: bool = True
    """Whether its copy has yet to be cleared."""
    build: str | None = None
    """The key of its build, until that is cleared."""
    rating: VersionRating | None = None

    def again(self, tournament_id: int, origin: Origin, received: datetime) -> "StoredSubmission":
        """Return a new submission of the same code."""
        return StoredSubmission(
            tournament_id=tournament_id,
            bot=self.bot,
            origin=origin,
            received=received,
            label=self.label,
            content_hash=self.content_hash,
            size=self.size,
        )

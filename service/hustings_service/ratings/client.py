"""Asking a `worker` for ratings, and telling when they are worth fitting again."""

import asyncio
import contextlib
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from hustings_service.launch.child import ChildEndedError, Worker
from hustings_tournament.store import Mark, StoredTournament, StoreError

if TYPE_CHECKING:
    from hustings_tournament.formats.leaderboard import Leaderboard

Ratings: TypeAlias = Mapping[str, tuple[float, float, float]]
"""The Elo of each bot that has one, and the two ends of its interval."""

GROWTH = 0.05
"""By which the results must have grown, so that the fits' cost for each match is the same however many there are."""
PATIENCE_SECONDS = 30.0
"""After which any new result is enough."""
REST_FOR_EACH_SECOND = 4
"""So that a tournament's fits take at most a fifth of one core, however long it is."""


@dataclass(frozen=True, slots=True)
class RatingsReply:
    """A tournament's table, as the organiser may see it."""

    standings: dict[str, Any]
    """As `--json` prints it."""
    ranking: list[str]
    """The format's own order, for seeding."""
    text: str
    versions: Mapping[str, str]
    """In a ladder that takes submissions, the version that each bot's row is for."""

    @property
    def rows(self) -> list[dict[str, Any]]:
        """The bots' rows, best first."""
        rows: list[dict[str, Any]] = self.standings["standings"]
        return rows


class RatingsClient:
    """The methods of a `Fitter` in another process, which starts when it is needed. Any failure is a `StoreError`."""

    def __init__(self, store: str | Path) -> None:
        self._worker = Worker("hustings_service.ratings.worker", str(store))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._worker.close()

    async def rate(self, tournament_id: int, *, with_text: bool = False) -> RatingsReply:
        """Return the table of all that is stored now."""
        asked = self._worker.ask(("rate", tournament_id, with_text))
        with contextlib.suppress(ChildEndedError):
            await asyncio.wrap_future(asked)
        reply: RatingsReply = _answer(asked)
        return reply

    def leaderboard(self, stored: StoredTournament, mark: Mark) -> "Leaderboard":
        """Block for the public table."""
        board: Leaderboard = _answer(self._worker.ask(("leaderboard", stored, mark)))
        return board

    def timeline(self, stored: StoredTournament, mark: Mark, counts: Sequence[int], seconds: float) -> list[Ratings]:
        """Block for the public ratings at earlier moments."""
        return list(_answer(self._worker.ask(("timeline", stored, mark, counts, seconds))))

    def read_ahead(self, stored: StoredTournament, mark: Mark) -> None:
        """Have the process start, and read a tournament's results, before a fit is wanted."""
        self._worker.ask(("read_ahead", stored, mark))

    def forget(self, tournament_id: int, *, is_last: bool) -> None:
        """Let go of a tournament's results, and after the last, of the process."""
        if is_last:
            self._worker.rest()
        else:
            self._worker.ask(("forget", tournament_id))


def _answer(asked: "Future[Any]") -> Any:
    try:
        error, answer = asked.result()
    except ChildEndedError as ending:
        raise StoreError(f"the process that fits ratings has ended; try again ({ending})") from None
    if error is not None:
        raise StoreError(error)
    return answer


@dataclass(frozen=True, slots=True)
class LastFit:
    """A running tournament's latest fit. A fit reads every result, so each costs more than the last."""

    matches: int = 0
    ended: float = 0.0
    seconds: float = 0.0

    def is_stale(self, matches: int, now: float) -> bool:
        """Return whether to make another, now that there are so many results."""
        rest = now - self.ended
        if matches == self.matches or rest < REST_FOR_EACH_SECOND * self.seconds:
            return False
        return matches >= self.matches * (1 + GROWTH) or rest >= PATIENCE_SECONDS

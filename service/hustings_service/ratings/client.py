"""Asking a `worker` for ratings, and telling when they are worth fitting again."""

import asyncio
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from hustings_service.launch.child import Child, ChildEndedError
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

    @property
    def rows(self) -> list[dict[str, Any]]:
        """The bots' rows, best first."""
        rows: list[dict[str, Any]] = self.standings["standings"]
        return rows


class RatingsClient:
    """The methods of a `Fitter` in another process, which starts when it is needed. Any failure is a `StoreError`."""

    def __init__(self, store: str | Path) -> None:
        self._store = str(store)
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="hustings ratings")
        self._lock = threading.Lock()
        self._worker: Child | None = None
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._closed = True
            if self._worker is not None:
                self._worker.kill()
        self._thread.shutdown(cancel_futures=True)
        self._end_worker()

    async def rate(self, tournament_id: int, *, with_text: bool = False) -> RatingsReply:
        """Return the table of all that is stored now."""
        reply: RatingsReply = await asyncio.wrap_future(
            self._thread.submit(self._ask, "rate", tournament_id, with_text)
        )
        return reply

    def leaderboard(self, stored: StoredTournament, mark: Mark) -> "Leaderboard":
        """Block for the public table."""
        board: Leaderboard = self._thread.submit(self._ask, "leaderboard", stored, mark).result()
        return board

    def timeline(self, stored: StoredTournament, mark: Mark, counts: Sequence[int], seconds: float) -> list[Ratings]:
        """Block for the public ratings at earlier moments."""
        return list(self._thread.submit(self._ask, "timeline", stored, mark, counts, seconds).result())

    def read_ahead(self, stored: StoredTournament, mark: Mark) -> None:
        """Have the process start, and read a tournament's results, before a fit is wanted."""
        self._thread.submit(self._ask, "read_ahead", stored, mark)

    def forget(self, tournament_id: int, *, is_last: bool) -> None:
        """Let go of a tournament's results, and after the last, of the process."""
        self._thread.submit(lambda: self._end_worker() if is_last else self._ask("forget", tournament_id))

    def _ask(self, method: str, *arguments: object) -> Any:
        try:
            with self._lock:
                if self._closed:
                    raise StoreError("the server is stopping")
                if self._worker is None:
                    self._worker = Child("hustings_service.ratings.worker")
                    self._worker.send(self._store)
            self._worker.send((method, *arguments))
            error, answer = self._worker.receive()
        except (ChildEndedError, OSError) as ending:
            self._end_worker()
            raise StoreError(f"the process that fits ratings has ended; try again ({ending})") from None
        if error is not None:
            raise StoreError(error)
        return answer

    def _end_worker(self) -> None:
        with self._lock:
            worker, self._worker = self._worker, None
        if worker is not None:
            worker.close()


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

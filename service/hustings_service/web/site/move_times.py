"""How long each seat took over its moves. The store has the times, but only the rules can say whose each was."""

import contextlib
import threading
from array import array
from collections.abc import Collection, Sequence

from hustings.errors import ReplayError
from hustings_tournament.store import Store, TimedReplay

MOST_KEPT = 2048
"""A match takes a few KB."""


class MoveTimes:
    """It plays a match through once, for all its bots' pages. Any thread may ask."""

    def __init__(self, store: Store) -> None:
        self._store, self._lock = store, threading.Lock()
        self._kept: dict[tuple[int, int], Sequence[Sequence[float]]] = {}

    def times(self, tournament_id: int, numbers: Collection[int]) -> dict[int, Sequence[Sequence[float]]]:
        """Return the seconds by match and seat. A match that is sealed, or has no replay, is left out."""
        with self._lock:
            found = {it: self._kept[tournament_id, it] for it in numbers if (tournament_id, it) in self._kept}
        if missing := [it for it in numbers if it not in found]:
            for number, match in self._store.timed_replays(tournament_id, missing).items():
                with contextlib.suppress(ReplayError):
                    found[number] = _by_seat(match)
        with self._lock:
            self._kept |= {(tournament_id, number): seats for number, seats in found.items()}
            while len(self._kept) > MOST_KEPT:
                del self._kept[next(iter(self._kept))]
        return found


def _by_seat(match: TimedReplay) -> Sequence[Sequence[float]]:
    seats = [array("d") for _ in range(match.replay.game.players)]
    for seconds, state in zip(match.move_seconds, match.replay.walk(), strict=False):
        if seconds is not None and (seat := state.seat) is not None:
            seats[seat].append(seconds)
    return seats

"""A tournament's public results as arrays, so that any bot's can be picked out and added up at once."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hustings_service.web.site.choice import Choice
from hustings_tournament.ratings.pairs import Record
from hustings_tournament.rulings import Verdict
from hustings_tournament.store import StoredResult

Array: TypeAlias = NDArray[Any]


@dataclass(frozen=True, slots=True)
class _Columns:
    """A row for each match. All but `numbers` have a column for each seat."""

    numbers: Array
    bots: Array
    ranks: Array
    """As they count: 0 for a seat that does not."""
    gaps: Array
    """Points from the winner."""
    faulty: Array


@dataclass(frozen=True, slots=True)
class Sheet:
    """It never changes. A *row* is a place in `results`."""

    results: Sequence[StoredResult] = ()
    _ids: dict[str, int] = field(default_factory=dict)
    _columns: _Columns | None = None

    def extended(self, more: Sequence[StoredResult], verdict: Verdict) -> "Sheet":
        """Return it with further results, counted by the same rulings as the others."""
        if not more:
            return self
        ids = dict(self._ids)
        new = _Columns(
            np.array([it.summary.number for it in more], np.int32),
            np.array([[ids.setdefault(bot, len(ids)) for bot in it.summary.bots] for it in more], np.int16),
            np.array([_counted_ranks(it, verdict) for it in more], np.int8),
            np.array([_gaps(it) for it in more], np.float32),
            np.array([it.summary.strikes for it in more], bool) | np.array([it.summary.forfeits for it in more], bool),
        )
        if (old := self._columns) is not None:
            new = _Columns(*(np.concatenate([getattr(old, it.name), getattr(new, it.name)]) for it in fields(new)))
        return Sheet([*self.results, *more], ids, new)

    def find(self, number: int) -> StoredResult | None:
        """Return the result of the match with that number, if it is public."""
        if self._columns is None or not 0 < number < 2**31:
            return None
        rows = np.flatnonzero(self._columns.numbers == number)
        return self.results[rows[0]] if len(rows) else None

    def rows(self, bot: str, choice: Choice) -> Sequence[int]:
        """Return the rows of a bot's matches: the latest first, or its defeats by the widest margin."""
        if (all_ := self._columns) is None:
            return []
        own = self._seats_of(bot)
        if choice.seat is not None:
            own &= np.arange(own.shape[1]) == choice.seat
        rows = np.flatnonzero(own.any(axis=1))[::-1]
        own, ranks = own[rows], all_.ranks[rows]
        won = (own & _winners(ranks)).any(axis=1)
        lost = (own & (ranks > 1)).any(axis=1) & ~won
        by_outcome = {"won": won, "lost": lost, "faults": (own & all_.faulty[rows]).any(axis=1)}
        kept = by_outcome[choice.outcome] if choice.outcome else np.ones(len(rows), bool)
        if choice.opponent is not None:
            kept = kept & self._seats_of(choice.opponent)[rows].any(axis=1)
        if choice.worst_first:
            margins = np.where(lost, (all_.gaps[rows] * own).max(axis=1), -1)[kept]
            found: list[int] = rows[kept][np.argsort(-margins, kind="stable")].tolist()
        else:
            found = rows[kept].tolist()
        return found

    def by_opponent(self, bot: str) -> dict[str, Record]:
        """Return its record against each bot that it has met."""
        if (all_ := self._columns) is None:
            return {}
        rows, seats = np.nonzero(self._seats_of(bot) & (all_.ranks > 0))
        ranks, bots = all_.ranks[rows], all_.bots[rows].astype(np.intp)
        outcomes = np.sign(all_.ranks[rows, seats][:, None] - ranks) + 1
        counts = np.bincount((3 * bots + outcomes)[ranks > 0], minlength=3 * len(self._ids)).reshape(-1, 3).tolist()
        return {name: Record(*counts[at]) for name, at in self._ids.items() if name != bot and any(counts[at])}

    def by_seat(self, bot: str) -> list[list[int]]:
        """Return, for each seat, how often it came first there, second and so on."""
        if (all_ := self._columns) is None:
            return []
        own, players = self._seats_of(bot), all_.bots.shape[1]
        ranks = (all_.ranks[own[:, seat], seat] for seat in range(players))
        return [np.bincount(each, minlength=players + 1)[1:].tolist() for each in ranks]

    def _seats_of(self, bot: str) -> Array:
        assert self._columns is not None
        seats: Array = self._columns.bots == self._ids.get(bot, -1)
        return seats


def _winners(ranks: Array) -> Array:
    """As in the table, no one wins where all are level."""
    winners: Array = (ranks == 1) & (ranks.max(axis=1, keepdims=True) > 1)
    return winners


def _counted_ranks(result: StoredResult, verdict: Verdict) -> Sequence[int]:
    match = result.summary
    counted = verdict.what_counts(match) if verdict.in_force else match
    if counted is None or not counted.rated:
        return [0] * len(match.bots)
    if counted is match:
        return match.ranks
    by_seat = dict(zip(verdict.seats_that_count(match), counted.ranks, strict=True))
    return [by_seat.get(seat, 0) for seat in range(len(match.bots))]


def _gaps(result: StoredResult) -> list[int]:
    ranks = result.summary.ranks
    best = result.scores[ranks.index(min(ranks))] or 0
    return [abs(best - (score or 0)) for score in result.scores]

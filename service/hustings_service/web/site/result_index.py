"""A tournament's public results as arrays, so that any bot's can be picked out and added up at once."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from hustings_service.web.site.links import MatchFilter
from hustings_tournament.ratings.pairs import Record
from hustings_tournament.rulings import RulingsInForce
from hustings_tournament.store import StoredResult

Array: TypeAlias = NDArray[Any]


@dataclass(frozen=True, slots=True)
class _Columns:
    """The arrays, by match. All but `numbers` are by seat first, since numpy is slow along a short last axis."""

    numbers: Array
    bots: Array
    ranks: Array
    """As they count: 0 for a seat that does not."""
    gaps: Array
    """Points from the winner."""
    faulty: Array


@dataclass(frozen=True, slots=True)
class ResultIndex:
    """An index of the public results, which never changes. A *row* is a place in `results`."""

    results: Sequence[StoredResult] = ()
    _ids: dict[str, int] = field(default_factory=dict)
    _columns: _Columns | None = None

    def extended(self, more: Sequence[StoredResult], verdict: RulingsInForce, *, old_scoring: bool) -> "ResultIndex":
        """Return it with further results, counted by the same rulings as the others."""
        if not more:
            return self
        ids = dict(self._ids)
        new = _Columns(
            np.array([it.summary.number for it in more], np.int32),
            _by_seat([[ids.setdefault(bot, len(ids)) for bot in it.summary.bots] for it in more], np.int16),
            _by_seat([_counted_ranks(it, verdict, old_scoring=old_scoring) for it in more], np.int8),
            _by_seat([_gaps(it) for it in more], np.float32),
            _by_seat([it.summary.strikes for it in more], bool) | _by_seat([it.summary.forfeits for it in more], bool),
        )
        if (old := self._columns) is not None:
            new = _Columns(
                *(np.concatenate([getattr(old, it.name), getattr(new, it.name)], axis=-1) for it in fields(new))
            )
        return ResultIndex([*self.results, *more], ids, new)

    def find(self, number: int) -> StoredResult | None:
        """Return the result of the match with that number, if it is public."""
        if self._columns is None or not 0 < number < 2**31:
            return None
        rows = np.flatnonzero(self._columns.numbers == number)
        return self.results[rows[0]] if len(rows) else None

    def rows(self, bot: str, choice: MatchFilter) -> Sequence[int]:
        """Return the rows of a bot's matches: the latest first, or its defeats by the widest margin."""
        if (all_ := self._columns) is None:
            return []
        own = self._seats_of(bot)
        if choice.seat is not None:
            own &= (np.arange(len(own)) == choice.seat)[:, None]
        kept = own.any(axis=0)
        won = (own & _winners(all_.ranks)).any(axis=0)
        lost = (own & (all_.ranks > 1)).any(axis=0) & ~won
        if choice.outcome:
            kept &= {"won": won, "lost": lost, "faults": (own & all_.faulty).any(axis=0)}[choice.outcome]
        if choice.opponent is not None:
            kept &= self._seats_of(choice.opponent).any(axis=0)
        rows = np.flatnonzero(kept)[::-1]
        if choice.worst_first:
            margins = np.where(lost, (all_.gaps * own).max(axis=0), -1)[rows]
            rows = rows[np.argsort(-margins, kind="stable")]
        # Unlike a list, this makes no object for a row that no page shows.
        return array("q", rows.astype(np.int64).tobytes())

    def by_opponent(self, bot: str) -> dict[str, Record]:
        """Return its record against each bot that it has met."""
        if (all_ := self._columns) is None:
            return {}
        seats, rows = np.nonzero(self._seats_of(bot) & (all_.ranks > 0))
        ranks, bots = all_.ranks.take(rows, axis=1), all_.bots.take(rows, axis=1).astype(np.intp)
        outcomes = np.sign(all_.ranks[seats, rows] - ranks) + 1
        counts = np.bincount((3 * bots + outcomes)[ranks > 0], minlength=3 * len(self._ids)).reshape(-1, 3).tolist()
        return {name: Record(*counts[at]) for name, at in self._ids.items() if name != bot and any(counts[at])}

    def by_seat(self, bot: str) -> list[list[int]]:
        """Return, for each seat, how often it came first there, second and so on."""
        if (all_ := self._columns) is None:
            return []
        ranks = all_.ranks * self._seats_of(bot)
        return [np.bincount(seat, minlength=len(ranks) + 1)[1:].tolist() for seat in ranks]

    def _seats_of(self, bot: str) -> Array:
        assert self._columns is not None
        seats: Array = self._columns.bots == self._ids.get(bot, -1)
        return seats


def _by_seat(matches: Sequence[Sequence[int]], kind: DTypeLike) -> Array:
    return np.ascontiguousarray(np.array(matches, kind).T)


def _winners(ranks: Array) -> Array:
    """As in the table, no one wins where all are level."""
    winners: Array = (ranks == 1) & (ranks.max(axis=0) > 1)
    return winners


def _counted_ranks(result: StoredResult, verdict: RulingsInForce, *, old_scoring: bool) -> Sequence[int]:
    match = result.summary
    if not (verdict.in_force or any(match.forfeits)):
        return match.ranks
    by_seat = verdict.rated_ranks(match, old_scoring=old_scoring)
    return [by_seat.get(seat, 0) for seat in range(len(match.bots))]


def _gaps(result: StoredResult) -> list[int]:
    ranks = result.summary.ranks
    best = result.scores[ranks.index(min(ranks))] or 0
    return [abs(best - (score or 0)) for score in result.scores]

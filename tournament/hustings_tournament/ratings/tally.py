"""Results as arrays, and the sums over all matches that the fit and the intervals need."""

from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from hustings_tournament.ratings.values import Result

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.integer]
ByDeal: TypeAlias = "csr_array[np.float64, tuple[int, int]]"
"""A row for each deal and a column for each bot."""

_PAIRS_AT_ONCE = 1 << 20


@dataclass(frozen=True, slots=True)
class _Batch:
    """Matches at tables of one size, few enough that an array of all their pairs of seats stays small."""

    bots: Indices
    """By match and seat."""
    ranks: Indices
    """By match and seat."""
    deals: Indices
    """By match."""

    @property
    def weight(self) -> float:
        """Of each pair, so that a seat's match is worth one point at any size of table."""
        return 1 / (int(self.bots.shape[1]) - 1)

    def scores(self) -> Floats:
        """1, ½ or 0, by match, seat and opposing seat."""
        mine, theirs = self.ranks[:, :, None], self.ranks[:, None, :]
        return np.where(mine == theirs, 0.5, mine < theirs)

    def cells(self, bot_count: int) -> Indices:
        """Where each of `scores` belongs in a flattened bot-by-bot matrix."""
        bots = self.bots.astype(np.intp)
        return bots[:, :, None] * bot_count + bots[:, None, :]


@dataclass(frozen=True, slots=True)
class Tally:
    """Every match between different bots. A bot's index is its place in `names`."""

    names: tuple[str, ...]
    """Sorted."""
    deal_count: int
    batches: tuple[_Batch, ...]

    @classmethod
    def of(cls, results: Iterable[Result], bots: Iterable[str]) -> Self:
        """Reads the results once and keeps none of them, so that they may come from a generator."""
        arrival: defaultdict[str, int] = defaultdict(count().__next__)
        next_deal = count().__next__
        deal_index: defaultdict[Hashable, int] = defaultdict(next_deal)
        by_size: defaultdict[int, tuple[array[int], array[int], array[int]]]
        by_size = defaultdict(lambda: (array("i"), array("q"), array("i")))
        for result in results:
            if len(result.bots) != len(result.ranks):
                raise ValueError(f"a result needs one rank for each bot, but got {result}")
            seated, ranks, deals = by_size[len(result.bots)]
            seated.extend(map(arrival.__getitem__, result.bots))
            ranks.extend(result.ranks)
            deals.append(next_deal() if result.deal is None else deal_index[result.deal])

        names = tuple(sorted({*arrival, *bots}))
        place = {name: index for index, name in enumerate(names)}
        renumber = np.array([place[name] for name in arrival], dtype=np.int32)
        batches: list[_Batch] = []
        for size in sorted(by_size.keys() - {0, 1}):
            seated, ranks, deals = by_size.pop(size)
            batches += _batches(
                renumber[np.reshape(seated, (-1, size))], np.reshape(ranks, (-1, size)), np.array(deals)
            )
        return cls(names, next_deal(), tuple(batches))

    def points(self) -> Floats:
        """The points that each bot took from each other bot."""
        size = len(self.names)
        flat = np.zeros(size * size)
        for batch in self.batches:
            flat += batch.weight * np.bincount(batch.cells(size).ravel(), batch.scores().ravel(), flat.size)
        points = flat.reshape(size, size)
        np.fill_diagonal(points, 0)
        return points

    def attendance(self) -> ByDeal:
        """1 where a bot played on a deal."""
        played = self._by_deal([np.ones(batch.bots.shape) for batch in self.batches])
        played.data[:] = 1
        return played

    def surprises(self, chances: Floats) -> ByDeal:
        """Points taken less points expected, given each bot's chance of beating each other: the deals' gradients."""
        # Two seats of one bot need no special case: their surprises against each other cancel.
        return self._by_deal(
            [
                batch.weight * (batch.scores() - chances.take(batch.cells(len(self.names)))).sum(axis=2)
                for batch in self.batches
            ]
        )

    def _by_deal(self, by_seat: list[Floats]) -> ByDeal:
        values = np.concatenate(by_seat, axis=None)
        deals = np.concatenate([batch.deals.repeat(batch.bots.shape[1]) for batch in self.batches])
        bots = np.concatenate([batch.bots for batch in self.batches], axis=None)
        return csr_array((values, (deals, bots)), shape=(self.deal_count, len(self.names)))


def _batches(bots: Indices, ranks: Indices, deals: Indices) -> Iterator[_Batch]:
    contested = np.flatnonzero((bots != bots[:, :1]).any(axis=1))
    step = max(_PAIRS_AT_ONCE // bots.shape[1] ** 2, 1)
    for start in range(0, len(contested), step):
        rows = contested[start : start + step]
        yield _Batch(bots[rows], ranks[rows], deals[rows])

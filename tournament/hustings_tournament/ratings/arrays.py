"""Results as arrays: matches in batches of one table size, and batches in blocks of whole deals.

A sum over deals is then a sum over blocks, so no working array grows with the number of matches.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass
from functools import cache
from itertools import chain, count, islice, pairwise
from numbers import Real
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array

from hustings.errors import quote
from hustings_tournament.ratings.values import Played

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.integer]
Flags: TypeAlias = NDArray[np.bool_]

_LARGEST_RANK = 2**31 - 1
_READ_AT_ONCE = 1 << 12
_BLOCK_PAIRS = 1 << 20
_BATCH_PAIRS = 1 << 16


@dataclass(frozen=True, slots=True)
class TableSize:
    """The pairs of seats at a table of one size."""

    players: int
    first: Indices
    """By pair, its earlier seat."""
    second: Indices
    signs: "csr_array[np.float64, tuple[int, int]]"
    """By seat and pair: 1 for its first seat and -1 for its second."""

    @property
    def weight(self) -> float:
        """The weight of each pair, so that a seat's match is worth one point at any size of table."""
        return 1 / max(self.players - 1, 1)


@dataclass(frozen=True, slots=True)
class Batch:
    """Matches at tables of one size, few enough that an array of all their pairs of seats stays in the cache."""

    table: TableSize
    bots: Indices
    """By seat and match."""
    won: Flags
    """By seat and match."""
    outcomes: NDArray[np.int8]
    """By pair and match: 1 if its first seat finished ahead, 0 for a tie, and -1 if behind."""
    deals: Indices
    """By match, counting from 0 in each block."""

    def gaps(self, forms: Floats) -> Floats:
        """From a strength for each seat and match, the first seat's lead by pair and match."""
        return forms[self.table.first] - forms[self.table.second]

    def surprises(self, margins: Floats) -> Floats:
        """Points taken less points expected, by seat and match, given the expected `outcomes`."""
        # Two seats of one bot need no special case: their surprises against each other cancel.
        return np.asarray(self.table.signs @ (self.outcomes - margins) * (self.table.weight / 2))


@dataclass(frozen=True, slots=True)
class Block:
    """All the matches on some deals."""

    deals: int
    batches: tuple[Batch, ...]

    def by_deal(
        self, values: Sequence[Floats], columns: Sequence[Indices], width: int
    ) -> "coo_array[np.float64, tuple[int, int]]":
        """Adds values into a row for each deal. Both lists have an array for each batch, by seat and match."""
        rows = [np.broadcast_to(batch.deals, each.shape) for batch, each in zip(self.batches, columns, strict=True)]
        places = np.concatenate(rows, axis=None), np.concatenate(columns, axis=None)
        return coo_array((np.concatenate(values, axis=None), places), shape=(self.deals, width))


@dataclass(frozen=True, slots=True)
class Matches:
    """Every match. A bot's index is its place in `names`."""

    names: tuple[str, ...]
    """Sorted."""
    blocks: tuple[Block, ...]

    @property
    def batches(self) -> Iterator[Batch]:
        """The batches of every block."""
        return chain.from_iterable(block.batches for block in self.blocks)


def gather(results: Iterable[Played], bots: Iterable[str]) -> Matches:
    """Reads the results once and keeps none of them, so that they may come from a generator."""
    arrival: defaultdict[str, int] = defaultdict(count().__next__)
    parts = list(_read(results, arrival))
    names = tuple(sorted({*arrival, *bots}))
    if not parts:
        return Matches(names, ())
    sizes, deals, seated, ranks = (np.concatenate(column) for column in zip(*parts, strict=True))
    parts.clear()
    place = {name: index for index, name in enumerate(names)}
    seated = np.array([place[name] for name in arrival], dtype=np.int32)[seated]
    return Matches(names, tuple(_blocks(sizes, deals, seated, ranks)))


def _read(results: Iterable[Played], arrival: defaultdict[str, int]) -> Iterator[tuple[Indices, ...]]:
    """Each match's size and deal, and each seat's bot and rank, a stretch at a time."""
    next_deal = count().__next__
    deal_index: defaultdict[Hashable, int] = defaultdict(next_deal)
    rest = iter(results)

    def columns(stretch: list[Played]) -> tuple[Indices, ...]:
        bots, ranks = [result.bots for result in stretch], [result.ranks for result in stretch]
        sizes = list(map(len, bots))
        if 0 in sizes or sizes != list(map(len, ranks)):
            raise ValueError("the bots and the ranks do not pair off")
        places = np.fromiter(chain.from_iterable(ranks), float, sum(sizes))
        # Cutting off a fraction would turn a win into a tie.
        if not np.all((abs(places) <= _LARGEST_RANK) & (places == np.floor(places))):
            raise ValueError("a rank is not a whole number")
        return (
            np.array(sizes, dtype=np.int32),
            np.array([next_deal() if each.deal is None else deal_index[each.deal] for each in stretch], dtype=np.int32),
            np.fromiter(map(arrival.__getitem__, chain.from_iterable(bots)), np.int32, sum(sizes)),
            places.astype(np.int32),
        )

    while stretch := list(islice(rest, _READ_AT_ONCE)):
        try:
            yield columns(stretch)
        except (AttributeError, TypeError, ValueError, OverflowError):
            # Only now is each result looked at, since that is slow.
            for result in stretch:
                _check(result)
            raise


def _check(result: Played) -> None:
    if not all(hasattr(result, field) for field in ("bots", "ranks", "deal")):
        raise TypeError(f"expected a Result(bots, ranks), not {quote(result)}") from None
    bots, ranks = result.bots, result.ranks
    if not (isinstance(bots, Sized) and isinstance(ranks, Sized) and 0 < len(bots) == len(ranks)):
        raise ValueError(f"a result needs some bots, and one rank for each bot, but got {result}") from None
    if not all(isinstance(rank, Real) and abs(rank) <= _LARGEST_RANK and rank % 1 == 0 for rank in ranks):
        raise ValueError(f"ranks are whole numbers, with 1 for first place, not {quote(ranks)}") from None
    if not isinstance(result.deal, Hashable):
        raise TypeError(f"a result's deal is a label, such as its seed, not {quote(result.deal)}") from None


def _blocks(sizes: Indices, deals: Indices, seated: Indices, ranks: Indices) -> Iterator[Block]:
    starts = np.cumsum(sizes) - sizes
    order = np.argsort(deals, kind="stable")
    block_of_deal = np.cumsum(np.bincount(deals, sizes * (sizes + 1.0) / 2)) // _BLOCK_PAIRS
    cuts = np.flatnonzero(np.diff(block_of_deal[deals[order]], prepend=-1, append=-1))
    for begin, end in pairwise(cuts):
        matches = order[begin:end]
        first_deal, last_deal = deals[matches[[0, -1]]]
        batches = []
        for size in np.unique(sizes[matches]).tolist():
            table, alike = _table_size(size), matches[sizes[matches] == size]
            step = max(_BATCH_PAIRS // max(len(table.first), 1), 1)
            for some in np.split(alike, range(step, len(alike), step)):
                seats = starts[some] + np.arange(size)[:, None]
                batches.append(_batch(table, seated[seats], ranks[seats], deals[some] - first_deal))
        yield Block(int(last_deal - first_deal) + 1, tuple(batches))


def _batch(table: TableSize, bots: Indices, ranks: Indices, deals: Indices) -> Batch:
    mine, theirs = ranks[table.first], ranks[table.second]
    won = (ranks == ranks.min(axis=0)) & (ranks < ranks.max(axis=0))
    return Batch(table, bots, won, (mine < theirs).astype(np.int8) - (mine > theirs), deals)


@cache
def _table_size(players: int) -> TableSize:
    first, second = np.triu_indices(players, 1)
    pairs = np.arange(len(first))
    places = np.concatenate([first, second]), np.concatenate([pairs, pairs])
    signs = csr_array((np.repeat([1.0, -1.0], len(pairs)), places), shape=(players, len(pairs)))
    return TableSize(players, first, second, signs)

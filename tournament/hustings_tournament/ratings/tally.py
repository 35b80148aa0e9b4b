"""The sums over all matches that the fit, the intervals and the table need."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array

from hustings_tournament.ratings.arrays import Batch, Flags, Floats, Indices, Matches

# A dense product does about this many multiplications in the time that a sparse one does one.
_DENSE_SPEED = 100


@dataclass(frozen=True, slots=True)
class HeadToHead:
    """Each bot's results against each other bot."""

    ahead: Indices
    tied: Indices
    points: Floats


def meetings(matches: Matches) -> HeadToHead:
    """Counts every pair of seats that different bots held."""
    size = len(matches.names)
    ahead, tied = np.zeros((2, size, size), dtype=np.int64)
    points = np.zeros((size, size))
    for players, weight in sorted({batch.table.players: batch.table.weight for batch in matches.batches}.items()):
        counts = np.zeros(3 * size * size, dtype=np.int32)
        for batch in matches.batches:
            if batch.table.players == players:
                rows = (batch.outcomes + np.intp(1)) * size + batch.bots[batch.table.first]
                np.add.at(counts, (rows * size + batch.bots[batch.table.second]).ravel(), np.int32(1))
        first_lost, level, first_won = counts.reshape(3, size, size)
        won, drawn = first_won + first_lost.T, level + level.T
        ahead += won
        tied += drawn
        points += weight * (won + drawn / 2)
    for matrix in (ahead, tied, points):
        np.fill_diagonal(matrix, 0)
    return HeadToHead(ahead, tied, points)


def matches_and_wins(matches: Matches) -> tuple[Indices, Indices]:
    """Each bot's matches and wins. A match counts once however many seats the bot held, and so does a win."""
    size = len(matches.names)
    played, won = np.zeros((2, size), dtype=np.int64)
    for batch in matches.batches:
        # Sorted, a bot's seats come together, a winning one first.
        seats = np.sort((2 * batch.bots + ~batch.won).T, axis=1)
        firsts = seats[np.diff(seats // 2, axis=1, prepend=-1) != 0]
        counts = np.bincount(firsts, minlength=2 * size)
        played += counts[::2] + counts[1::2]
        won += counts[::2]
    return played, won


def shared_deals(matches: Matches) -> Floats:
    """On how many deals each two bots both had an opponent; on the diagonal, each bot's own number."""
    total = np.zeros((len(matches.names),) * 2)
    for block in matches.blocks:
        seats = [np.broadcast_to(_contested(batch), batch.bots.shape).astype(float) for batch in block.batches]
        present = block.by_deal(seats, [batch.bots for batch in block.batches], len(total)).tocsr()
        present.data = np.minimum(present.data, 1)
        total += _cross_product(present.tocoo())
    return total


def scatter(matches: Matches, strengths: Floats) -> Floats:
    """The sum over deals of the outer product of the deal's gradient with itself."""
    total = np.zeros((len(matches.names),) * 2)
    for block in matches.blocks:
        surprises = [batch.surprises(np.tanh(batch.gaps(strengths[batch.bots] / 2))) for batch in block.batches]
        total += _cross_product(block.by_deal(surprises, [batch.bots for batch in block.batches], len(total)))
    return total


def deals_by_group(matches: Matches, labels: Indices) -> Indices:
    """For each label that bots bear, on how many deals one of them had an opponent."""

    def bearers(batch: Batch) -> tuple[Indices, Flags]:
        return labels[batch.bots[:1]], _contested(batch)[None, :]

    return _count_deals(matches, bearers, int(labels.max()) + 1)


def deals_by_label(matches: Matches, labels: Indices) -> Indices:
    """The counts of `deals_by_group`, found more slowly, for labels that differ within a table."""

    def bearers(batch: Batch) -> tuple[Indices, Flags]:
        return labels[batch.bots], np.broadcast_to(_contested(batch), batch.bots.shape)

    return _count_deals(matches, bearers, int(labels.max()) + 1)


def deals_swept(matches: Matches, labels: Indices, *, won: bool) -> Indices:
    """For each label that bots bear, on how many deals one of them beat, or else lost to, a bot with another."""

    def bearers(batch: Batch) -> tuple[Indices, Flags]:
        seats = labels[batch.bots]
        across = seats[batch.table.first] != seats[batch.table.second]
        mine = np.where(across, batch.outcomes if won else -batch.outcomes, 0)
        # A seat's pairs add up to minus their number only if none of them went its way.
        signs = batch.table.signs
        return seats, signs @ mine + abs(signs) @ np.abs(mine) > 0

    return _count_deals(matches, bearers, int(labels.max()) + 1)


def _count_deals(matches: Matches, bearers: Callable[[Batch], tuple[Indices, Flags]], width: int) -> Indices:
    total = np.zeros(width, dtype=np.int64)
    for block in matches.blocks:
        labels, chosen = zip(*map(bearers, block.batches), strict=True)
        found = block.by_deal([flags.astype(float) for flags in chosen], labels, width).tocsr()
        total += np.bincount(found.indices[found.data > 0], minlength=width)
    return total


def _contested(batch: Batch) -> Flags:
    contested: Flags = (batch.bots != batch.bots[0]).any(axis=0)
    return contested


def _cross_product(by_deal: "coo_array[np.float64, tuple[int, int]]") -> Floats:
    rows = by_deal.tocsr()
    deals, bots = rows.shape
    if _DENSE_SPEED * np.square(np.diff(rows.indptr), dtype=float).sum() > deals * bots**2:
        dense = rows.toarray()
        return dense.T @ dense
    product: Floats = (rows.T @ rows).toarray()
    return product

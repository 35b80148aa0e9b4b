"""What each seat is worth. Seats and bots are fitted together, so a seat gets no credit for who sat in it."""

from collections.abc import Iterator
from itertools import accumulate

import numpy as np

from hustings_tournament.elo import ELO_PER_UNIT, PRIOR_REACH, PRIOR_SD
from hustings_tournament.ratings.arrays import Batch, Block, Floats, Indices, Matches, TableSize
from hustings_tournament.ratings.fit import laplacian
from hustings_tournament.ratings.interval import UNSEEN_DEALS, half_widths, small_sample_factor
from hustings_tournament.ratings.newton import climb
from hustings_tournament.ratings.values import SeatAdvantage

LARGEST_TABLE = 12
"""Larger tables are left out."""

_PRECISION = PRIOR_SD**-2
# A figure that owes more of its certainty than this to the prior is not shown.
_MOST_FROM_PRIOR = 0.5
# Among bots that are far apart only upsets tell of a seat, and so few of them cannot also give their own scatter.
_FEW_UPSETS = 5


def seat_advantages(matches: Matches, strengths: Floats, *, by_upsets: bool) -> Iterator[SeatAdvantage]:
    """The advantage of each seat at each size of table. `strengths` are where the search starts.

    With `by_upsets`, an interval that rests on few upsets is no narrower than the model's own.
    """
    model = _Model(matches)
    if not model.blocks:
        return
    values, curvature = climb(model.slopes, np.pad(strengths, (0, model.size - model.bots)))
    contrasts = np.zeros((model.size, model.size - model.bots))
    for players, seats in model.seats.items():
        contrasts[np.ix_(seats, seats - model.bots)] = np.eye(players) - 1 / players
    influence = np.linalg.solve(curvature, contrasts).astype(np.float64)
    by_model = (contrasts * influence).sum(axis=0)
    by_prior = _PRECISION * np.square(influence).sum(axis=0)
    seen = model.scatter(values, influence) * model.small_sample_factor()

    for players, seats in model.seats.items():
        played, deals = model.count(players)
        # As for bots: deals that all agree with the fit, such as draws, do not show that none could differ.
        share = min(UNSEEN_DEALS / deals, 1) * played / deals
        if by_upsets:
            share = max(share, min(_FEW_UPSETS / float(curvature.diagonal()[seats].mean()), 1))
        unseen = (by_model - by_prior) * share
        half = np.minimum(half_widths(np.sqrt(np.maximum(seen, unseen) + by_prior), np.array(deals)), PRIOR_REACH)
        for seat, column in enumerate((seats - model.bots).tolist()):
            if by_prior[column] > _MOST_FROM_PRIOR * by_model[column]:
                yield SeatAdvantage(players, seat, None, None, None)
            else:
                elo, width = ELO_PER_UNIT * float(contrasts[:, column] @ values), ELO_PER_UNIT * float(half[column])
                yield SeatAdvantage(players, seat, elo, elo - width, elo + width)


class _Model:
    """Bradley-Terry in which a seat adds to its bot's strength. The bots' values come first, then the seats'."""

    def __init__(self, matches: Matches) -> None:
        self.blocks = [
            Block(block.deals, kept)
            for block in matches.blocks
            if (kept := tuple(batch for batch in block.batches if 2 <= batch.table.players <= LARGEST_TABLE))
        ]
        self._batches = [batch for block in self.blocks for batch in block.batches]
        self._tables = dict(sorted({batch.table.players: batch.table for batch in self._batches}.items()))
        self.bots = len(matches.names)
        *starts, self.size = accumulate(self._tables, initial=self.bots)
        self.seats: dict[int, Indices] = {
            players: start + np.arange(players) for players, start in zip(self._tables, starts, strict=True)
        }

    def slopes(self, values: Floats) -> tuple[Floats, Floats]:
        """The gradient and curvature of the log-likelihood, with the prior."""
        gradient, curvature = -_PRECISION * values, _PRECISION * np.eye(self.size)
        for table in self._tables.values():
            self._add_slopes(table, values, gradient, curvature)
        return gradient, curvature

    def scatter(self, values: Floats, influence: Floats) -> Floats:
        """For each column of `influence`, the sum over deals of the square of the deal's pull on it."""
        total = np.zeros(influence.shape[1])
        for block in self.blocks:
            surprises = [batch.surprises(self._margins(batch, values)) for batch in block.batches]
            bots = [batch.bots for batch in block.batches]
            seats = [np.broadcast_to(self.seats[len(seated)][:, None], seated.shape) for seated in bots]
            by_bots, by_seats = (block.by_deal(surprises, columns, self.size) @ influence for columns in (bots, seats))
            total += np.square(np.asarray(by_bots + by_seats)).sum(axis=0)
        return total

    def count(self, *sizes: int) -> tuple[int, int]:
        """The matches at tables of these sizes, and the deals that they were played on."""
        played = deals = 0
        for block in self.blocks:
            if found := [batch.deals for batch in block.batches if batch.table.players in sizes]:
                played += sum(map(len, found))
                deals += int(np.count_nonzero(np.bincount(np.concatenate(found))))
        return played, deals

    def small_sample_factor(self) -> float:
        """The small-sample correction as for the bots alone, with the seats fitted too."""
        present = np.zeros(self.bots, dtype=bool)
        for batch in self._batches:
            present[batch.bots] = True
        fitted = int(present.sum()) - 1 + sum(players - 1 for players in self.seats)
        comparisons = sum((players - 1) * self.count(players)[1] for players in self.seats)
        return small_sample_factor(self.count(*self.seats)[1], comparisons, fitted=fitted)

    def _margins(self, batch: Batch, values: Floats) -> Floats:
        forms = values[batch.bots] + values[self.seats[batch.table.players], None]
        return np.tanh(batch.gaps(forms / 2))

    def _add_slopes(self, table: TableSize, values: Floats, gradient: Floats, curvature: Floats) -> None:
        bots, seats, pairs = self.bots, self.seats[table.players], len(table.first)
        by_bots = np.zeros(bots * bots)
        as_first, as_second = np.zeros((2, pairs * bots))
        pair_rows = bots * np.arange(pairs)[:, None]
        for batch in self._batches:
            if batch.table is table:
                margins = self._margins(batch, values)
                surprises = batch.surprises(margins)
                gradient[:bots] += np.bincount(batch.bots.ravel(), surprises.ravel(), bots)
                gradient[seats] += surprises.sum(axis=1)
                information = (1 - np.square(margins)).ravel()
                first, second = batch.bots[table.first], batch.bots[table.second]
                np.add.at(by_bots, (first * bots + second).ravel(), information)
                np.add.at(as_first, (pair_rows + first).ravel(), information)
                np.add.at(as_second, (pair_rows + second).ravel(), information)

        signs, scale = table.signs.toarray(), table.weight / 4
        between = by_bots.reshape(bots, bots)
        mixed = scale * signs @ (as_first - as_second).reshape(pairs, bots)
        curvature[:bots, :bots] += scale * laplacian(between + between.T)
        curvature[seats, :bots] += mixed
        curvature[:bots, seats] += mixed.T
        curvature[np.ix_(seats, seats)] += scale * (signs * as_first.reshape(pairs, bots).sum(axis=1)) @ signs.T

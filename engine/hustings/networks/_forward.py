"""Running a network on one position at a time, without the GIL.

Few features are on, and few units pass a ReLU, so every layer is a sum of a few rows of its table.
"""

from typing import Any

import numpy as np

from hustings import _native as native
from hustings.encoding import arrays
from hustings.encoding._features import Bags, Inputs
from hustings.networks import vectors
from hustings.networks.weights import BLOCK, Weights

try:
    import cython
except ImportError:
    from hustings import _native as cython  # type: ignore[no-redef]

QUERY = BLOCK


class Forward:
    """One thread's working space. It trusts that the weights' shapes fit the features, and sees any change to them."""

    odds: arrays.Cells
    """Of the legal moves that were last weighed. They add up to 1."""
    values: arrays.Cells
    """Of the position that was last judged, by seats counted on from its mover."""

    def __init__(self, weights: Weights, move_count: int) -> None:
        self.kept = [weights]
        self.width, self.narrow, self.outputs = (
            weights.facts.shape[1],
            weights.policy.shape[1],
            weights.outcome.shape[1],
        )
        self.facts, self.cues = self._hold(weights.facts), self._hold(weights.cues)
        self.policy, self.query = self._hold(weights.policy), self._hold(weights.query)
        self.value, self.outcome = self._hold(weights.value), self._hold(weights.outcome)
        self.first, self.second = self._blank(self.width), self._blank(self.narrow)
        self.asked, self.cued = self._blank(QUERY), self._blank(QUERY)
        self.odds, self.values = self._blank(move_count), self._blank(self.outputs)
        self.active = Bags()
        self.active.reserve(self.width + 1, 1)

    def _hold(self, table: Any) -> arrays.Cells:
        self.kept.append(table)
        return arrays.floats(table.reshape(-1).data)

    def _blank(self, length: int) -> arrays.Cells:
        return self._hold(np.zeros(length, np.float32))

    def see(self, inputs: Inputs, row: int) -> None:
        """Take in what the mover sees in one position. `weigh` may follow, and then `judge`."""
        self._add_bag(arrays.blank_floats(self.first, 0, self.width), self.facts, self.width, inputs.facts, 2 * row)

    def weigh(self, inputs: Inputs, row: int, sharpness: float) -> None:
        """Fill `odds`, with the logits multiplied by `sharpness`."""
        self._layer(self.first, self.width, self.policy, self.second, self.narrow)
        self._layer(self.second, self.narrow, self.query, self.asked, QUERY)
        first = inputs.moves.starts[row]
        count = inputs.moves.starts[row + 1] - first
        top = -1e30
        for index in range(count):
            self._add_bag(arrays.blank_floats(self.cued, 0, QUERY), self.cues, QUERY, inputs.cues, first + index)
            self.odds[index] = vectors.dot(self.asked, self.cued, QUERY)
            top = max(top, self.odds[index])
        total = 0.0
        for index in range(count):
            self.odds[index] = vectors.exp(sharpness * (self.odds[index] - top))
            total += self.odds[index]
        for index in range(count):
            self.odds[index] /= total

    def judge(self, inputs: Inputs, row: int) -> None:
        """Take in the secrets too, and fill `values`."""
        self._add_bag(self.first, self.facts, self.width, inputs.facts, 2 * row + 1)
        self._layer(self.first, self.width, self.value, self.second, self.narrow)
        self._layer(self.second, self.narrow, self.outcome, self.values, self.outputs)

    def draw(self, count: int, stream: int) -> int:
        """Return a place among that many `odds`, by chance."""
        left = (native.below(stream, 1 << 24) + 0.5) / (1 << 24)
        likeliest = 0
        for index in range(count):
            left -= self.odds[index]
            if left < 0:
                return index
            likeliest = index if self.odds[index] > self.odds[likeliest] else likeliest
        return likeliest

    def _add_bag(self, out: arrays.Cells, table: arrays.Cells, width: int, bags: Bags, bag: int) -> None:
        start = bags.starts[bag]
        rows, amounts = vectors.indices_from(bags.indices, start), vectors.floats_from(bags.amounts, start)
        vectors.add_rows(out, table, width, rows, amounts, bags.starts[bag + 1] - start)

    def _layer(self, units: arrays.Cells, count: int, table: arrays.Cells, out: arrays.Cells, width: int) -> None:
        """Pass some units through a ReLU, and then through a table whose last row has the biases."""
        rows, amounts = self.active.indices, self.active.amounts
        active = 0
        for unit in range(count):
            rows[active], amounts[active] = unit, units[unit]
            active += units[unit] > 0
        rows[active], amounts[active] = count, 1
        vectors.add_rows(arrays.blank_floats(out, 0, width), table, width, rows, amounts, active + 1)

    def run(self, inputs: Inputs, places: int, sharpness: float, stream: int) -> tuple[Any, Any, Any]:
        """Return every legal move's odds; and for each position its values, and a draw from its odds, as an index."""
        rows = inputs.moves.count
        found = np.empty(inputs.moves.used, np.float32), np.empty((rows, places), np.float32), np.empty(rows, np.int64)
        odds, values = arrays.floats(found[0].data), arrays.floats(found[1].reshape(-1).data)
        drawn = arrays.numbers(found[2].data)
        with cython.nogil:
            for row in range(rows):
                self.see(inputs, row)
                self.weigh(inputs, row, sharpness)
                self.judge(inputs, row)
                first = inputs.moves.starts[row]
                count = inputs.moves.starts[row + 1] - first
                for index in range(count):
                    odds[first + index] = self.odds[index]
                for place in range(places):
                    values[row * places + place] = self.values[place]
                stream = native.advance(stream)
                drawn[row] = first + self.draw(count, stream)
        return found

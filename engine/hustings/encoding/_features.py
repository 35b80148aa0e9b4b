"""What a network reads of a position: a few features out of many, each with an amount.

A position has three kinds. Its *seen* features are what the seat to move knows. Each legal move has *cues*, which rest
on no more than that. Its *secrets* are what that seat cannot see, and only the network's values may read those.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from hustings import _native as native
from hustings import codes as c
from hustings._position import Choices, CompiledPosition
from hustings.encoding import arrays

HINTS = 12
"""The grades of a move's distance from the `quick` policy's favourite. They are the first cues of a compiled game."""


class Bags:
    """Lists of features, end to end. Bag `n` is the part of `indices` and `amounts` from `starts[n]` to the next.

    `at` is the first feature of the next block. A call that names a block's size moves it on by that much, so features
    are numbered by the order in which they are written.
    """

    def __init__(self) -> None:
        self.used = self.count = self.at = self.room = self.bag_room = 0
        self._indices = self._starts = np.zeros(1, np.int32)
        self._amounts = np.zeros(1, np.float32)
        self.reserve(1, 1)

    def reserve(self, entries: int, bags: int) -> None:
        """Make room for that many more."""
        if self.used + entries > self.room:
            self.room = 2 * (self.used + entries)
            self._indices, self._amounts = _grown(self._indices, self.room), _grown(self._amounts, self.room)
            self.indices, self.amounts = arrays.indices(self._indices.data), arrays.floats(self._amounts.data)
        if self.count + bags > self.bag_room:
            self.bag_room = 2 * (self.count + bags)
            self._starts = _grown(self._starts, self.bag_room + 1)
            self.starts = arrays.indices(self._starts.data)

    def clear(self) -> None:
        """Forget every bag."""
        self.used = self.count = self.at = 0

    def add(self, offset: int, amount: float) -> None:
        """Add one feature of the block that is being written."""
        self.indices[self.used] = self.at + offset
        self.amounts[self.used] = amount
        self.used += 1

    def one_of(self, value: int, size: int) -> None:
        """Write a block with one feature on. A value outside it counts as the nearest."""
        self.add(max(0, min(value, size - 1)), 1)
        self.at += size

    def one_if(self, present: bool, value: int, size: int) -> None:
        """Write the same, or else an empty block."""
        if present:
            self.add(max(0, min(value, size - 1)), 1)
        self.at += size

    def number(self, amount: float) -> None:
        """Write a block of one feature, with an amount of about 1 that is cut off far beyond."""
        if amount:
            self.add(0, max(-8.0, min(amount, 8.0)))
        self.at += 1

    def close(self) -> None:
        """End a bag."""
        self.count += 1
        self.starts[self.count] = self.used

    def append(self, indices: Any, amounts: Any) -> None:
        """Add a whole bag, from arrays."""
        self.reserve(len(indices), 1)
        self._indices[self.used : self.used + len(indices)] = indices
        self._amounts[self.used : self.used + len(indices)] = amounts
        self.used += len(indices)
        self.close()

    def to_arrays(self) -> tuple[Any, Any, Any]:
        """Return `indices`, `amounts` and `starts`, which has one more number than there are bags. None is a copy."""
        return self._indices[: self.used], self._amounts[: self.used], self._starts[: self.count + 1]

    def transposed(self, features: int) -> "Bags":
        """Return a bag for each of that many features, which lists the bags that hold it."""
        out = Bags()
        out.reserve(self.used, features + 1)
        for entry in range(self.used):
            out.starts[self.indices[entry] + 2] += 1
        for feature in range(features):
            out.starts[feature + 2] += out.starts[feature + 1]
        for bag in range(self.count):
            for entry in range(self.starts[bag], self.starts[bag + 1]):
                place = out.starts[self.indices[entry] + 1]
                out.starts[self.indices[entry] + 1] += 1
                out.indices[place], out.amounts[place] = bag, self.amounts[entry]
        out.used, out.count = self.used, features
        return out


def _grown(cells: Any, length: int) -> Any:
    more = np.zeros(length, cells.dtype)
    more[: len(cells)] = cells
    return more


class Inputs:
    """The features of some positions, in none of which the match is over."""

    facts: Bags
    """Two for each position: what is seen, and then its secrets."""
    moves: Bags
    """One for each position, whose indices are the ids of its legal moves."""
    cues: Bags
    """One for each of those moves."""
    worths: list[int]

    def __init__(self) -> None:
        native.allocate(self)
        self.facts, self.moves, self.cues, self.legal = Bags(), Bags(), Bags(), Choices()

    def clear(self) -> None:
        """Forget every position."""
        self.facts.clear()
        self.moves.clear()
        self.cues.clear()


class CompiledFeatures:
    """A compiled game's features. It never changes, so threads may share it.

    They are numbered alike at every size of table, with seats counted on from the mover, so one network can play all.
    """

    version: int
    """Changes whenever a position could give other features."""
    fact_count: int
    cue_count: int
    hints: int
    places: int
    """The most seats at a table."""
    most_facts: int
    """In one position."""
    most_cues: int
    """For one move."""
    first_cue: list[int]
    """By verb."""

    def measure(self, position: CompiledPosition, move_count: int, of_each_verb: Iterable[int]) -> None:
        """Count the features, by writing those of a position and of one move of each verb, legal or not."""
        self.move_count, self.hints = move_count, HINTS
        out = Bags()
        out.reserve(self.most_facts, 1)
        self.write_seen(position, out)
        self.write_secrets(position, out)
        self.fact_count = out.at
        self.cue_count = HINTS + move_count
        for move in of_each_verb:
            out.clear()
            self.first_cue[self.verb(move)] = self.cue_count
            self.write_cues(position, move, out)
            self.cue_count += 3 * HINTS + out.at

    def write_seen(self, position: CompiledPosition, out: Bags) -> None:
        """Hook: write what the seat to move knows."""

    def write_secrets(self, position: CompiledPosition, out: Bags) -> None:
        """Hook: write what it does not."""

    def write_cues(self, position: CompiledPosition, move: int, out: Bags) -> None:
        """Hook: write what the mover knows of a move, in blocks that depend on its verb alone."""

    def verb(self, move: int) -> int:
        """Hook: return a move's verb."""
        return 0

    def reserve(self, out: Inputs) -> None:
        """Make room for one more position."""
        out.facts.reserve(self.most_facts, 2)
        moves = min(self.move_count, c.MAX_LEGAL)
        out.moves.reserve(moves, 1)
        out.cues.reserve(moves * self.most_cues, moves)

    def write_facts(self, position: CompiledPosition, with_secrets: bool, out: Inputs) -> None:
        """Add a position's two bags of facts."""
        out.facts.at = 0
        self.write_seen(position, out.facts)
        out.facts.close()
        if with_secrets:
            self.write_secrets(position, out.facts)
        out.facts.close()

    def write_moves(self, position: CompiledPosition, out: Inputs) -> None:
        """Add its legal moves. Their first cues are their ids, and what `quick` thinks of them."""
        position.list_legal(out.legal)
        position.weigh_moves(out.legal, out.worths)
        best = out.worths[0]
        for index in range(out.legal.count):
            best = max(best, out.worths[index])
        for index in range(out.legal.count):
            move, worth = out.legal.moves[index], out.worths[index]
            hint = grade(best - worth)
            out.moves.add(move, 1)
            out.cues.at = 0
            out.cues.one_of(hint, HINTS)
            out.cues.add(move, 1)
            out.cues.at = self.first_cue[self.verb(move)]
            out.cues.one_of(hint, HINTS)
            out.cues.one_of(HINTS + (grade(worth) if worth > 0 else -grade(-worth)), 2 * HINTS)
            self.write_cues(position, move, out.cues)
            out.cues.close()
        out.moves.close()

    def write(self, positions: Sequence[Any], out: Inputs) -> None:
        """Add all of some positions' features. It keeps the GIL, so no other thread can move one meanwhile."""
        for position in positions:
            self.reserve(out)
            self.write_facts(position, True, out)
            self.write_moves(position, out)


def grade(gap: int) -> int:
    """Return 0 for none of one of `quick`'s worths, 5 for a close call, and so on, by its square root, to 11."""
    return min(HINTS - 1, (gap > 0) + native.root(min(gap, 1000) // 6))

"""The rows under the header, kept as one compact column for each thing that is needed."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from operator import itemgetter
from typing import Self

import numpy as np

from hustings_tournament.ratings.arrays import Indices
from hustings_tournament.results.header import Header
from hustings_tournament.results.mistakes import MOST_BOTS, on_line
from hustings_tournament.results.rows import read_rows, trim

# Each name may be padded in several ways, so the exact limit on bots is checked later.
_MOST_SPELLINGS = 4 * MOST_BOTS


@dataclass(frozen=True, slots=True)
class Column:
    """Cells, with each different text held once."""

    texts: Sequence[str]
    """In order of first appearance."""
    codes: Indices
    """By row: a place in `texts`."""
    lines: Indices
    """By row."""

    def text(self, row: int) -> str:
        """In one row."""
        return self.texts[int(self.codes[row])]

    def first_line(self, code: int) -> int:
        """Where a text first appears."""
        return int(self.lines[np.argmax(self.codes == code)])

    def respelt(self, spelling: Callable[[str], str]) -> Self:
        """With each text changed, and those that become the same merged."""
        texts = list(map(spelling, self.texts))
        if texts == self.texts:
            return self
        merged: dict[str, int] = {}
        recode = np.array([merged.setdefault(text, len(merged)) for text in texts], dtype=np.int32)
        return type(self)(list(merged), recode[self.codes], self.lines)


def read_columns(lines: Iterable[str], header: Header, note: Callable[[str], None]) -> Mapping[str, Column]:
    """Reads on from the header, and returns a column for each of its `places`, trimmed."""
    seen = {role: defaultdict[str, int](count().__next__) for role in header.places}
    codes = {role: array("i") for role in header.places}
    line_numbers = array("i")
    for numbers, rows in read_rows(lines, header, note):
        line_numbers.extend(numbers)
        for role, place in header.places.items():
            codes[role].fromlist(list(map(seen[role].__getitem__, map(itemgetter(place), rows))))
        if len(seen["bot"]) > _MOST_SPELLINGS:
            raise on_line(numbers[-1], f"there are more bots than the limit of {MOST_BOTS:,}")
    where = np.array(line_numbers)
    return {
        role: Column(list(seen.pop(role)), np.array(codes.pop(role)), where).respelt(trim) for role in header.places
    }

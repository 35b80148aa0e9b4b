"""From a column of ranks or scores to each row's place in its match."""

from collections.abc import Callable

import numpy as np

from hustings.errors import quote
from hustings_tournament.ratings.arrays import Floats, Indices
from hustings_tournament.results.columns import Column
from hustings_tournament.results.mistakes import on_line
from hustings_tournament.results.numbers import read_number

DECIMAL_MARKS = (".", ",")
"""In the order of `numbers.Readings`."""


def places(
    column: Column, role: str, matches: Indices, separator: str, decimal: str | None, note: Callable[[str], None]
) -> Indices:
    """By row, from 1. `role` is "rank" or "score".

    A cell such as 1,234 is read by the decimal mark that the column's other cells show. If they show none, or both,
    it matters only where it changes the order of a match.
    """
    readings = _readings(column, role, decimal)
    if (consistent := ~np.isnan(readings).any(axis=1)).any():
        readings = readings[consistent]
    one, other = (np.where(np.isnan(readings[way]), readings[~way], readings[way]) for way in (0, -1))
    found = _places(one[column.codes], matches)
    if (doubtful := one != other).any():
        changed = np.isin(matches, matches[found != _places(other[column.codes], matches)])
        if changed.any():
            row = int(np.argmax(changed & doubtful[column.codes]))
            line, cell = int(column.lines[row]), f"the {role} {quote(column.text(row))}"
            # Excel parts cells with commas only where the comma is not the decimal mark.
            if separator != "," or not consistent.any():
                cause = (
                    "could hold a decimal mark or a thousands separator, and the order of its match depends on which"
                )
                raise on_line(line, f"{cell} {cause}; give --decimal . or --decimal ,")
            note(f"line {line}: {cell} is read with a point as the decimal mark; if that is wrong, give --decimal ,")
    return found


def _readings(column: Column, role: str, decimal: str | None) -> Floats:
    """By decimal mark and text, with lower as better."""
    readings = np.array([read_number(text, ordinal=role == "rank") for text in column.texts]).T
    if decimal is not None:
        readings = readings[[DECIMAL_MARKS.index(decimal)]]
    if (wrong := np.isnan(readings).all(axis=0)).any():
        text = column.texts[code := int(wrong.argmax())]
        cause = f"the {role} {quote(text)} is not a number" if text else f"the {role} is empty"
        if text and decimal:
            cause += f" with the decimal mark {quote(decimal)}"
        raise on_line(column.first_line(code), f"{cause}; give every bot one, with a forfeit in last place")
    return readings if role == "rank" else -readings


def _places(values: Floats, matches: Indices) -> Indices:
    order = np.lexsort((values, matches))
    rows = np.arange(len(order), dtype=np.int32)
    new_match = np.diff(matches[order], prepend=-1) != 0
    new_value = new_match | (values[order] != np.roll(values[order], 1))
    found = np.empty_like(rows)
    found[order] = 1 + np.maximum.accumulate(rows * new_value) - np.maximum.accumulate(rows * new_match)
    return found

"""Ranks and scores, however a locale or a person spells them, and the places in each match that they give."""

import math
import re
import unicodedata
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from hustings.errors import quote
from hustings_tournament.ratings.arrays import Floats, Indices
from hustings_tournament.results.mistakes import on_line
from hustings_tournament.results.rows import CodedColumn

Readings: TypeAlias = tuple[float, float]
"""A cell's value if the decimal mark is a point, and if it is a comma; NaN where that cannot be."""
DECIMAL_MARKS = (".", ",")
"""The marks in the order of `Readings`."""

_LONGEST = 60
_SIGNS = str.maketrans({"−": "-", "–": "-", "\u2010": "-", "\u2019": "'", "\u066b": ".", "\u066c": " "})
_ORDINAL = re.compile(r"(?:[#=第]|t-?|no\.? ?)? ?(\d+) ?(?:st|nd|rd|th|er|re|ère|ème|e|\.?[oa°]|\.|位|名|위)?=?")
_UNIT = re.compile(r"[$€£¥₹%]|(?<=[\d ])(?:pts?|points?)\.?$")
_HALF = re.compile(r"(\d*) ?½|1/2")
_EXPONENT = r"(?P<exponent>e[-+]?\d{1,3})?"


def _pattern(decimal: str, grouping: str) -> re.Pattern[str]:
    # Groups before the last may be of two digits, as in India.
    grouped = rf"(?!0)\d{{1,3}}(?P<group>[{grouping} '_])(?:\d{{2,3}}(?P=group))*\d{{3}}"
    return re.compile(rf"(?=\D?\d)(?P<whole>{grouped}|\d*)(?:[{decimal}](?P<part>\d*))?{_EXPONENT}")


_WITH_POINT, _WITH_COMMA = _pattern(".", ","), _pattern(",", ".")


def read_number(cell: str, *, ordinal: bool) -> Readings:
    """Both readings of a cell. With `ordinal`, it may also be a place such as `1st`, `#1`, or `=2` for a tie."""
    if len(cell) > _LONGEST:
        return math.nan, math.nan
    if cell.isdecimal():
        return float(cell), float(cell)
    if half := _HALF.fullmatch(cell):
        return (float(half[1] or 0) + 0.5,) * 2
    if any(unicodedata.category(character) == "No" for character in cell):
        # Normalising would turn a footnote's mark, or a fraction, into further digits.
        return math.nan, math.nan
    text = unicodedata.normalize("NFKC", cell).translate(_SIGNS).casefold().removeprefix("'")
    if ordinal and (place := _ORDINAL.fullmatch(text)):
        return float(place[1]), float(place[1])
    sign, digits = _split_sign(_UNIT.sub("", text).strip())
    scale = sign / 100 if "%" in text else sign
    return scale * _value(_WITH_POINT, digits), scale * _value(_WITH_COMMA, digits)


def _split_sign(text: str) -> tuple[int, str]:
    if text.startswith("(") and text.endswith(")"):
        return -1, text[1:-1].strip()
    if text.startswith("-"):
        return -1, text[1:].strip()
    if text.endswith("-"):
        return -1, text[:-1].strip()
    return 1, text.removeprefix("+").strip()


def _value(pattern: re.Pattern[str], digits: str) -> float:
    found = pattern.fullmatch(digits)
    if found is None:
        return math.nan
    whole = found["whole"].replace(found["group"], "") if found["group"] else found["whole"]
    value = float(f"0{whole}.{found['part'] or 0}{found['exponent'] or ''}")
    return value if math.isfinite(value) else math.nan


def places(
    column: CodedColumn, role: str, matches: Indices, separator: str, decimal: str | None, note: Callable[[str], None]
) -> Indices:
    """Each row's place in its match, from 1. `role` is "rank" or "score".

    A cell such as 1,234 is read by the decimal mark that the column's other cells show. If they show none, or both,
    it matters only where it changes the order of a match.
    """
    readings = _readings(column, role, decimal)
    if (consistent := ~np.isnan(readings).any(axis=1)).any():
        readings = readings[consistent]
    one, other = (np.where(np.isnan(readings[way]), readings[~way], readings[way]) for way in (0, -1))
    found = places_by(one[column.codes], matches)
    if (doubtful := one != other).any():
        changed = np.isin(matches, matches[found != places_by(other[column.codes], matches)])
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


def _readings(column: CodedColumn, role: str, decimal: str | None) -> Floats:
    """The values by decimal mark and text, with lower as better."""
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


def places_by(values: Floats, matches: Indices) -> Indices:
    """Each row's place in its match, with the lowest value first."""
    order = np.lexsort((values, matches))
    rows = np.arange(len(order), dtype=np.int32)
    new_match = np.diff(matches[order], prepend=-1) != 0
    new_value = new_match | (values[order] != np.roll(values[order], 1))
    found = np.empty_like(rows)
    found[order] = 1 + np.maximum.accumulate(rows * new_value) - np.maximum.accumulate(rows * new_match)
    return found

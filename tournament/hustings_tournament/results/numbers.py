"""Ranks and scores, however a locale or a person spells them."""

import math
import re
import unicodedata
from typing import TypeAlias

Readings: TypeAlias = tuple[float, float]
"""A cell's value if the decimal mark is a point, and if it is a comma; NaN where that cannot be."""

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

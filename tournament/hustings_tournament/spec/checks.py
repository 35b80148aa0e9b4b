"""Checks on single values. Each raises a `ValueError` whose message reads on from the name of the key."""

import json
import math
import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Any

from hustings.errors import hint, quote
from hustings_tournament.durations import format_duration, parse_duration
from hustings_tournament.elo import LARGEST_ANCHOR
from hustings_tournament.names import check_name

LARGEST_PARAMS = 16 * 1024
"""Bytes, as JSON. They are sent and stored with every match."""
DEEPEST_PARAMS = 16
LONGEST_PASSAGE = 20_000

_SIZE = re.compile(r"([0-9]{1,9}(?:\.[0-9]{1,9})?)\s*([kmg]i?b)")
_BYTES = {"kb": 10**3, "kib": 2**10, "mb": 10**6, "gb": 10**9, "mib": 2**20, "gib": 2**30}
_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,127}")


def text(value: object) -> str:
    """One line that is not empty. From Python, a path will do."""
    value = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(value, str) or not value.strip():
        raise ValueError(f"must be some text in quotes, not {quote(value)}")
    if any(character < " " for character in value):
        raise ValueError(f"holds a control character: {quote(value)}; text with backslashes goes in single quotes")
    # JSON can carry half of a surrogate pair. Those from U+DC80 stand for bytes of a path that is not UTF-8.
    if re.search("[\ud800-\udc7f\udd00-\udfff]", value):
        raise ValueError(f"holds half of a character: {value!a}")
    return value


def passage(value: object) -> str:
    """Text of any number of lines."""
    if not isinstance(value, str) or len(value) > LONGEST_PASSAGE:
        raise ValueError(f'must be text of up to {LONGEST_PASSAGE:,} characters; several lines go between """')
    for line in filter(str.strip, value.replace("\t", " ").splitlines()):
        text(line)
    return value


def moment(value: object) -> datetime:
    """A date and a time with its zone, in quotes or not, as UTC."""
    with suppress(ValueError, OverflowError):
        given = datetime.fromisoformat(value.strip()) if isinstance(value, str) else value
        if isinstance(given, datetime) and given.tzinfo is not None:
            return given.astimezone(UTC)
    written = value.isoformat() if isinstance(value, date) else quote(value)
    raise ValueError(
        f"must be a date and a time with its zone, such as 2030-06-30T18:00:00Z for UTC or "
        f"2030-06-30T18:00:00+02:00, not {written}"
    )


def flag(value: object) -> bool:
    """True or false, and nothing that might be taken for them."""
    if not isinstance(value, bool):
        raise ValueError(f"must be true or false, without quotes, not {quote(value)}")
    return value


def whole(low: int, high: int) -> Callable[[object], int]:
    """A whole number within limits."""

    def check(value: object) -> int:
        if type(value) is not int or not low <= value <= high:
            unquoted = ", without quotes" if isinstance(value, str) else ""
            raise ValueError(f"must be a whole number from {low:_} to {high:_}{unquoted}, not {quote(value)}")
        return value

    return check


def seed(value: object) -> int:
    """A number that makes the deals repeatable."""
    if isinstance(value, list) or (isinstance(value, str) and not value.lstrip("-").isdigit()):
        raise ValueError(f"must be a whole number, not {quote(value)}; the key for a knockout's order is seeds")
    return whole(-(2**63), 2**63 - 1)(value)


def elo(value: object) -> float:
    """A rating, whole or not."""
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) <= LARGEST_ANCHOR:
        raise ValueError(f"must be a number from {-LARGEST_ANCHOR:_} to {LARGEST_ANCHOR:_}, not {quote(value)}")
    return float(value)


def duration(shortest: str, longest: str) -> Callable[[object], float]:
    """A time within limits, as seconds."""

    def check(value: object) -> float:
        seconds = parse_duration(value)
        if not parse_duration(shortest) <= seconds <= parse_duration(longest):
            raise ValueError(f'must be from "{shortest}" to "{longest}", not "{format_duration(seconds)}"')
        return seconds

    return check


def size(least: str) -> Callable[[object], int]:
    """A size from that one up, as bytes."""

    def check(value: object) -> int:
        if not _as_bytes(least) <= (count := _as_bytes(value)) <= 2**40:
            raise ValueError(f'must be from "{least}" to "1024GiB", not {quote(value)}')
        return count

    return check


def paths(example: str) -> Callable[[object], tuple[str, ...]]:
    """One path or pattern, or a list of them."""

    def check(value: object) -> tuple[str, ...]:
        items = [value] if isinstance(value, str) else value
        if not isinstance(items, list | tuple) or not all(isinstance(item, str) for item in items):
            raise ValueError(f'must be text such as "{example}", or a list of such, not {quote(value)}')
        return tuple(map(text, items))

    return check


def variable_names(value: object) -> tuple[str, ...]:
    """Names, and no values. What is wrong is not shown, since it may be a secret."""
    if not isinstance(value, list) or not all(isinstance(name, str) and _VARIABLE.fullmatch(name) for name in value):
        raise ValueError('must list the names of variables to pass on, without their values, as in ["OPENAI_API_KEY"]')
    return tuple(value)


def names(value: object) -> tuple[str, ...]:
    """One or more texts. Whether they are bots' names is checked once the bots are known."""
    if not isinstance(value, list | tuple) or not value or not all(isinstance(name, str) for name in value):
        raise ValueError(f'must be a list of bots\' names, such as ["ada", "grace"], not {quote(value)}')
    return tuple(value)


def seeds(value: object) -> tuple[str, ...] | str:
    """Bots' names, or one tournament's."""
    if isinstance(value, list | tuple):
        return names(value)
    if not isinstance(value, str):
        raise ValueError(f"must be a list of bots' names, or the name of an earlier tournament, not {quote(value)}")
    return check_name(value)


def one_of(*choices: str) -> Callable[[object], str]:
    """One of these words."""

    def check(value: object) -> str:
        if not isinstance(value, str) or value not in choices:
            raise ValueError(f"cannot be {quote(value)}; {hint(value, choices)}")
        return value

    return check


def params(value: object) -> dict[str, Any]:
    """A copy of a table that JSON carries unchanged."""
    if not isinstance(value, Mapping):
        raise ValueError(f"must be a table such as {{ depth = 3 }}, not {quote(value)}")
    copy: dict[str, Any] = _plain(value, ())
    size = len(json.dumps(copy, separators=(",", ":")))
    if size > LARGEST_PARAMS:
        raise ValueError(f"takes {size:,} bytes as JSON, and the limit is {LARGEST_PARAMS:,}; give the bot a file")
    return copy


def _as_bytes(value: object) -> int:
    found = _SIZE.fullmatch(value.strip().lower()) if isinstance(value, str) else None
    if found is None:
        raise ValueError(f'must be a size such as "512MiB" or "1GiB", not {quote(value)}')
    return round(float(found[1]) * _BYTES[found[2]])


def _plain(value: object, keys: tuple[str, ...]) -> Any:
    if len(keys) > DEEPEST_PARAMS:
        raise ValueError(f"is nested deeper than the limit of {DEEPEST_PARAMS} levels")
    match value:
        case Mapping() if all(isinstance(key, str) for key in value):
            return {key: _plain(item, (*keys, key)) for key, item in value.items()}
        case list() | tuple():
            return [_plain(item, (*keys, str(index))) for index, item in enumerate(value)]
        case None | str():
            return value
        case int() if value.bit_length() <= 64:
            return value
        case float() if math.isfinite(value):
            return value
    raise ValueError(f"holds {quote(value)} at {quote('.'.join(keys))}, which JSON cannot carry; put it in quotes")

"""Lengths of time as people write them: "200ms", "1.5s", "2m", "1h"."""

import re
from decimal import Decimal

from hustings.errors import quote

_SECONDS = {"h": Decimal(3600), "m": Decimal(60), "s": Decimal(1), "ms": Decimal("0.001")}
_SPELLINGS = {
    "ms": ("ms", "msec", "millisecond", "milliseconds"),
    "s": ("s", "sec", "secs", "second", "seconds"),
    "m": ("m", "min", "mins", "minute", "minutes"),
    "h": ("h", "hr", "hrs", "hour", "hours"),
}
_UNITS = {spelling: unit for unit, spellings in _SPELLINGS.items() for spelling in spellings}
_DURATION = re.compile(r"(?P<number>[0-9]{1,15}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})\s*(?P<unit>[a-z]*)")


def parse_duration(value: object) -> float:
    """The seconds in a text such as "200ms".

    The message of its `ValueError` reads on from the name of a key or an option: "move " + "needs a unit ...".
    """
    found = _DURATION.fullmatch(value.strip().lower() if isinstance(value, str) else quote(value))
    if found and not found["unit"]:
        number = found["number"]
        raise ValueError(f'needs a unit: write "{number}s" for seconds or "{number}ms" for milliseconds')
    if not found or found["unit"] not in _UNITS:
        raise ValueError(f'must be a time such as "200ms", "1.5s", "2m" or "1h", not {quote(value)}')
    return float(Decimal(found["number"]) * _SECONDS[_UNITS[found["unit"]]])


def format_duration(seconds: float) -> str:
    """The text that `parse_duration` reads as that time, to the microsecond."""
    exact = Decimal(f"{seconds:.6f}")
    whole = [unit for unit in ("h", "m") if exact and exact % _SECONDS[unit] == 0]
    unit = "ms" if 0 < exact < 1 else [*whole, "s"][0]
    return f"{(exact / _SECONDS[unit]).normalize():f}{unit}"

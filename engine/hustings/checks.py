"""The checks that any game makes on a deal or a view from outside. `where` names the value in the message."""

from collections import Counter
from collections.abc import Collection, Mapping

from hustings.errors import DealError, ViewError, hint, quote


def check_pile(pile: object, where: str, wanted: Mapping[str, int]) -> None:
    """Raise `DealError` unless the pile is a list with just that many of each key."""
    if not isinstance(pile, list | tuple) or not all(isinstance(key, str) for key in pile):
        raise DealError(f"{where} must be a list of keys, top first, not {quote(pile)}")
    found = Counter(pile)
    for key in (*found, *wanted):
        if key not in wanted:
            raise DealError(f"{where} cannot hold {quote(key)}; {hint(key, wanted)}")
        if found[key] != wanted[key]:
            raise DealError(f"{where} must hold {wanted[key]} of {key!r}, not {found[key]}")


def check_number(value: object, where: str, low: int, high: int) -> int:
    """Return a whole number within those bounds, or raise `ViewError`."""
    if type(value) is not int or not low <= value <= high:
        raise ViewError(f"{where} must be a whole number from {low} to {high}, not {quote(value)}")
    return value


def check_keys(keys: object, where: str, known: Collection[str], most: int | None = None) -> None:
    """Raise `ViewError` unless this is a tuple of known keys, and no longer than `most`."""
    if not isinstance(keys, tuple):
        raise ViewError(f"{where} must be a tuple of keys, not {quote(keys)}")
    if most is not None and len(keys) > most:
        raise ViewError(f"{where} has {len(keys)} entries, but has room for {most}")
    for key in keys:
        if type(key) is not str or key not in known:
            raise ViewError(f"{where} cannot hold {quote(key)}; {hint(key, known)}")


def require(holds: bool, otherwise: str) -> None:
    """Raise `ViewError` with that message unless the condition holds."""
    if not holds:
        raise ViewError(otherwise)

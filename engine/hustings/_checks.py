"""The checks of `checks.py` for compiled code, which cost a few nanoseconds when all is well.

`where` names the value, and any `{}` in it stands for `at`, so that no message is made until one is needed.
"""

from typing import Any

from hustings import _native as native
from hustings.checks import check_keys, check_number
from hustings.errors import ViewError, quote


def number(value: object, low: int, high: int, where: str, at: object = None) -> int:
    """Return a whole number within those bounds, the lower of which is not negative; or raise `ViewError`."""
    found = native.small_int(value)
    return found if low <= found <= high else check_number(value, where.format(at), low, high)


def key(value: Any, ids: dict[str, int], where: str, at: object = None) -> int:
    """Return the id of a known key, or raise `ViewError`."""
    found = ids.get(value) if type(value) is str else None
    if found is None:
        check_keys((value,), where.format(at), ids)
        return ids[value]
    return found


def keys(values: Any, ids: dict[str, int], most: int, where: str, at: object = None) -> tuple[str, ...]:
    """Return a tuple of at most that many entries, each of which is for `key` to check; or raise `ViewError`."""
    if isinstance(values, tuple):
        found = values = tuple(values)
        if len(found) <= most:
            return found
    check_keys(values, where.format(at), ids, most)
    raise AssertionError(f"{where} was refused for no reason")


def flag(value: object, where: str, at: object = None) -> bool:
    """Return true or false, or raise `ViewError`."""
    if value is not True and value is not False:
        raise ViewError(f"{where.format(at)} must be true or false, not {quote(value)}")
    return value is True


def tuple_of(items: Any, kind: type, where: str, at: object = None) -> tuple[Any, ...]:
    """Return a tuple of that kind, or raise `ViewError`."""
    if isinstance(items, tuple):
        for item in items:
            if not isinstance(item, kind):
                break
        else:
            return tuple(items)
    raise ViewError(f"{where.format(at)} must be a tuple of {kind.__name__}, not {quote(items)}")


def that(holds: bool, otherwise: str, at: object = None) -> None:
    """Raise `ViewError` with that message unless the condition holds."""
    if not holds:
        raise ViewError(otherwise.format(at))

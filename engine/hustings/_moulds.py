"""Making the frozen dataclasses of views and events, several times faster than their own `__init__` can."""

import dataclasses
from types import MemberDescriptorType
from typing import Any

from hustings import _native as native

MOST_KEPT = 256
"""How many values a mould keeps for sharing, before it starts afresh. More would not stay in the processor's cache."""


class Mould:
    """Makes values of one frozen dataclass, which has `slots` and no `__post_init__`, from all its fields in order."""

    def __init__(self, kind: type) -> None:
        self._kind = kind
        self._slots = tuple([getattr(kind, field.name, None) for field in dataclasses.fields(kind)])
        if set(map(type, self._slots)) != {MemberDescriptorType}:
            raise TypeError(f"{kind.__name__} must have slots")
        self._kept: dict[int, tuple[tuple[Any, ...], Any]] = {}

    def make(self, fields: tuple[Any, ...]) -> Any:
        """Return a new value."""
        if len(fields) != len(self._slots):
            raise TypeError(f"{self._kind.__name__} has {len(self._slots)} fields, not {len(fields)}")
        return native.assemble(self._kind, self._slots, fields)

    def share(self, fields: tuple[Any, ...]) -> Any:
        """Return the very value that these fields lately gave, or else a new one. Any values in them must be shared."""
        mark = _fingerprint(fields) >> 4
        kept = self._kept.get(mark)
        if kept is not None and kept[0] == fields:
            return kept[1]
        if len(self._kept) >= MOST_KEPT:
            self._kept.clear()
        value = self.make(fields)
        self._kept[mark] = fields, value
        return value


def _fingerprint(fields: tuple[Any, ...]) -> int:
    """Hash by identity all but numbers and tuples, since a dataclass's own hash is as slow as making it."""
    mark = len(fields)
    for field in fields:
        if type(field) is tuple:
            mark = native.mix(mark, _fingerprint(field))
        else:
            mark = native.mix(mark, hash(field) if type(field) is int else native.address(field))
    return mark

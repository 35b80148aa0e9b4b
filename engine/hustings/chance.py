"""Seeds, and the stream of chance that turns one into a deal.

A seed must give the same deal on every machine and in every release, so nothing here may change what it returns.
"""

import operator
import os
from collections.abc import Iterable, Sequence
from hashlib import shake_256
from typing import TypeAlias, TypeVar

from hustings.errors import quote

Seed: TypeAlias = int | bytes
_T = TypeVar("_T")

_WORD = 8
_BLOCK = 128 * _WORD
_WORDS = 1 << (8 * _WORD)


class Chance:
    """Random choices that are fixed by a seed, and that cannot be foretold without it.

    Block `n` of the stream is 1,024 bytes of SHAKE-256 over `n` as eight big-endian bytes, then the seed: `b` and its
    bytes, or `i` and its decimal digits. With no seed, the system's own randomness supplies one.
    """

    def __init__(self, seed: Seed | None = None) -> None:
        self._key = _key(seed)
        self._blocks = 0
        self._block = b""
        self._used = 0

    def below(self, limit: int) -> int:
        """Return one of 0 to `limit - 1`, each as likely as any other."""
        if not 0 < limit <= _WORDS:
            raise ValueError(f"the limit must be from 1 to 2**64, not {quote(limit)}")
        fair = _WORDS - _WORDS % limit
        while (word := self._word()) >= fair:
            pass
        return word % limit

    def choice(self, items: Sequence[_T]) -> _T:
        """Return one of the items."""
        return items[self.below(len(items))]

    def shuffled(self, items: Iterable[_T]) -> list[_T]:
        """Return the items in a random order, by Fisher and Yates's method from the last place to the first."""
        order = list(items)
        for place in range(len(order) - 1, 0, -1):
            other = self.below(place + 1)
            order[place], order[other] = order[other], order[place]
        return order

    def _word(self) -> int:
        if self._used == len(self._block):
            self._block = shake_256(self._blocks.to_bytes(_WORD, "big") + self._key).digest(_BLOCK)
            self._blocks += 1
            self._used = 0
        self._used += _WORD
        return int.from_bytes(self._block[self._used - _WORD : self._used], "big")


def seed_word(seed: Seed | None) -> int:
    """Return the 64 bits that start the fast generator of playouts and samples, which guards no secret."""
    if type(seed) is int and 0 <= seed < _WORDS:
        return seed
    if seed is None:
        return int.from_bytes(os.urandom(_WORD), "big")
    if isinstance(seed, bytes | bytearray) or not 0 <= _whole(seed) < _WORDS:
        return Chance(seed).below(_WORDS)
    return _whole(seed)


def _key(seed: Seed | None) -> bytes:
    if seed is None:
        return b"b" + os.urandom(32)
    if isinstance(seed, bytes | bytearray):
        return b"b" + seed
    return b"i%d" % _whole(seed)


def _whole(seed: int) -> int:
    try:
        return operator.index(seed)
    except TypeError:
        raise TypeError(f"a seed is an int or bytes, not {quote(seed)}") from None

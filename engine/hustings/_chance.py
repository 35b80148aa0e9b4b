# cython: binding=False, embedsignature=True, embedsignature.format=clinic
"""The stream of chance that turns a seed into a deal.

A seed must give the same deal on every machine and in every release, so nothing here may change what it returns.
"""

import operator
import os
from collections.abc import Iterable, Sequence
from hashlib import shake_256
from typing import Any, TypeAlias, TypeVar

from hustings.errors import quote

Seed: TypeAlias = int | bytes
_T = TypeVar("_T")

_WORD = 8
_BLOCK = 128 * _WORD
WORDS = 0x1_0000_0000_0000_0000
_LAST_WORD = 0xFFFF_FFFF_FFFF_FFFF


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
        if not 0 < limit <= WORDS:
            raise ValueError(f"the limit must be from 1 to 2**64, not {quote(limit)}")
        return self._word() if limit == WORDS else self._below(operator.index(limit))

    def choice(self, items: Sequence[_T]) -> _T:
        """Return one of the items."""
        return items[self.below(len(items))]

    def shuffled(self, items: Iterable[_T]) -> list[_T]:
        """Return the items in a random order, by Fisher and Yates's method from the last place to the first."""
        order = list(items)
        for place in range(len(order) - 1, 0, -1):
            other = self._below(place + 1)
            order[place], order[other] = order[other], order[place]
        return order

    def _below(self, limit: int) -> int:
        # The highest words would make the lowest results likelier, so they are passed over.
        last_fair = _LAST_WORD - (_LAST_WORD % limit + 1) % limit
        word = self._word()
        while word > last_fair:
            word = self._word()
        return word % limit

    def _word(self) -> int:
        if self._used > len(self._block) - _WORD:
            self._block = shake_256(self._blocks.to_bytes(_WORD, "big") + self._key).digest(_BLOCK)
            self._blocks += 1
            self._used = 0
        word = 0
        for place in range(self._used, self._used + _WORD):
            word = word << 8 | self._block[place]
        self._used += _WORD
        return word

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (0,), (self._key, self._blocks, self._block, self._used)

    def __setstate__(self, state: tuple[bytes, int, bytes, int]) -> None:
        key, blocks, block, used = state
        self._key, self._blocks, self._block, self._used = key, blocks, block, max(0, used)


def _key(seed: Seed | None) -> bytes:
    if seed is None:
        return b"b" + os.urandom(32)
    if isinstance(seed, bytes | bytearray):
        return b"b" + seed
    return b"i%d" % whole_seed(seed)


def whole_seed(seed: int) -> int:
    """Return a seed that is not bytes as an `int`, or raise `TypeError`."""
    try:
        return operator.index(seed)
    except TypeError:
        raise TypeError(f"a seed is an int or bytes, not {quote(seed)}") from None

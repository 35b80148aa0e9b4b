"""A deal's piles, as the ids that a compiled game lays out."""

from collections.abc import Mapping
from typing import Any

from hustings.checks import check_pile


class Pile:
    """What one of a deal's piles must hold."""

    def __init__(self, wanted: Mapping[str, int], ids: Mapping[str, int]) -> None:
        """`wanted` gives the copies of each key, and `ids` its number, from 0."""
        self._wanted, self._ids = wanted, dict(ids)
        self._copies = [wanted.get(key, 0) for key in sorted(ids, key=ids.__getitem__)]
        self._size = sum(self._copies)

    def read(self, pile: Any, where: str) -> list[int]:
        """Return the id of each key, or raise `DealError` unless the pile holds just what it must."""
        found: list[int] = []
        if isinstance(pile, (list, tuple)) and len(pile) == self._size:
            left = self._copies[:]
            for key in pile:
                number = self._ids.get(key) if isinstance(key, str) else None
                if number is None or left[number] == 0:
                    break
                left[number] -= 1
                found.append(number)
            else:
                return found
        check_pile(pile, where, self._wanted)
        raise AssertionError(f"{where} was refused for no reason")

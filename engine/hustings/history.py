"""A state's past. Play only notes each move, and `Chronicle` works out the events from that."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from hustings._plain import copy_plain
from hustings.view import View

Playout: TypeAlias = tuple[tuple[int, ...], int, int]
"""A policy for each seat, a seed and a number of moves. In the log it stands for all the moves of a playout."""

Origin: TypeAlias = dict[str, Any] | tuple[View, int, Mapping[str, Any]]
"""How a state began: a deal, or the view, seed and beliefs that it was sampled from."""

Log: TypeAlias = "tuple[Log, bytes | Playout] | None"
"""The log before the latest entry, and that entry: some moves, packed as C's `int`, or a playout.

Nothing in it ever changes, so clones share it for nothing.
"""


def deal_of(origin: Origin) -> dict[str, Any] | None:
    """Return a copy of the deal, if the state began with one."""
    return copy_plain(origin) if isinstance(origin, dict) else None

"""A state's past. Play only notes each move, and `Chronicle` works out the events from that."""

import copy
from collections.abc import Mapping
from typing import Any, TypeAlias

from hustings.view import View

Playout: TypeAlias = tuple[int, int]
"""A policy and a seed. It stands in the log for all the moves of a playout, which follow from these two."""

Origin: TypeAlias = dict[str, Any] | tuple[View, int, Mapping[str, Any]]
"""How a state began: a deal, or the view, seed and beliefs that it was sampled from."""

Log: TypeAlias = "tuple[Log, bytes | Playout] | None"
"""The log before the latest entry, and that entry: some moves, packed as C's `int`, or a playout.

Nothing in it ever changes, so clones share it for nothing.
"""


def deal_of(origin: Origin) -> dict[str, Any] | None:
    """Return a copy of the deal, if the state began with one."""
    return copy.deepcopy(origin) if isinstance(origin, dict) else None

"""A state's past. Play only notes each move, and `Chronicle` works out the events from that."""

import copy
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from hustings.view import View

if TYPE_CHECKING:
    from hustings._state import State
    from hustings.game import Game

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


def rebuild(game: "Game[Any]", origin: Origin, moves: Iterable[int]) -> "State":
    """Return the state that those moves lead to, checking all of it."""
    if isinstance(origin, dict):
        state = game.new_state(deal=origin)
    else:
        view, seed, beliefs = origin
        state = game.sample(view, seed, **beliefs)
    for move in moves:
        state.apply(move)
    return state

"""The arrays that a batch of matches writes, and the checks that let compiled code trust them."""

from itertools import combinations
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hustings.encoding.layout import Flags, Floats
from hustings.errors import quote

Numbers: TypeAlias = NDArray[np.int64]


class Step(NamedTuple):
    """A row for each match. Where one has just ended, the first three are of the match that took its place."""

    observations: Floats
    """What the seat to move knows."""
    masks: Flags
    """Its legal moves."""
    seats: Numbers
    """Which seat that is."""
    rewards: Floats
    """The payoff of the seat that made the step's move, if the match has ended; otherwise 0."""
    dones: Flags
    """Whether it has."""
    payoffs: Floats
    """Every seat's, by seat, if so; otherwise 0."""
    scores: Numbers
    """Likewise."""


class Manner(NamedTuple):
    """How a batch's matches go from one to the next, and what is written of them."""

    rotates: bool = True
    """Whether the caller moves on by a seat with each match."""
    observed: bool = True
    """If not, no observation or mask is written, and a move that is the only legal one may be made unasked."""
    holds: bool = False
    """Whether a match that has ended stays, as the caller's seat sees it, until `NEXT_MATCH`."""


class Shapes:
    """The shape and type of each array of a `Step`, for one batch."""

    def __init__(self, matches: int, size: int, moves: int, players: int) -> None:
        self._arrays: tuple[tuple[tuple[int, ...], np.dtype[Any]], ...] = (
            ((matches, size), np.dtype(np.float32)),
            ((matches, moves), np.dtype(np.bool_)),
            ((matches,), np.dtype(np.int64)),
            ((matches,), np.dtype(np.float32)),
            ((matches,), np.dtype(np.bool_)),
            ((matches, players), np.dtype(np.float32)),
            ((matches, players), np.dtype(np.int64)),
        )

    def prepare(self, out: Step | None) -> Step:
        """Return new arrays to write to, or views of a caller's own once they have been checked."""
        if out is None:
            return Step._make(np.empty(shape, kind) for shape, kind in self._arrays)
        if not isinstance(out, Step):
            raise TypeError(f"`out` must be a Step, such as the last one, not {quote(out)}")
        for name, array in zip(Step._fields, out, strict=True):
            if not isinstance(array, np.ndarray):
                raise TypeError(f"out.{name} must be a numpy array, not {quote(array)}")
        # No other thread has these views, so none can change a shape or a type after it has been checked.
        own = Step._make(np.asarray(array).view() for array in out)
        named = list(zip(Step._fields, map(np.asarray, own), strict=True))
        for (name, array), (shape, kind) in zip(named, self._arrays, strict=True):
            if (array.shape, array.dtype) != (shape, kind):
                raise ValueError(f"out.{name} must be {kind} of shape {shape}, not {array.dtype} of {array.shape}")
            if not array.flags.carray:
                raise ValueError(f"out.{name} must be writable, aligned and C-contiguous")
        for (name, array), (other_name, other) in combinations(named, 2):
            if np.may_share_memory(array, other):
                raise ValueError(f"out.{name} and out.{other_name} must not overlap")
        return own


def cells(array: NDArray[Any]) -> memoryview:
    """Return a C-contiguous array as the flat buffer that compiled code takes."""
    return array.reshape(-1).data

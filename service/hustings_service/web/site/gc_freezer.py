"""Keeping the garbage collector's pauses short, in a process that holds every result of a tournament."""

import gc
import sys
from collections.abc import Mapping

GROWTH = 100_000
"""In blocks of memory, of which a result takes about ten."""
_OLDEST = 2


class Freezer:
    """For `gc.callbacks`. A full collection stops every thread, and takes a fifth of a second over 100,000 results.

    So whatever outlives one is left out of the rest. It is still freed when its last reference goes, unless it is in a
    cycle. That could leak, so this is done only when the heap has grown, and not as readers come and go.
    """

    def __init__(self) -> None:
        self._level = sys.getallocatedblocks()

    def __call__(self, phase: str, info: Mapping[str, int]) -> None:
        """The collector calls this before and after each collection."""
        if phase == "stop" and info["generation"] == _OLDEST:
            blocks = sys.getallocatedblocks()
            if has_grown := blocks > self._level + GROWTH:
                gc.freeze()
            if has_grown or blocks < self._level:
                self._level = blocks

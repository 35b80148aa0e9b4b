"""Letting a page go before a fit. The interpreter shares itself evenly between threads, whatever their priorities.

A fit in another process would need its own copy of every result, and stopping places written into the ratings would
put a concern of the pages all through them.
"""

import sys
import threading
import time
from collections.abc import Callable
from typing import TypeVar

_T = TypeVar("_T")
SHORTEST_PAUSE, LONGEST_PAUSE = 0.05, 0.25


class Precedence:
    """Patient work stands still while urgent work is being done on another thread.

    It earns its pauses by running, so it keeps half of the time however much is urgent, and a lock that it holds is
    not held for long.
    """

    def __init__(self) -> None:
        self._urgent, self._changed = 0, threading.Condition()

    def urgently(self, work: Callable[[], _T]) -> _T:
        """Return what `work` does."""
        with self._changed:
            self._urgent += 1
        try:
            return work()
        finally:
            with self._changed:
                self._urgent -= 1
                self._changed.notify_all()

    def patiently(self, work: Callable[[], _T]) -> _T:
        """Likewise. It is traced, so as to stop wherever it calls a Python function. That slows a fit by a fifth."""
        earning_since = time.monotonic() - LONGEST_PAUSE

        def give_way(*_: object) -> None:
            nonlocal earning_since
            if self._urgent:
                earning_since = self._pause(earning_since)

        before = sys.gettrace()
        sys.settrace(give_way)
        try:
            return work()
        finally:
            sys.settrace(before)

    def _pause(self, earning_since: float) -> float:
        """Return the new `earning_since`."""
        began = time.monotonic()
        if (earned := min(began - earning_since, LONGEST_PAUSE)) < SHORTEST_PAUSE:
            return earning_since
        with self._changed:
            self._changed.wait_for(lambda: not self._urgent, earned)
        ended = time.monotonic()
        return ended - (earned - (ended - began))

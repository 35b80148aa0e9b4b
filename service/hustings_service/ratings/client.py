"""Asking `rater_process` for a tournament's table."""

import asyncio
import contextlib
import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from hustings_service.launch import system
from hustings_tournament.store import StoreError

LOOK_SECONDS = 1.0
GROWTH = 0.05
"""By which the results must have grown, so that the fits' cost for each match is the same however many there are."""
PATIENCE_SECONDS = 30.0
"""After which any new result is enough."""
REST_FOR_EACH_SECOND = 4
"""So that a tournament's fits take at most a fifth of one core, however long it is."""


@dataclass(frozen=True, slots=True)
class Rated:
    """The rater's answer."""

    standings: dict[str, Any]
    """As `--json` prints it."""
    ranking: list[str]
    """The format's own order, for seeding."""
    text: str

    @property
    def rows(self) -> list[dict[str, Any]]:
        """Best first."""
        rows: list[dict[str, Any]] = self.standings["standings"]
        return rows


class Rater:
    """The process starts when it is first needed, and again if it has died."""

    def __init__(self, store: str | Path) -> None:
        self._store = str(store)
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="hustings rater")
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._closed = True
            if self._process is not None:
                self._process.kill()
        self._thread.shutdown(cancel_futures=True)
        self._discard()

    async def rate(self, tournament_id: int, *, with_text: bool = False) -> Rated:
        """Return the table of all that is stored now, or raise `StoreError`."""
        request = {"store": self._store, "tournament": tournament_id, "with_text": with_text}
        answer = await asyncio.wrap_future(self._thread.submit(self._ask, request))
        if "error" in answer:
            raise StoreError(answer["error"])
        return Rated(**answer)

    def _ask(self, request: dict[str, Any]) -> dict[str, Any]:
        with contextlib.suppress(OSError, ValueError):
            with self._lock:
                if self._process is None and not self._closed:
                    self._process = _start()
            if self._process and self._process.stdin and self._process.stdout:
                self._process.stdin.write(json.dumps(request).encode() + b"\n")
                self._process.stdin.flush()
                answer: dict[str, Any] = json.loads(self._process.stdout.readline())
                return answer
        self._discard()
        return {"error": "the process that fits ratings has ended; try again"}

    def _discard(self) -> None:
        with self._lock:
            process, self._process = self._process, None
        if process is not None:
            with contextlib.suppress(OSError), process:
                process.kill()


def _start() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "hustings_service.ratings.worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        **system.OWN_SESSION,
    )


@dataclass(frozen=True, slots=True)
class Fit:
    """The latest."""

    matches: int = 0
    ended: float = 0.0
    seconds: float = 0.0

    def is_stale(self, matches: int, now: float) -> bool:
        """Return whether to make another, now that there are so many results."""
        rest = now - self.ended
        if matches == self.matches or rest < REST_FOR_EACH_SECOND * self.seconds:
            return False
        return matches >= self.matches * (1 + GROWTH) or rest >= PATIENCE_SECONDS

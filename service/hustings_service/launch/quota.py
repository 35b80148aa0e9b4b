"""How much a build has printed and written, against what it may. The keeper asks, so this imports little."""

import os
import time

from hustings_service.launch.memory import held_open

_BLOCK = 4096
_SHORTEST_PAUSE = 0.1
_PAUSE_FOR_EACH_SECOND = 9
"""So that measuring a large folder takes at most a tenth of the time."""


def format_size(size: int) -> str:
    """Return a number of bytes as the tournament file would spell it."""
    units = (("GiB", 1 << 30), ("GB", 10**9), ("MiB", 1 << 20), ("MB", 10**6), ("KiB", 1 << 10), ("KB", 1000))
    return next((f"{size // each}{unit}" for unit, each in units if not size % each), f"{size:,} bytes")


class Quota:
    """A limit of `None` is no limit."""

    def __init__(self, folder: str, printed: int | None, written: int | None) -> None:
        self.printed = 0
        self._folder, self._most_printed, self._most_written = folder, printed, written
        self._next_look = 0.0

    def breach(self, *, now: bool = False) -> str | None:
        """Return how it is over a limit, in words that follow its name. The disk is looked at only now and then."""
        if self._most_printed is not None and self.printed > self._most_printed:
            return f"printed more than {format_size(self._most_printed)} (builds.log)"
        began = time.monotonic()
        if self._most_written is None or (began < self._next_look and not now):
            return None
        try:
            if _is_larger(self._folder, self._most_written - held_open(self._folder)):
                return f"filled its folder with more than {format_size(self._most_written)} (builds.disk)"
        except OSError as error:
            return f"made a folder that cannot be measured: {error.strerror}"
        self._next_look = began + max(_SHORTEST_PAUSE, (time.monotonic() - began) * (1 + _PAUSE_FOR_EACH_SECOND))
        return None


def _is_larger(folder: str, limit: int) -> bool:
    """An empty file takes room too, and one with several names takes it once."""
    total, waiting, seen = 0, [folder], set[int]()
    while waiting and total <= limit:
        try:
            with os.scandir(waiting.pop()) as entries:
                found = list(entries)
        except (FileNotFoundError, NotADirectoryError):  # The build goes on meanwhile.
            continue
        for entry in found:
            try:
                facts = entry.stat(follow_symlinks=False)
            except (FileNotFoundError, NotADirectoryError):
                continue
            if entry.is_dir(follow_symlinks=False):
                waiting.append(entry.path)
            is_new = facts.st_nlink < 2 or facts.st_ino not in seen
            if facts.st_nlink > 1:
                seen.add(facts.st_ino)
            total += max(facts.st_size * is_new, _BLOCK)
    return total > limit

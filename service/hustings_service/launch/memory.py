"""The memory of all the processes that descend from this one."""

import contextlib

import psutil


class MemoryWatch:
    """Cheap enough for hundreds of keepers to use several times a second."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self._root = psutil.Process()
        self._seen: set[int] = set()
        self._family: list[psutil.Process] = []

    def overweight(self) -> int | None:
        """Return the bytes in use, if they are over the limit."""
        if self._family_has_grown():
            self._family = self._root.children(recursive=True)
        if self._total(exact=False) > self.limit and (used := self._total(exact=True)) > self.limit:
            return used
        return None

    def _family_has_grown(self) -> bool:
        """Listing descendants means reading every process of the machine, so only the new ones are asked first."""
        before, self._seen = self._seen, set(psutil.pids())
        parents = {self._root.pid, *(process.pid for process in self._family)}
        for pid in self._seen - before:
            with contextlib.suppress(psutil.Error):
                if psutil.Process(pid).ppid() in parents:
                    return True
        return False

    def _total(self, *, exact: bool) -> int:
        total = 0
        for process in self._family:
            with contextlib.suppress(psutil.Error):
                total += _share(process) if exact else process.memory_info().rss
        return total


def _share(process: psutil.Process) -> int:
    """A page that forked workers share is in the resident size of each. Linux can divide it among them, slowly."""
    try:
        memory = process.memory_full_info()
    except psutil.AccessDenied:
        return process.memory_info().rss
    return int(getattr(memory, "pss", memory.rss))

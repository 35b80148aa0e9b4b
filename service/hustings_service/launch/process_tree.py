"""A process and all that descend from it, as Linux's /proc shows them: to stop, continue, pin and time together."""

import contextlib
import os
from collections.abc import Iterator

from hustings_service.launch import linux, system

_AT_REST = frozenset("TtZX")
"""The states of a thread that is stopped, or has ended."""
_TICKS = 100
"""In a second of /proc's times, on every Linux."""


def read_proc(name: str) -> bytes:
    """Return a small file of /proc, or nothing if its process has gone."""
    try:
        handle = os.open(f"/proc/{name}", os.O_RDONLY)
        try:
            return os.read(handle, 1 << 16)
        finally:
            os.close(handle)
    except (FileNotFoundError, ProcessLookupError, PermissionError):
        return b""


def threads_below(root: int) -> dict[int, list[int]]:
    """Return the ids of the threads of a process and of each descendant, by process, with parents first."""
    found, waiting = dict[int, list[int]](), [root]
    for pid in waiting:
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            found[pid] = list(map(int, os.listdir(f"/proc/{pid}/task")))  # noqa: PTH208
            waiting += (int(it) for tid in found[pid] for it in read_proc(f"{pid}/task/{tid}/children").split())
    return found


def cpu_seconds_below(root: int) -> float:
    """Return the processor time of all the descendants of a process, those that have ended included."""
    ticks = 0
    for pid in threads_below(root):
        times = list(map(int, _status(str(pid))[11:15]))  # its own two, and then its ended children's
        ticks += sum(times[2:] if pid == root else times)
    return ticks / _TICKS


class ProcessTree:
    """A process with its descendants, which are looked for again only when they may have grown.

    Signals go to process groups, which no fork outruns.
    """

    def __init__(self, root: int) -> None:
        self._root = root
        self._newest = b""
        self._threads: list[tuple[int, int]] = []
        self._groups: list[int] = []

    @property
    def size(self) -> int:
        """How many processes and threads the root had below it at the last look."""
        return sum(pid != self._root for pid, _ in self._threads)

    def stop(self) -> None:
        """Tell them all to stop. `has_stopped` says when they have."""
        self._look()
        linux.signal_groups(self._groups, stop=True)

    def has_stopped(self, *, insist: bool) -> bool:
        """Return whether no thread is running or wants to. With `insist`, each that has not stopped is told itself.

        One thread takes the signal for its whole process, and the others run on while that one is held up.
        """
        if not insist:
            return all(state in _AT_REST for _, _, state in self._states())
        self.stop()
        going = [it for it in self._states() if it[2] not in _AT_REST and linux.stop_thread(it[0], it[1])]
        # A thread in state D, as the parent of a vfork is, will stop before it runs any more of its own code.
        return all(state == "D" for _, _, state in going)

    def resume(self) -> None:
        """Let them all go on."""
        linux.signal_groups(self._groups, stop=False)

    def is_asleep(self) -> bool:
        """Return whether no thread has work to do."""
        self._look()
        return all(state not in "RD" for _, _, state in self._states())

    def pin(self, cpu: int) -> None:
        """Keep every thread, and so all that they start, to one processor."""
        self._look()
        for _, tid in self._threads:
            linux.pin(tid, cpu)

    def kill_descendants(self) -> None:
        """End all but the root at once, stopped or not."""
        for group in self._groups:
            if group != self._root:
                system.kill_group(group)

    def _look(self) -> None:
        # The last figure there is the id that Linux last gave to any process or thread.
        if (newest := read_proc("loadavg").rpartition(b" ")[2]) != self._newest:
            found = threads_below(self._root)
            self._newest, self._threads = newest, [(pid, tid) for pid in found for tid in found[pid]]
            groups = (int(fields[2]) for pid in found if (fields := _status(str(pid))))
            self._groups = [group for group in dict.fromkeys(groups) if group > 0]  # One that is being reaped has -1.

    def _states(self) -> Iterator[tuple[int, int, str]]:
        for pid, tid in self._threads:
            if fields := _status(f"{pid}/task/{tid}"):
                yield pid, tid, fields[0].decode()


def _status(name: str) -> list[bytes]:
    """Return the fields of a `stat` file that follow the program's name, which may hold anything."""
    return read_proc(f"{name}/stat").rpartition(b")")[2].split(maxsplit=15)

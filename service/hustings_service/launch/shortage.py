"""Whether this machine has run out of processes, memory, files or disk, so that a failure may be no bot's fault."""

import contextlib
import errno
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import psutil

from hustings_service.errors import ShortageError
from hustings_service.launch import linux
from hustings_service.launch.confine import NOBODY
from hustings_service.launch.process_tree import read_proc
from hustings_tournament.tournament import CONFINED_PROCESSES

LEAST_MEMORY = 128 << 20
_LEAST_FILES = 16
_LEAST_DISK = 4 << 20
_PROCESSES = "processes{}; raise `ulimit -u` or the container's limit, or lower `cores` or `processes`"
_MEMORY = "memory; free some, or lower `cores` or `memory`"
_FILES = "open files; raise `ulimit -n`, or lower `cores`"
_DISK = "disk space{}; make room"
_BY_ERROR = {
    errno.EAGAIN: _PROCESSES.format(""),
    errno.ENOMEM: _MEMORY,
    errno.EMFILE: _FILES,
    errno.ENFILE: _FILES,
    errno.ENOSPC: _DISK.format(""),
    errno.EDQUOT: _DISK.format(""),
}


def from_error(number: int | None) -> ShortageError | None:
    """Return the shortage that an `errno` means, if any."""
    return ShortageError(_BY_ERROR[number]) if number in _BY_ERROR else None


def of_processes() -> ShortageError:
    """Return that of processes and threads, which Linux counts together."""
    return ShortageError(_PROCESSES.format(""))


def of_disk(folder: Path) -> ShortageError:
    """Return that of a folder's disk."""
    return ShortageError(_DISK.format(f" at {folder}"))


def find(processes: int | None, memory: int = LEAST_MEMORY) -> ShortageError | None:
    """Return what there is too little of for one more bot, which may have so many processes and threads."""
    wanted = min(processes or CONFINED_PROCESSES, CONFINED_PROCESSES)
    try:
        if sys.platform == "linux":
            if (spare := _spare_processes(wanted)) < wanted:
                return ShortageError(_PROCESSES.format(f": there is room for {spare}, and a bot may need {wanted}"))
            in_use, _, most = map(int, read_proc("sys/fs/file-nr").split() or (0, 0, sys.maxsize))
            if min(most - in_use, linux.file_limit() - psutil.Process().num_fds()) < _LEAST_FILES:
                return ShortageError(_FILES)
        return ShortageError(_MEMORY) if psutil.virtual_memory().available < memory else None
    except OSError as error:
        return from_error(error.errno)


def count_killings() -> int:
    """Return how many processes Linux has killed for want of memory, in the machine or in any container."""
    with contextlib.suppress(OSError):
        if found := re.search(rb"\noom_kill (\d+)", read_proc("vmstat")):
            return int(found[1])
    return 0


def after_failure(processes: int | None, folder: Path | None, killings: int) -> ShortageError | None:
    """Return what may have made a command fail, now that it has ended. `killings` is an earlier `count_killings`.

    What the command held itself is free again by now, so a bot cannot lay its own crash on the machine.
    """
    if count_killings() > killings:
        return ShortageError(_MEMORY)
    return find(processes) or (of_disk(folder) if folder and is_full(folder) else None)


def is_full(folder: Path) -> bool:
    """Return whether a little more cannot be written there. Only trying shows a user's quota."""
    try:
        with tempfile.TemporaryFile(dir=folder) as file:
            file.write(bytes(_LEAST_DISK))
    except OSError as error:
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    return False


def _spare_processes(wanted: int) -> int:
    user, most = linux.process_limit()
    everyones = int(read_proc("loadavg").split()[3].partition(b"/")[2])
    spare = [int(read_proc(f"sys/kernel/{name}") or sys.maxsize) - everyones for name in ("threads-max", "pid_max")]
    if most - everyones < wanted:  # Counting one user's takes a look at every process.
        found = (it.info for it in psutil.process_iter(["uids", "num_threads"]))
        spare.append(most - sum(it["num_threads"] for it in found if it["uids"] and it["uids"][0] == (user or NOBODY)))
    if (in_groups := spare_processes()) is not None:
        spare.append(in_groups)
    return max(0, min(spare))


def quota_cores(root: Path = Path("/")) -> int | None:
    """Return the whole cores of the tightest quota, and at least one; or `None` if there is none.

    It is rounded down, since a group that overruns its quota is frozen, on its bots' clocks.
    """
    found = [*_figures(root, "cpu", "cpu.max"), *_figures(root, "cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")]
    return min((max(1, allowed // period) for allowed, period in found if allowed > 0), default=None)


def spare_processes(root: Path = Path("/")) -> int | None:
    """Return how many more processes and threads the tightest group allows, or `None` if none has a limit."""
    return min((most - used for most, used in _figures(root, "pids", "pids.max", "pids.current")), default=None)


def _figures(root: Path, controller: str, *files: str) -> Iterator[tuple[int, int]]:
    """Yield the two numbers in those files, for this process's group and each above it that has a limit."""
    with contextlib.suppress(OSError, ValueError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                mount, own = root / "sys/fs/cgroup" / (controllers and controller), Path(group.lstrip("/"))
                # In a container the mount may begin at its own group, so that only the last of these is there.
                for each in (own, *own.parents):
                    with contextlib.suppress(OSError, ValueError):
                        first, second = " ".join((mount / each / name).read_text() for name in files).split()
                        yield int(first), int(second)

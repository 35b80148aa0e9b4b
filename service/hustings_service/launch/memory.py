"""The memory of all the processes that descend from this one."""

import contextlib
import os
import re
import stat
import sys
from collections import Counter
from collections.abc import Iterable, Iterator

import psutil

from hustings_service.launch.process_tree import read_proc, threads_below
from hustings_service.launch.shared_memory import SharedMemory

_FIGURE = re.compile(rb"^(\w+):\s+(\d+) kB$", re.MULTILINE)


def weigh(shared: SharedMemory | None, *, exact: bool) -> int:
    """Return the bytes in use. Unless it is `exact`, which is slow, pages that several share count for each."""
    if sys.platform != "linux":
        return sum(map(_resident, psutil.Process().children(recursive=True)))
    own = mapped = 0
    living = _living()
    for tid, status in living.items():
        share = _figures(f"{tid}/smaps_rollup") if exact else None
        if share:
            own, mapped = own + share[b"Pss"] - share[b"Pss_Shmem"] + share[b"SwapPss"], mapped + share[b"Pss_Shmem"]
        else:
            own, mapped = own + status[b"VmRSS"] - status[b"RssShmem"] + status[b"VmSwap"], mapped + status[b"RssShmem"]
        own += status[b"VmPTE"]
    if shared is not None:
        return own + shared.weigh(living)
    return own + max(mapped, sum(size for name, size in _unnamed_files(living) if name.startswith("/memfd:")))


def held_open(folder: str) -> int:
    """Return the bytes of the files that were removed from a folder, but take room because they are still open."""
    files = _unnamed_files(_living()) if sys.platform == "linux" else ()
    return sum(size for name, size in files if name.startswith(folder))


def _living() -> dict[int, Counter[bytes]]:
    """Return the figures of each process, under one of its threads. Its first may have ended, and then has none."""
    _, *processes = threads_below(os.getpid()).values()
    found = {}
    for threads in processes:
        for tid in threads:
            if status := _figures(f"{tid}/status"):
                found[tid] = status
                break
    return found


def _figures(name: str) -> Counter[bytes]:
    return Counter({key: int(kibibytes) << 10 for key, kibibytes in _FIGURE.findall(read_proc(name))})


def _unnamed_files(pids: Iterable[int]) -> Iterator[tuple[str, int]]:
    """Yield the former path and the size of each open file that is in no folder."""
    seen = set()
    for pid in pids:
        with contextlib.suppress(OSError), os.scandir(f"/proc/{pid}/fd") as entries:
            for entry in entries:
                with contextlib.suppress(OSError):
                    facts = entry.stat()
                    if stat.S_ISREG(facts.st_mode) and not facts.st_nlink and facts[1:3] not in seen:
                        seen.add(facts[1:3])
                        yield os.readlink(entry), getattr(facts, "st_blocks", 0) * 512  # noqa: PTH115


def _resident(process: psutil.Process) -> int:
    try:
        return process.memory_info().rss
    except psutil.Error:
        return 0

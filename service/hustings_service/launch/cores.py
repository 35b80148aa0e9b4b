"""This machine's cores, each of which is lent to one table or build at a time, whichever run of Hustings asks."""

import asyncio
import contextlib
import functools
import os
import sys
import time
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import psutil
import structlog
from filelock import lock_descriptor, unlock_descriptor

from hustings_service.launch import linux, shortage
from hustings_service.launch.shortage import quota_cores

CPUS = Path("/sys/devices/system/cpu")
"""Its folders serve as the locks: every user can open them, no bot can see them, and none has to be made or removed."""
_PAUSE = 0.01
_LONG_WAIT = 20.0

_held: set[Path] = set()
"""The locks that this process has."""

log = structlog.get_logger()


@dataclass(frozen=True, eq=False)
class Core:
    """One loan of a core."""

    cpu: int | None = None
    """`None` where bots run when and where they like."""


Lender: TypeAlias = Callable[[], contextlib.AbstractAsyncContextManager[Core]]


def count_cores() -> int:
    """Return how many this process may use, which in a container is no more than its CPU limit."""
    if sys.platform == "linux":
        return min(len(_usable()), quota_cores() or sys.maxsize)
    return os.cpu_count() or 1


@contextlib.asynccontextmanager
async def borrow_core() -> AsyncIterator[Core]:
    """Wait for a core that no other table or build has, and hold it. A process that is killed gives its own back."""
    with contextlib.ExitStack() as loan:
        try:
            cpu = await _take(loan) if sys.platform == "linux" else None
        except OSError as error:
            raise shortage.from_error(error.errno) or error from None
        yield Core(cpu)


def any_core() -> contextlib.AbstractAsyncContextManager[Core]:
    """Stand in for `borrow_core` where nothing is rated."""
    return contextlib.nullcontext(Core())


async def _take(loan: contextlib.ExitStack) -> int:
    cores, first_in_line, complain_at = _usable(), set[int](), time.monotonic() + _LONG_WAIT
    # Containers on one host do not share the locks, so they keep apart by choosing the idlest.
    load = dict(enumerate(psutil.cpu_percent(percpu=True)))
    # Without a place in line, a run that has a core would always have it back before another had looked.
    with contextlib.ExitStack() as places:
        while True:
            for cpu in sorted(cores, key=lambda cpu: load.get(cpu, 0)):
                if cpu in first_in_line or _lock(cores[cpu] / "topology", places):
                    first_in_line.add(cpu)
                    if _lock(cores[cpu], loan):
                        return cpu
            if time.monotonic() > complain_at:
                complain_at = float("inf")
                log.warning("waiting for a core, since other tables or runs of Hustings have them all")
            await asyncio.sleep(_PAUSE)


def _lock(folder: Path, stack: contextlib.ExitStack) -> bool:
    if folder in _held:
        return False
    with contextlib.suppress(FileNotFoundError, PermissionError):  # Some containers show no such folder.
        handle = os.open(folder, os.O_RDONLY)
        if not lock_descriptor(handle, blocking=False):
            os.close(handle)
            return False
        stack.callback(os.close, handle)
        # A fork of this process would hold the lock for as long as it lived.
        stack.callback(unlock_descriptor, handle)
    _held.add(folder)
    stack.callback(_held.discard, folder)
    return True


def _usable() -> dict[int, Path]:
    """Return a processor of each core, with the core's folder. The two threads of one core would slow each other."""
    return {cpu: folder for folder, cpu in {_folder_of(CPUS, cpu): cpu for cpu in linux.allowed_cpus()}.items()}


@functools.cache
def _folder_of(cpus: Path, cpu: int) -> Path:
    with contextlib.suppress(FileNotFoundError, PermissionError, ValueError):
        siblings = (cpus / f"cpu{cpu}" / "topology" / "thread_siblings_list").read_text()
        cpu = int(siblings.replace("-", ",").partition(",")[0])
    return cpus / f"cpu{cpu}"

"""What Linux's control groups allow this process, which is how a container's or a service's limits are kept."""

import contextlib
from collections.abc import Iterator
from pathlib import Path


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

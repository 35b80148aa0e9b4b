"""The processor time that Linux's control groups allow, which is how a container's CPU limit is kept."""

import contextlib
from pathlib import Path


def quota_cores(root: Path = Path("/")) -> int | None:
    """Return the whole cores of the tightest quota, and at least one; or `None` if there is none.

    It is rounded down, since a group that overruns its quota is frozen, on its bots' clocks.
    """
    quotas = []
    with contextlib.suppress(OSError, ValueError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                mount, own = root / "sys/fs/cgroup" / ("cpu" if controllers else ""), Path(group.lstrip("/"))
                # In a container the mount may begin at its own group, so that only the last of these is there.
                quotas += [_quota(mount / each, unified=not controllers) for each in (own, *own.parents)]
    return min((max(1, int(quota)) for quota in quotas if quota > 0), default=None)


def _quota(group: Path, *, unified: bool) -> float:
    """No limit is written as "max" or as -1, and either gives no more than zero."""
    files = ["cpu.max"] if unified else ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
    try:
        allowed, period = " ".join((group / name).read_text() for name in files).split()
        return int(allowed) / int(period)
    except (OSError, ValueError):
        return 0

"""The software and the machine that a tournament is played on, so that it can be cited and run again."""

import os
import platform
from contextlib import suppress
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

import psutil

import hustings

# Those that can bear on a result, a clock or a rating.
_PACKAGES = ("grpcio", "numpy", "protobuf", "scipy", "uvloop")


def facts() -> dict[str, Any]:
    """The facts and the time, as JSON holds them. They are published, so they name no host, user or path."""
    return {
        "time": datetime.now(UTC).isoformat(),
        "versions": {
            "hustings": hustings.__version__,
            "compiled": hustings.compiled,
            "python": f"{platform.python_implementation()} {platform.python_version()}",
            "packages": _packages(),
        },
        "hardware": {
            "system": f"{platform.system()} {platform.release()}",
            "architecture": platform.machine(),
            "processor": _processor(),
            "cores": os.cpu_count(),
            "memory": psutil.virtual_memory().total,
        },
    }


def _packages() -> dict[str, str]:
    found = {game.dist.name: game.dist.version for game in metadata.entry_points(group="hustings.games") if game.dist}
    for name in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return dict(sorted(found.items()))


def _processor() -> str:
    with suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text(encoding="utf-8", errors="replace").splitlines():
            key, _, value = line.partition(":")
            if key.strip() == "model name":
                return value.strip()
    return platform.processor()

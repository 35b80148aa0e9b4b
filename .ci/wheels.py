"""Fails unless all that Hustings depends on has a wheel for each system and Python that docs/wheels.md claims.

It looks at the newest versions that are allowed, since an installer takes those even if it must then build them.
"""

import itertools
import re
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path

from packaging import tags
from packaging.markers import Marker
from packaging.utils import parse_wheel_filename

PROJECT = Path(__file__).parents[1] / "pyproject.toml"
GLIBC, MACOS = 28, (12, 0)
KNOWN_GAPS = {
    "open-spiel": {"macOS x86-64", "musl x86-64", "musl ARM64", "3.15"},
    "ray": {"macOS x86-64", "musl x86-64", "musl ARM64"},
}
"""Each is an extra, and the page says where it is lacking."""


def glibc(machine: str) -> list[str]:
    return [f"manylinux2014_{machine}", *(f"manylinux_2_{minor}_{machine}" for minor in range(5, GLIBC + 1))]


def musl(machine: str) -> list[str]:
    return [f"musllinux_1_{minor}_{machine}" for minor in (1, 2)]


# For each: `sys.platform`, `platform.system()`, `platform.machine()`, and the tags of the wheels that it takes.
SYSTEMS = {
    "glibc x86-64": ("linux", "Linux", "x86_64", glibc("x86_64")),
    "glibc ARM64": ("linux", "Linux", "aarch64", glibc("aarch64")),
    "musl x86-64": ("linux", "Linux", "x86_64", musl("x86_64")),
    "musl ARM64": ("linux", "Linux", "aarch64", musl("aarch64")),
    "macOS x86-64": ("darwin", "Darwin", "x86_64", list(tags.mac_platforms(MACOS, "x86_64"))),
    "macOS ARM64": ("darwin", "Darwin", "arm64", list(tags.mac_platforms(MACOS, "arm64"))),
    "Windows x86-64": ("win32", "Windows", "AMD64", ["win_amd64"]),
}


def lacking(packages: list[dict], system: str, minor: int) -> Iterator[str]:
    """Yield each package that would be installed there, and has no wheel that fits."""
    sys_platform, platform_system, machine, platforms = SYSTEMS[system]
    environment = {
        "sys_platform": sys_platform,
        "platform_system": platform_system,
        "platform_machine": machine,
        "os_name": "nt" if sys_platform == "win32" else "posix",
        "python_version": f"3.{minor}",
        "python_full_version": f"3.{minor}.0",
    }
    fitting = {*tags.cpython_tags((3, minor), [f"cp3{minor}"], platforms)}
    fitting |= {*tags.compatible_tags((3, minor), f"cp3{minor}", platforms)}
    for package in packages:
        if "marker" not in package or Marker(package["marker"]).evaluate(environment):
            names = (wheel.get("name") or wheel["url"].rpartition("/")[2] for wheel in package.get("wheels", ()))
            if all(fitting.isdisjoint(parse_wheel_filename(name)[3]) for name in names):
                yield package["name"]


settings = PROJECT.read_text(encoding="utf-8")
minors = [int(minor) for minor in re.findall(r"Python :: 3\.(\d+)", settings)]
resolve = ["uv", "pip", "compile", "-q", "--universal", f"--python-version=3.{minors[0]}"]
# PyTorch supports systems of its own choosing, and only training needs it.
resolve += [
    f"--extra={name}" for name in tomllib.loads(settings)["project"]["optional-dependencies"] if name != "train"
]
# An install from source needs the build's tools too.
tools = "\n".join(tomllib.loads(settings)["build-system"]["requires"])
resolve += ["--format=pylock.toml", PROJECT.name, "-"]
lock = subprocess.check_output(resolve, input=tools, text=True, cwd=PROJECT.parent)
packages, faults = tomllib.loads(lock)["packages"], []
for system, minor in itertools.product(SYSTEMS, minors):
    found = set(lacking(packages, system, minor))
    known = {name for name, places in KNOWN_GAPS.items() if {system, f"3.{minor}"} & places}
    faults += [f"{name} has no wheel for {system} on Python 3.{minor}" for name in sorted(found - known)]
sys.exit("\n".join(faults) or None)

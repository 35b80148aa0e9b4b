"""What a launched bot is lent of this machine: variables, compilers and caches of packages.

Each is chosen by name, so that no secret of the organiser's is among them.
"""

import itertools
import os
import shutil
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

_SYSTEM = "PATH HOME USER LOGNAME LANG LANGUAGE TZ TMPDIR LD_LIBRARY_PATH XDG_CACHE_HOME"
_WINDOWS = "SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT TEMP TMP USERPROFILE APPDATA LOCALAPPDATA PROGRAMFILES"
_TOOLCHAINS = "PYTHONPATH PYTHONUSERBASE PYENV_ROOT JAVA_HOME GOROOT GOPATH GOCACHE GOMODCACHE CARGO_HOME RUSTUP_HOME"
_AUTHORITIES = "SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS"
SHARED = frozenset(f"{_SYSTEM} {_WINDOWS} {_TOOLCHAINS} {_AUTHORITIES}".split())
_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
UNBUFFERED = {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8:backslashreplace"}
"""So that whatever a bot in Python prints is heard at once."""
OFFLINE = {"CARGO_NET_OFFLINE": "true", "GOPROXY": "off", "npm_config_offline": "true", "PIP_NO_INDEX": "1"}
"""For a build with no network, so that it takes packages from a mounted cache, or else fails at once."""

_MARKS = {
    "go": "pkg/tool",
    "node": "lib/node_modules",
    "npm": "lib/cli.js",
    "npx": "lib/cli.js",
    "java": "lib/modules",
    "javac": "lib/modules",
    "mvn": "boot",
    "cmake": "share/cmake*",
    **dict.fromkeys(("cargo", "rustc", "rustup"), "lib/rustlib"),
}
"""For each program, what shows that the folder above its `bin` is the toolchain's own."""
_SETTINGS = frozenset({"etc", "envs", "pkgs", "conda-meta", "conf", "settings.xml"})
"""In such a folder these may hold passwords, or other work. The rest of `conf` is shown."""


def shared_variables() -> dict[str, str]:
    """Return those that say where things are, and in what language."""
    return {name: value for name, value in os.environ.items() if name in SHARED or name.startswith("LC_")}


def bot_variables(passed: Iterable[str], memory: int | None, python: Path | None = None) -> dict[str, str]:
    """Return a bot's, but for its address and token. `passed` names any more, and `python` is its own environment."""
    variables = shared_variables()
    # So that `python` is the one with hustings installed.
    variables["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), variables.get("PATH", os.defpath)])
    if python is not None:
        variables |= {"PATH": f"{programs_of(python)}{os.pathsep}{variables['PATH']}", "VIRTUAL_ENV": str(python)}
    variables |= UNBUFFERED
    if memory is not None:
        variables |= _memory_hints(memory >> 20)
    return variables | {name: os.environ[name] for name in passed if name in os.environ}


def programs_of(python: Path) -> Path:
    """Return the folder in which a virtual environment has its `python`."""
    return Path(sysconfig.get_path("scripts", "venv", {"base": str(python)}))


def proxy_variables() -> dict[str, str]:
    """Return what a build needs to fetch packages, unless it holds a password."""
    return {name: value for name, value in os.environ.items() if name.upper() in _PROXIES and "@" not in value}


def _memory_hints(mebibytes: int) -> dict[str, str]:
    """A garbage collector sizes its heap by the machine, and would pass the cap with memory that it could free."""
    return {
        "GOMEMLIMIT": f"{mebibytes * 3 // 4}MiB",
        "JAVA_TOOL_OPTIONS": f"-Xmx{mebibytes // 2}m",
        "NODE_OPTIONS": f"--max-old-space-size={mebibytes // 2} --max-semi-space-size={min(16, mebibytes // 32)}",
    }


@dataclass(frozen=True, slots=True)
class Toolchains:
    """The compilers and caches that the sandbox shows without being told, and what is private in them."""

    programs: list[Path] = field(default_factory=list)
    at_home: dict[str, Path] = field(default_factory=dict)
    """What the programs need and will look for there, by its place in a home folder."""
    caches: dict[str, Path] = field(default_factory=dict)
    """The same for packages. A build that has the network is not shown these, since it could add nothing to them."""
    private: list[Path] = field(default_factory=list)


def find_toolchains() -> Toolchains:
    """Look for each usual program on `PATH`, and for its cache where that program would."""
    home = Path(os.path.expanduser("~"))  # noqa: PTH111
    found = Toolchains([path for program in _MARKS for path in _installation(program, home)])
    rustup, cargo = (Path(os.environ.get(f"{it.upper()}_HOME") or home / f".{it}") for it in ("rustup", "cargo"))
    found.at_home.update({f".rustup/{part}": rustup / part for part in ("toolchains", "settings.toml")})
    # Other registries, and `git`, may be private. Each build unpacks its own `src`, where not all is for all to read.
    for part, public in itertools.product(("index", "cache"), ("index.crates.io-*", "github.com-*")):
        found.caches.update({f".cargo/{it.relative_to(cargo)}": it for it in cargo.glob(f"registry/{part}/{public}")})
    found.caches[".npm/_cacache"] = Path(os.environ.get("NPM_CONFIG_CACHE") or home / ".npm") / "_cacache"
    found.caches[".m2/repository"] = maven = home / ".m2" / "repository"
    # `mvn install` leaves that mark on the organiser's own work, such as a model answer.
    found.private.extend(mark.parent for mark in maven.rglob("maven-metadata-local.xml"))
    found.private.extend((cargo / "credentials", cargo / "credentials.toml", cargo / "git"))
    go = _go_settings(home)
    work = Path(go.get("GOPATH", "").partition(os.pathsep)[0] or home / "go")
    found.caches["go/pkg/mod"] = modules = Path(go.get("GOMODCACHE") or work / "pkg" / "mod")
    found.private.extend(_private_modules(modules, go.get("GOPRIVATE", "")))
    for places in (found.at_home, found.caches):
        for place in [place for place, path in places.items() if not os.access(path, os.R_OK)]:
            del places[place]
    return found


def _installation(program: str, home: Path) -> Iterator[Path]:
    if named := shutil.which(program):
        real = Path(named).resolve()
        yield from (Path(named).absolute(), real)
        root = real.parent.parent
        if root not in (home / ".local", home, *home.parents) and any(root.glob(_MARKS[program])):
            for part in (*root.iterdir(), *root.glob("conf/*")):
                if part.name not in _SETTINGS and not part.name.startswith(".") and not part.is_symlink():
                    yield part


def _go_settings(home: Path) -> dict[str, str]:
    """Return the variables, over those that `go env -w` has saved."""
    file = Path(os.environ.get("GOENV") or Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "go", "env"))
    lines = file.read_text(errors="replace").splitlines() if os.access(file, os.R_OK) else []
    return {
        name: value for name, value in (*(line.partition("=")[::2] for line in lines), *os.environ.items()) if value
    }


def _private_modules(modules: Path, patterns: str) -> Iterator[Path]:
    yield modules / "cache" / "vcs"
    for pattern in filter(None, (it.strip(" /") for it in patterns.split(","))):
        spelt = "".join(f"!{char.lower()}" if char.isupper() else char for char in pattern)
        for place in (spelt, f"{spelt}@*", f"cache/download/{spelt}"):
            yield from modules.glob(place)

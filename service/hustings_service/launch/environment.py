"""A launched bot's variables. They are chosen by name, so that no secret of the organiser's is among them."""

import os
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path

_SYSTEM = "PATH HOME USER LOGNAME LANG LANGUAGE TZ TMPDIR LD_LIBRARY_PATH XDG_CACHE_HOME"
_WINDOWS = "SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT TEMP TMP USERPROFILE APPDATA LOCALAPPDATA PROGRAMFILES"
_TOOLCHAINS = "PYTHONPATH PYTHONUSERBASE PYENV_ROOT JAVA_HOME GOROOT GOPATH GOCACHE GOMODCACHE CARGO_HOME RUSTUP_HOME"
_AUTHORITIES = "SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS"
SHARED = frozenset(f"{_SYSTEM} {_WINDOWS} {_TOOLCHAINS} {_AUTHORITIES}".split())
_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
OFFLINE = {"CARGO_NET_OFFLINE": "true", "GOPROXY": "off", "npm_config_offline": "true", "PIP_NO_INDEX": "1"}
"""For a build with no network, so that it takes packages from a mounted cache, or else fails at once."""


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
    variables |= {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8:backslashreplace"}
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

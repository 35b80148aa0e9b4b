"""What a bot can see under bubblewrap. `docs/launching.md` says what that does and does not stop."""

import os
import shutil
import site
import subprocess
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from hustings_service.errors import SetupError

SOCKET = Path("/run/hustings/referee.sock")
"""Where the referee's socket appears inside."""
TMP_BYTES = 256 << 20
SYSTEM_FOLDERS = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt")
_SYSTEM_SECRETS = ("/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/ssh", "/etc/ssl/private")
"""A bot keeps the organiser's user id, so under root it could read these."""
_ISOLATION = ("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL")


@dataclass(frozen=True, slots=True)
class Sandbox:
    """One tournament's."""

    program: str
    shared: tuple[Path, ...]
    """Every bot sees these."""
    private: tuple[Path, ...]
    """No bot sees these, wherever they lie, but for its own folder."""

    @classmethod
    def find(cls, game_module: str, private: Iterable[Path]) -> "Sandbox":
        """Return the sandbox, having tried it. Raises `SetupError` if it does not work here."""
        program = shutil.which("bwrap")
        if program is None:
            raise SetupError('sandbox = "bubblewrap" needs Linux and the program bwrap; install the package bubblewrap')
        hidden = [*private, *map(Path, _SYSTEM_SECRETS)]
        sandbox = cls(program, _shared_folders(game_module), tuple(Path(os.path.realpath(path)) for path in hidden))
        trial = sandbox.wrap([sys.executable, "-P", "-c", "import hustings_bots"], None, None)
        result = subprocess.run(trial, capture_output=True, text=True, errors="replace", check=False)
        if result.returncode:
            raise SetupError(f'sandbox = "bubblewrap" does not work on this machine: {result.stderr.strip()[-500:]}')
        return sandbox

    def wrap(
        self,
        command: Sequence[str],
        folder: Path | None,
        socket: Path | None,
        *,
        network: bool = False,
        writable: bool = False,
    ) -> list[str]:
        """Return the command that runs this one in the sandbox, in its own folder."""
        words = [self.program, *_ISOLATION, "--proc", "/proc", "--dev", "/dev"]
        for scratch in ("/tmp", "/dev/shm"):
            words += ["--size", str(TMP_BYTES), "--tmpfs", scratch]
        shown = dict.fromkeys(self.shared, "--ro-bind")
        if network:
            words.append("--share-net")
            shown[Path(os.path.realpath("/etc/resolv.conf"))] = "--ro-bind-try"
        if folder is not None:
            shown[folder] = "--bind" if writable else "--ro-bind"
        hidden = {path for path in self.private if path not in shown and not shown.keys().isdisjoint(path.parents)}
        covers = []
        # Outer paths first, so that a bot's folder shows through a hidden one that holds it, and the other way about.
        for path in sorted({*shown, *hidden}):
            if path in shown:
                words += [shown[path], str(path), str(path)]
            elif path.is_dir():
                words += ["--tmpfs", str(path)]
                covers.append(str(path))
            elif path.exists():
                words += ["--ro-bind", os.devnull, str(path)]
        if socket is not None:
            words += ["--ro-bind", str(socket), str(SOCKET)]
        for cover in (*covers, "/dev", "/"):
            words += ["--remount-ro", cover]
        words += ["--setenv", "HOME", "/tmp", "--setenv", "TMPDIR", "/tmp", "--unsetenv", "XDG_CACHE_HOME"]
        return [*words, "--chdir", str(folder or "/tmp"), "--", *command]


def _shared_folders(game_module: str) -> tuple[Path, ...]:
    """The system, this Python, and the packages that a Python bot needs, wherever they were installed."""
    folders = [*SYSTEM_FOLDERS, sys.prefix, sys.base_prefix, *site.getsitepackages()]
    # A virtual environment's `python` is a link, which may name its base by another path than `base_prefix` does.
    link = Path(sys.executable)
    while link.is_symlink():
        link = link.parent / link.readlink()
        if Path(os.path.realpath(link.parent.parent)) == Path(os.path.realpath(sys.base_prefix)):
            folders.append(os.path.normpath(link.parent.parent))
    if site.ENABLE_USER_SITE:
        folders.append(site.getusersitepackages())
    for package in ("hustings", "hustings_api", "hustings_bots", game_module.partition(".")[0]):
        if spec := find_spec(package):
            folders += spec.submodule_search_locations or [spec.origin or ""]
    found = {Path(folder) for folder in folders if folder and folder != "/" and Path(folder).exists()}
    return tuple(sorted(path for path in found if found.isdisjoint(path.parents)))

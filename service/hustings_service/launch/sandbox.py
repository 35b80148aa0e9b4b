"""What a bot can see under bubblewrap. `docs/launching.md` says what that does and does not stop."""

import os
import shutil
import site
import subprocess
import sys
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from hustings.errors import listing, quote
from hustings_service.errors import SetupError
from hustings_service.launch import system
from hustings_tournament.tournament import Entrant

SOCKET = Path("/run/hustings/referee.sock")
"""Where the referee's socket appears inside."""
HOME = Path("/tmp")
TMP_BYTES = 256 << 20
SYSTEM_FOLDERS = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt")
_SYSTEM_SECRETS = ("/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/ssh", "/etc/ssl/private")
"""A bot keeps the organiser's user id, so under root it could read these."""
_CACHE_SECRETS = ("credentials", "credentials.toml", "settings-security.xml", "gradle.properties")
"""Cargo, Maven and Gradle keep passwords in these, beside their packages."""
_LEND_NPM_CACHE = """
own=$npm_config_cache/_cacache
mkdir -p "$own" && cp -R "$0"/index-* "$own" && ln -s "$0"/content-* "$own"
exec "$@"
"""
"""npm rewrites its index as it reads, and finds nothing if it cannot. So a build has its own, to the same packages."""
_ISOLATION = ("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL")


@dataclass(frozen=True, slots=True)
class Sandbox:
    """One tournament's."""

    program: str
    shared: tuple[Path, ...]
    """Every bot sees these. Like all the paths here, they pass through no link."""
    links: tuple[tuple[Path, Path], ...]
    """Other names for them, with where each leads. Mounting a folder twice would show what its first mount hides."""
    private: tuple[Path, ...]
    """The organiser's. No bot sees these, wherever they lie."""
    folders: tuple[Path, ...]
    """The bots'. Each sees only its own. Copies are not among them, since those lie in the data folder."""
    at_home: tuple[tuple[Path, Path], ...] = ()
    """Where toolchains will look for the mounts that come from the organiser's home, with where each is."""
    npm_cache: Path | None = None
    """If one is among the mounts."""

    @classmethod
    def find(
        cls, game_module: str, private: Iterable[Path], bots: Sequence[Entrant], mounts: Collection[Path] = ()
    ) -> "Sandbox":
        """Return the sandbox, having tried it. Raises `SetupError` if it does not work here, or for these folders."""
        program = shutil.which("bwrap")
        if program is None:
            raise SetupError('sandbox = "bubblewrap" needs Linux and the program bwrap; install the package bubblewrap')
        real = {path: _real(path) for path in {*_shared_folders(game_module), *mounts}}
        secrets = [*map(Path, _SYSTEM_SECRETS), *(mount / name for mount in mounts for name in _CACHE_SECRETS)]
        private, home = list(map(_real, private)), Path(os.path.expanduser("~"))  # noqa: PTH111
        _check_mounts(mounts, private, home)
        sandbox = cls(
            program,
            _outermost(set(real.values())),
            tuple((link, real[link]) for link in _outermost({path for path in real if real[path] != path})),
            (*private, *map(_real, secrets)),
            tuple(bot.cwd for bot in bots if bot.cwd and not bot.original),
            tuple((HOME / it.relative_to(home), real[it]) for it in _outermost(set(mounts)) if home in it.parents),
            next((cache for mount in mounts if os.path.isdir(cache := real[mount] / "_cacache")), None),  # noqa: PTH112
        )
        sandbox._check_folders(bots, set(real.values()))
        trial = sandbox.wrap([sys.executable, "-P", "-c", "import hustings_bots"], None, None)
        result = subprocess.run(
            trial, capture_output=True, text=True, errors="replace", check=False, **system.OWN_SESSION
        )
        if result.returncode:
            raise SetupError(f'sandbox = "bubblewrap" does not work on this machine: {result.stderr.strip()[-500:]}')
        return sandbox

    def warnings(self, bots: Sequence[Entrant]) -> list[str]:
        """Return where the folders leave a bot more to see than the organiser may think."""
        found = []
        for folder in dict.fromkeys(self.folders):
            names = [bot.name for bot in bots if bot.cwd == folder]
            if len(names) > 1:
                found.append(f"{listing(names)} share the folder {folder}, so each can read the others' code")
            if any(folder in path.parents for path in self.private):
                found.append(
                    f"the folder of {listing(names)}, {folder}, holds the tournament's own files. Those are hidden, "
                    "but any copy of them, and all else there, can be read; give each bot a folder of its own"
                )
        return found

    def wrap(
        self,
        command: Sequence[str],
        folder: Path | None,
        socket: Path | None,
        *,
        network: bool = False,
        writable: bool = False,
        scratch: int = TMP_BYTES,
    ) -> list[str]:
        """Return the command that runs this one in the sandbox, in its own folder. `scratch` is the size of `/tmp`."""
        words = [self.program, *_ISOLATION, "--proc", "/proc", "--dev", "/dev"]
        words += ["--size", str(scratch), "--tmpfs", "/tmp", "--size", str(TMP_BYTES), "--tmpfs", "/dev/shm"]
        for link, target in (*self.links, *(pair for pair in self.at_home if pair[0] != pair[1])):
            words += ["--symlink", str(target), str(link)]
        if network:
            words.append("--share-net")
        covers = []
        for path, how in self._mounts(folder, network=network, writable=writable).items():
            if how is not None:
                words += [how, str(path), str(path)]
            elif path.is_dir():
                words += ["--tmpfs", str(path)]
                covers.append(str(path))
            elif path.exists():
                words += ["--ro-bind", os.devnull, str(path)]
        if socket is not None:
            words += ["--ro-bind", str(socket), str(SOCKET)]
        for cover in (*covers, "/dev", "/"):
            words += ["--remount-ro", cover]
        words += ["--setenv", "HOME", str(HOME), "--setenv", "TMPDIR", "/tmp"]
        words += ["--unsetenv", "XDG_CACHE_HOME", "--unsetenv", "GOCACHE"]
        if writable and self.npm_cache is not None:
            words += ["--setenv", "npm_config_cache", "/tmp/npm-cache"]
            command = ["sh", "-c", _LEND_NPM_CACHE, str(self.npm_cache), *command]
        return [*words, "--chdir", str(folder or "/tmp"), "--", *command]

    def _mounts(self, folder: Path | None, *, network: bool, writable: bool) -> dict[Path, str | None]:
        """Return how each path is shown, or `None` if it is covered. Outer ones come first, so that inner ones win."""
        wanted: dict[Path, str | None] = dict.fromkeys((*self.private, *self.folders))
        wanted |= dict.fromkeys(self.shared, "--ro-bind")
        if network:
            wanted[_real("/etc/resolv.conf")] = "--ro-bind-try"
        if folder is not None:
            wanted[folder] = "--bind" if writable else "--ro-bind"
        mounts: dict[Path, str | None] = {}
        for path, how in sorted(wanted.items()):
            outer = next((parent for parent in path.parents if parent in mounts), None)
            if outer is not None and mounts[outer] == "--bind" and path.exists():
                # A mount cannot be renamed. Or else a build could move a rival's folder out from under its cover.
                mounts |= {parent: "--bind" for parent in reversed(path.parents) if outer in parent.parents}
            if how is not None or (outer is not None and mounts[outer] is not None):
                mounts[path] = how
        return mounts

    def _check_folders(self, bots: Sequence[Entrant], shared: Collection[Path]) -> None:
        for bot in bots:
            if bot.cwd in (*self.private, *shared, Path("/"), Path("/tmp")):
                raise SetupError(
                    f"bot {quote(bot.name)}: its folder, {bot.cwd}, is also the system's, Python's, --data or "
                    "--tokens, so the sandbox cannot keep the two apart; give the bot a folder of its own"
                )
        for path in self.private:
            if path in shared:
                raise SetupError(f"the sandbox shows {path} to every bot; choose another folder for --data or --tokens")


def _check_mounts(mounts: Collection[Path], private: Collection[Path], home: Path) -> None:
    for mount in mounts:
        if _real(mount) in (_real(home), *_real(home).parents, *private, Path("/tmp")):
            raise SetupError(
                f"mounts has {mount}, which would show every bot what is private; name only a toolchain's own folder"
            )


def _real(path: Path | str) -> Path:
    return Path(os.path.realpath(path))


def _outermost(paths: set[Path]) -> tuple[Path, ...]:
    return tuple(sorted(path for path in paths if paths.isdisjoint(path.parents)))


def _shared_folders(game_module: str) -> set[Path]:
    """The system, this Python, and the packages that a Python bot needs, wherever they were installed."""
    folders = [*SYSTEM_FOLDERS, sys.prefix, sys.base_prefix, *site.getsitepackages()]
    # A virtual environment's `python` is a link, which may name its base by another path than `base_prefix` does.
    link = Path(sys.executable)
    while link.is_symlink():
        link = link.parent / link.readlink()
        if _real(link.parent.parent) == _real(sys.base_prefix):
            folders.append(os.path.normpath(link.parent.parent))
    if site.ENABLE_USER_SITE:
        folders.append(site.getusersitepackages())
    for package in ("hustings", "hustings_api", "hustings_bots", "hustings_service", game_module.partition(".")[0]):
        if spec := find_spec(package):
            folders += spec.submodule_search_locations or [spec.origin or ""]
    return {Path(folder) for folder in folders if folder and folder != "/" and Path(folder).exists()}

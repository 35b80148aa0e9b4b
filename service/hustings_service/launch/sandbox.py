"""The sandbox: whether this machine can make one, and what a bot sees in it. `docs/launching.md` says what it stops."""

import contextlib
import functools
import json
import os
import platform
import re
import shutil
import site
import stat
import subprocess
import sys
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from hustings.errors import listing, quote
from hustings_service.errors import SetupError
from hustings_service.launch import confine, linux, shortage, system
from hustings_service.launch.environment import find_toolchains, shared_variables
from hustings_tournament.tournament import CONFINED_MEMORY, CONFINED_PROCESSES, Entrant, Tournament

OLDEST_LINUX = (5, 14)
"""From then on it counts each sandbox's processes apart."""
_CONTAINER_MARKS = ("/.dockerenv", "/run/.containerenv", "/var/run/secrets/kubernetes.io")
_APPARMOR = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_FOR_APPARMOR = """AppArmor keeps bwrap from making namespaces, as it does on Ubuntu 24.04. To allow that, run:
  echo 'abi <abi/4.0>, profile bwrap {program} flags=(unconfined) {{ userns, }}' | sudo tee /etc/apparmor.d/bwrap
  sudo apparmor_parser --replace /etc/apparmor.d/bwrap"""
_FOR_A_CONTAINER = (
    "This is a container, which may not make namespaces. Run Hustings outside it, or as a user who is not root in one "
    "that is started with --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt "
    "systempaths=unconfined."
)
_FOR_NAMESPACES = (
    "It needs user namespaces: see that the sysctl user.max_user_namespaces is not 0, nor "
    "kernel.unprivileged_userns_clone if there is one."
)

SOCKET = Path("/run/hustings/referee.sock")
"""Where the referee's socket appears inside."""
HOME = Path("/tmp")
SYSTEM_FOLDERS = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt")
SETTINGS_FOLDERS = {"/etc": 8, "/opt": 2}
"""In these, down to that depth, whatever is not for every user to read is hidden."""
_CACHE_SECRETS = ("credentials", "credentials.toml", "settings-security.xml", "settings.xml", "gradle.properties")
"""Cargo, Maven and Gradle keep passwords in these, beside their packages."""
_PLACES = ("CARGO_HOME", "RUSTUP_HOME", "GOPATH", "GOMODCACHE", "GOCACHE", "XDG_CACHE_HOME")
"""Unless they lead into `mounts`, these are unset, so that each tool looks in the sandbox's own home."""
_CPUS = Path("/sys/devices/system/cpu/online")
_NPM_CACHE = ".npm/_cacache"
_LEND_NPM_CACHE = """
own=$npm_config_cache/_cacache
mkdir -p "$own" && cp -R "$0"/index-* "$own" && ln -s "$0"/content-* "$own"
exec "$@"
"""
"""npm rewrites its index as it reads, and finds nothing if it cannot. So a build has its own, to the same packages."""
_ISOLATION = ("--unshare-ipc", "--unshare-pid", "--unshare-uts", "--unshare-cgroup-try", "--die-with-parent")


@dataclass(frozen=True, slots=True)
class Bubblewrap:
    """The program `bwrap`."""

    program: str
    makes_layers: bool
    """It does from 0.11. Before that `confine.py` mounts them, which Ubuntu's later releases do not let it do."""

    @classmethod
    def find(cls) -> "Bubblewrap":
        """Raise `SetupError` if it is missing or too old, or if Linux is."""
        if sys.platform != "linux":
            raise no_sandbox("it needs Linux", "Run Hustings on Linux, as in a virtual machine or in WSL 2.")
        if (program := shutil.which("bwrap")) is None:
            raise no_sandbox("there is no program bwrap", "Install the package bubblewrap.")
        if tuple(map(int, re.findall(r"\d+", platform.release())[:2])) < OLDEST_LINUX:
            raise no_sandbox(f"Linux {platform.release()} is too old", "Use Linux 5.14 or later.")
        if not Path("/proc/thread-self/children").exists():
            raise no_sandbox("Linux does not list a process's children", "Use a kernel with CONFIG_PROC_CHILDREN.")
        if "--bind " in (options := _help_of(program)) and "--size" not in options:
            raise no_sandbox(f"{program} is too old", "Install bubblewrap 0.7 or later, which conda-forge has too.")
        return cls(program, "--tmp-overlay" in options)

    def try_out(self, command: Sequence[str]) -> None:
        """Raise `SetupError` unless this sandboxed command ends well."""
        ours, theirs = linux.channel()
        with ours, theirs:
            variables = shared_variables() | {confine.CHANNEL: str(theirs.fileno())}
            result = _run(command, env=variables, pass_fds=[theirs.fileno()])
        if result.returncode:
            said = result.stderr.strip()[-500:] or system.describe_exit(result.returncode)
            if lack := shortage.find(None):
                raise SetupError(f"{lack}. The sandbox said: {said}")
            raise no_sandbox(said, self._remedy(said))

    def _remedy(self, said: str) -> str:
        if "libseccomp.so" in said:
            return "Install the package libseccomp2, or libseccomp."
        if "RTM_NEWADDR" in said:
            return _FOR_APPARMOR.format(program=Path(self.program).resolve())
        if said.startswith("bwrap") and any(Path(mark).exists() for mark in _CONTAINER_MARKS):
            return _FOR_A_CONTAINER
        if linux.is_root():
            return (
                f"Under root a bot is the user {confine.NOBODY}, who must be able to read Python. Run as another user."
            )
        if _APPARMOR.exists() and _APPARMOR.read_text().strip() == "1":
            return _FOR_APPARMOR.format(program=Path(self.program).resolve())
        return _FOR_NAMESPACES


def no_sandbox(cause: str, remedy: str) -> SetupError:
    """Return the refusal to run anything."""
    return SetupError(
        f"no bot was run, since the sandbox cannot be made: {cause}\n{remedy}\n"
        'To run code that you trust with no sandbox, put sandbox = "none" at the top of the tournament file.'
    )


@functools.cache
def _help_of(program: str) -> str:
    return _run([program, "--help"]).stdout


def _run(
    command: Sequence[str], env: dict[str, str] | None = None, pass_fds: Sequence[int] = ()
) -> "subprocess.CompletedProcess[str]":
    try:
        return subprocess.run(
            command,
            env=env,
            pass_fds=pass_fds,
            capture_output=True,
            errors="replace",
            check=False,
            **system.OWN_SESSION,
        )
    except OSError as error:
        raise SetupError(str(shortage.from_error(error.errno) or error)) from None


@dataclass(frozen=True, slots=True, kw_only=True)
class Confinement:
    """What one command has in the sandbox."""

    folder: Path | None
    """Its own. A bot writes there to a layer that is thrown away, and a build to the folder itself."""
    is_build: bool = False
    python: Path | None = None
    """Its own virtual environment, which only a build can write to."""
    socket: Path | None = None
    network: bool = False
    processes: int = CONFINED_PROCESSES
    room: int = CONFINED_MEMORY
    """The bytes that it is allowed. No file, or folder in memory, can be twice as large."""


@dataclass(frozen=True, slots=True)
class Sandbox:
    """One tournament's sandbox."""

    bubblewrap: Bubblewrap
    shared: tuple[Path, ...]
    """Every bot sees these. Like all the paths here, they pass through no link."""
    links: Mapping[Path, Path]
    """Other names for them, with where each leads. Mounting a folder twice would show what its first mount hides."""
    caches: Mapping[Path, Path]
    """Those that were found, by where their tools will look. They are shown only where there is no network."""
    private: tuple[Path, ...]
    """The organiser's. No bot sees these, wherever they lie."""
    folders: tuple[Path, ...]
    """The bots'. Each sees only its own. Copies are not among them, since those lie in the data folder."""
    npm_cache: Path | None
    unset: tuple[str, ...]

    @classmethod
    def find(cls, tournament: Tournament, private: Iterable[Path]) -> "Sandbox":
        """Return the sandbox, having tried it. Raises `SetupError` if it does not work here, or for these folders."""
        bubblewrap, tools, home = Bubblewrap.find(), find_toolchains(), Path(os.path.expanduser("~"))  # noqa: PTH111
        mounts = {*tournament.mounts, *(Path(it) for it in tournament.builds.packages if Path(it).is_absolute())}
        private = list(map(_real, private))
        _check_mounts(mounts, private, home)
        python = _python_folders(type(tournament.load_game()).__module__)
        real = {path: _real(path) for path in {*python, *mounts, *tools.programs, *tools.at_home.values()}}
        links = {path: real[path] for path in real if real[path] != path}
        links |= {HOME / it.relative_to(home): real[it] for it in mounts if home in it.parents}
        links |= {HOME / place: real[path] for place, path in tools.at_home.items()}
        caches = {HOME / place: _real(path) for place, path in tools.caches.items()}
        secrets = [*tools.private, *_not_for_all(), Path(sys.prefix, "pip.conf")]
        secrets += (mount / name for mount in mounts for name in _CACHE_SECRETS)
        npm_caches = (*(real[mount] / "_cacache" for mount in mounts), caches.get(HOME / _NPM_CACHE))
        sandbox = cls(
            bubblewrap,
            shared=_outermost(set(real.values())),
            links={link: links[link] for link in _outermost({it for it in links if links[it] != it})},
            caches={place: path for place, path in caches.items() if links.keys().isdisjoint((place, *place.parents))},
            private=(*private, *map(_real, secrets)),
            folders=tuple(bot.cwd for bot in tournament.bots if bot.cwd and not bot.original),
            npm_cache=next((cache for cache in npm_caches if cache and os.path.isdir(cache)), None),  # noqa: PTH112
            unset=tuple(name for name in _PLACES if not _overlaps(os.environ.get(name), mounts)),
        )
        sandbox._check_folders(list(filter(tournament.confines, tournament.bots)), set(real.values()))
        with tempfile.TemporaryDirectory() as folder:
            trial = [sys.executable, "-P", "-c", "import hustings_bots"]
            bubblewrap.try_out(sandbox.wrap(trial, Confinement(folder=_real(folder))))
        return sandbox

    def warnings(self, bots: Sequence[Entrant]) -> list[str]:
        """Return where the folders leave these confined bots more to see than the organiser may think."""
        found = []
        for folder in dict.fromkeys(self.folders):
            names = [bot.name for bot in bots if bot.cwd == folder]
            if len(names) > 1:
                found.append(f"{listing(names)} share the folder {folder}, so each can read the others' code")
            if names and any(folder in path.parents and path.exists() for path in self.private):
                found.append(
                    f"the folder of {listing(names)}, {folder}, holds the tournament's own files. Those are hidden, "
                    "but any copy of them, and all else there, can be read; give each bot a folder of its own"
                )
        return found

    def wrap(self, command: Sequence[str], cell: Confinement) -> list[str]:
        """Return the command that runs this one in the sandbox."""
        # Root needs no namespace of users to make the rest, and `confine.py` then leaves it for an ordinary user.
        words = [self.bubblewrap.program, *_ISOLATION, *["--unshare-user"] * (not linux.is_root())]
        words += ["--unshare-net"] * (not cell.network)
        # A shared mapping of the real /dev/zero would be memory that the keeper had not been asked for.
        words += ["--proc", "/proc", "--dev", "/dev", "--dev-bind", "/dev/full", "/dev/zero"]
        in_memory = ["--perms", "1777", "--size", str(2 * cell.room), "--tmpfs"]
        words += [*in_memory, "/tmp", *in_memory, "/dev/shm"]
        caches = {} if cell.network else self.caches
        for link, target in {**self.links, **caches}.items():
            if link != target and link != HOME / _NPM_CACHE:
                words += (word for it in reversed(link.parents) for word in ("--perms", "0777", "--dir", str(it)))
                words += ["--symlink", str(target), str(link)]

        mounts = self._mounts(cell, caches.values())
        # A layer would show what is covered within the folder, so such a one stays read-only.
        has_layer = bool(cell.folder) and not cell.is_build and not any(cell.folder in it.parents for it in mounts)
        read_only = ["/proc", "/dev", "/"]
        words += ["--dir", str(SOCKET.parent)]
        for path, how in mounts.items():
            words += ["--dir", str(path.parent)]  # or else it would be closed to any user but bubblewrap's
            if has_layer and path == cell.folder:
                words += self._layer(path, in_memory)
            elif how is not None:
                words += [how, str(path), str(path)]
            elif path.is_dir():
                words += ["--tmpfs", str(path)]
                read_only.append(str(path))
            else:
                words += ["--ro-bind", os.devnull, str(path)]
        if not _overlaps("/var/tmp", mounts):
            words += ["--dir", "/var", "--symlink", "/tmp", "/var/tmp"]
        if not cell.is_build:  # So that a pool of workers is sized for its one core, and not for the machine.
            words += ["--dir", str(_CPUS.parent), "--ro-bind", str(Path(__file__).with_name("one_cpu.txt")), str(_CPUS)]
        if cell.socket is not None:
            words += ["--ro-bind", str(cell.socket), str(SOCKET)]
        for path_name in read_only:
            words += ["--remount-ro", path_name]

        words += ["--setenv", "HOME", str(HOME), "--setenv", "TMPDIR", "/tmp"]
        words += ["--setenv", "MAVEN_OPTS", f"-Duser.home={HOME}"]
        words += (word for name in self.unset for word in ("--unsetenv", name))
        if cell.is_build and not cell.network and self.npm_cache is not None:
            words += ["--setenv", "npm_config_cache", "/tmp/npm-cache"]
            command = ["sh", "-c", _LEND_NPM_CACHE, str(self.npm_cache), *command]
        settings = {
            "folder": str(cell.folder or HOME),
            "has_layer": has_layer,
            "has_network": cell.network,
            "takes_turns": not cell.is_build,
            "processes": cell.processes,
            "largest_file": 2 * cell.room,
        }
        entry = [sys.executable, "-I", "-S", confine.__file__, json.dumps(settings)]
        return [*words, "--chdir", "/", "--", *entry, *command]

    def _layer(self, folder: Path, in_memory: Sequence[str]) -> list[str]:
        if self.bubblewrap.makes_layers:
            return ["--overlay-src", str(folder), "--tmp-overlay", str(folder)]
        return ["--ro-bind", str(folder), str(folder), *in_memory, confine.LAYER, "--cap-add", "ALL"]

    def _mounts(self, cell: Confinement, caches: Iterable[Path]) -> dict[Path, str | None]:
        """Return how each path is shown, or `None` if it is covered. Outer ones come first, so that inner ones win."""
        wanted: dict[Path, str | None] = dict.fromkeys((*self.private, *self.folders))
        wanted |= dict.fromkeys((*self.shared, *caches), "--ro-bind")
        if cell.network:
            wanted[_real("/etc/resolv.conf")] = "--ro-bind-try"
        wanted |= dict.fromkeys(filter(None, (cell.folder, cell.python)), "--bind" if cell.is_build else "--ro-bind")
        mounts: dict[Path, str | None] = {}
        for path, how in sorted(wanted.items()):
            outer = next((parent for parent in path.parents if parent in mounts), None)
            around = None if outer is None else mounts[outer]
            if (how == around and path != cell.folder) or (how is None and not os.path.exists(path)):  # noqa: PTH110
                continue
            if around == "--bind":
                # A mount cannot be renamed. Or else a build could move a rival's folder out from under its cover.
                mounts |= {parent: "--bind" for parent in reversed(path.parents) if outer in parent.parents}
            mounts[path] = how
        return mounts

    def _check_folders(self, bots: Sequence[Entrant], shared: Collection[Path]) -> None:
        for bot in bots:
            if bot.cwd in (*self.private, *shared, Path("/"), Path("/tmp")):
                raise SetupError(
                    f"bot {quote(bot.name)}: its folder, {bot.cwd}, is also the system's, Python's, --data or "
                    "--tokens, so the sandbox cannot keep the two apart; give the bot a folder of its own"
                )
            if bot.build and not bot.original and linux.is_root():
                raise SetupError(
                    f"bot {quote(bot.name)}: no build is root in the sandbox, so this one could not write to "
                    f"{bot.cwd}; give the bot copied = true, or run Hustings as another user"
                )
        for path in self.private:
            if path in shared:
                raise SetupError(f"the sandbox shows {path} to every bot; choose another folder for --data or --tokens")


def _not_for_all() -> Iterator[Path]:
    """A bot has the rights of the organiser's user, for whom a secret may be kept among the system's settings."""
    waiting = [] if linux.is_root() else list(SETTINGS_FOLDERS.items())
    for folder, depth in waiting:
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if not entry.stat(follow_symlinks=False).st_mode & stat.S_IROTH:
                    yield from [Path(entry)] * (os.access(entry, os.R_OK) or os.access(entry, os.X_OK))
                elif depth > 1 and entry.is_dir(follow_symlinks=False):
                    waiting.append((entry.path, depth - 1))


def _overlaps(path: str | None, mounts: Collection[Path]) -> bool:
    """Whether it lies in one of them, or one of them in it."""
    return bool(path) and any(it.is_relative_to(str(path)) or Path(str(path)).is_relative_to(it) for it in mounts)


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


def _python_folders(game_module: str) -> set[Path]:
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

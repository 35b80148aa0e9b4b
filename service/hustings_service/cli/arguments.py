"""What a command's arguments stand for: a value, a stored tournament or a place to save. A mistake ends the command."""

import contextlib
import itertools
import os
import shlex
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hustings_service.cli.exits import FAILED, fail

if TYPE_CHECKING:
    from hustings_service.options import Address
    from hustings_tournament.store import Store, StoredTournament

_SECRETS = ("HUSTINGS_STORE", "HUSTINGS_JOIN_CODE", "HUSTINGS_TOKEN")
_SEATS = ("human", "remote")
"""What `hustings match` takes in place of a bot. `workbench.lineup` has them too, but is slow to import."""


def read_address(flag: str, text: str) -> "Address":
    """Return HOST:PORT, or a bare port on loopback."""
    from hustings_api.channel import EndpointError, split_address
    from hustings_service.options import LOOPBACK, Address

    try:
        return Address(*split_address(f"{LOOPBACK}:{text}" if text.isdigit() else text))
    except EndpointError as error:
        fail(f"{flag} {error}")


def read_clock(settings: list[str] | None) -> dict[str, str]:
    """Return `--clock` as a tournament file's `[clock]`."""
    clock: dict[str, str] = {}
    for key, time in (_pair("--clock", setting, "move=200ms") for setting in settings or ()):
        if key in clock:
            fail(f"--clock gives {key} twice; give it once")
        clock[key] = time
    return clock


def read_keys(flag: str, settings: list[str] | None) -> dict[str, Any]:
    """Return the table that KEY=VALUE settings make, whose values are TOML."""
    from hustings.errors import quote
    from hustings.textfile import FileError, TomlLimitError, parse_toml

    lines, table = [], {}
    for setting in settings or ():
        lines.append(" = ".join(_pair(flag, setting, "depth=3")))
        try:
            table = parse_toml("\n".join(lines), flag)
        except TomlLimitError as error:
            fail(error)
        except FileError:
            fail(
                f"{flag} {quote(setting)} repeats a key or is not TOML; "
                """write it like depth=3, fast=true or 'style="bold"', with both kinds of quotes round text"""
            )
    return table


def check_web(web: bool, no_open: bool) -> None:
    """Exit if the browser's flags do not go together."""
    if no_open and not web:
        fail("--no-open is for --web; give that too")


def _pair(flag: str, setting: str, example: str) -> tuple[str, str]:
    from hustings.errors import quote

    key, equals, value = setting.partition("=")
    if not equals:
        fail(f"{flag} takes a key and a value, such as {example}, not {quote(setting)}")
    return key.strip(), value.strip()


@contextmanager
def stored_tournament(
    wanted: str, data: Path | None, url: str | None, *, to_write: bool = False
) -> "Iterator[tuple[Store, StoredTournament]]":
    """Open the store, and find the tournament that has this file or name. A failure of the store ends the command.

    Only `to_write` upgrades an older store.
    """
    from hustings.errors import hint, quote
    from hustings_service.folders import store_file
    from hustings_tournament.names import name_key
    from hustings_tournament.store import RefusalError, Store, StoreError

    name = name_of(wanted)
    path = store_file(data) if data else default_store(wanted)
    if url is None and not os.path.isfile(path):  # noqa: PTH113
        fail(f"there is no store {path}; give the --data or --store that the tournament was run with")
    try:
        place = path if url is None else url
        with _open_to_write(place, path.parent, wanted) if to_write else Store.read(place) as store:
            everything = store.tournaments()
            alike = [stored for stored in everything if name_key(stored.name) == name_key(name)]
            found = [stored for stored in alike if stored.name == name or len(alike) == 1]
            if not found:
                advice = hint(name, [stored.name for stored in everything]) if everything else "it has none"
                fail(f"{store.source} has no tournament called {quote(name)}; {advice}")
            yield store, found[0]
    except RefusalError as error:
        fail(error)
    except StoreError as error:
        fail(error, FAILED)


def is_file(wanted: str) -> bool:
    """Return whether a tournament is given by its file, and not by its name."""
    return wanted.lower().endswith(".toml") or os.path.isfile(wanted)  # noqa: PTH113 - a name may be no path


def name_of(wanted: str) -> str:
    """Return the name of a tournament that is given either way."""
    return _name_in(wanted) if is_file(wanted) else wanted


def default_store(wanted: str) -> Path:
    """Return where its store is if no flag says: in `HUSTINGS_DATA`, or by its file, or else here."""
    from hustings_service.folders import data_folder, store_file

    if data := os.environ.get("HUSTINGS_DATA"):
        return store_file(Path(data))
    return store_file(data_folder(Path(wanted) if is_file(wanted) else Path()))


def default_tokens(wanted: str) -> Path:
    """Return where its server left the organiser's token: in `HUSTINGS_TOKENS`, or by its file, or else here."""
    from hustings_service.folders import token_file, tokens_folder

    if folder := os.environ.get("HUSTINGS_TOKENS"):
        return Path(folder)
    if is_file(wanted) and token_file(beside := tokens_folder(Path(wanted)), None).is_file():
        return beside
    return tokens_folder(Path("here"))


def _open_to_write(place: str | Path, data: Path, wanted: str) -> "Store":
    """Far from the server's folders there is no witness, and the server's next start catches up."""
    from hustings_service.folders import set_aside
    from hustings_tournament.store import Store, Witness

    warn = partial(print, file=sys.stderr)
    folders = [folder for folder in (data, default_tokens(wanted)) if folder.is_dir()]
    witness = Witness(folders, set_aside(data), warn) if data in folders else None
    return Store.open(place, create=False, witness=witness, warn=warn)


def _name_in(file: str) -> str:
    """Nothing else is read, since the bots' folders may be long gone."""
    from hustings.textfile import read_toml

    name = read_toml(file).get("name")
    if not isinstance(name, str):
        fail(f"{file} is not a tournament file: it has no name")
    return name


def check_new(flag: str, path: Path | None) -> None:
    """Exit unless a file could be made there. Ask before the work is done, so that none is lost."""
    if path is not None and os.path.lexists(path):
        fail(f"{flag}: {path} already exists; choose another name")
    if path is not None and not os.path.isdir(path.parent):  # noqa: PTH112 - `is_dir` raises for too long a name
        fail(f"{flag}: there is no folder {path.parent}")


def save_replay(replay_json: str, path: Path) -> None:
    """Write it, or exit."""
    try:
        path.write_text(replay_json + "\n", encoding="utf-8")
    except OSError as error:
        fail(f"cannot write {path}: {error.strerror}", FAILED)


def new_folder(data: Path, kind: str) -> Path:
    """Make `data/kind/N`, with the next number, or exit."""
    from hustings_service.folders import private_folder

    try:
        private_folder(data, "--data")
        (parent := data / kind).mkdir(exist_ok=True)
        last = max((int(it.name) for it in parent.iterdir() if it.name.isascii() and it.name.isdigit()), default=0)
        for number in itertools.count(last + 1):
            with contextlib.suppress(FileExistsError):
                (parent / str(number)).mkdir()
                break
    except OSError as error:
        fail(f"cannot write {error.filename}: {error.strerror}")
    return parent / str(number)


def secret_files() -> dict[str, Path]:
    """Return the file that stands for each variable, for those that have one."""
    return {name: Path(path) for name in _SECRETS if (path := os.environ.get(f"{name}_FILE"))}


def load_secret_files() -> None:
    """Set each variable from its file, or exit at a mistake. No launched bot inherits them."""
    for name, path in secret_files().items():
        from hustings.textfile import FileError, read_text

        if os.environ.get(name):
            fail(f"set {name} or {name}_FILE, not both")
        try:
            lines = read_text(path).strip().splitlines()
        except FileError:
            # Its own message has the path, which may be the secret itself, set by mistake.
            fail(f"{name}_FILE must be the path of a text file that this user can read")
        if len(lines) != 1 or "\0" in lines[0]:
            fail(f"{name}_FILE: {path} must hold one line, with the value of {name}")
        os.environ[name] = lines[0]


def path_as_word(path: Path) -> str:
    """Spell a path so that a shell, and then `hustings`, take it for that path, and not a flag or a built-in."""
    import hustings
    from hustings_bots import builtin_names

    text = str(path)
    if text.startswith(("-", "~")) or text in _SEATS or text in builtin_names(hustings.load("london")):
        text = f"{os.curdir}{os.sep}{text}"
    return subprocess.list2cmdline([text]) if os.name == "nt" else shlex.quote(text)

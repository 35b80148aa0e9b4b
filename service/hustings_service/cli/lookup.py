"""Finding a stored tournament, for the commands that read one."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from hustings_service.cli.exits import FAILED, fail

if TYPE_CHECKING:
    from hustings_tournament.store import Store, StoredTournament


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
    from hustings.textfile import FileError, read_toml

    try:
        name = read_toml(file).get("name")
    except FileError as error:
        fail(error)
    if not isinstance(name, str):
        fail(f"{file} is not a tournament file: it has no name")
    return name

"""What a run takes hold of before play: its lock, its store, its ports and its socket."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hustings.errors import quote
from hustings_api.channel import split_address
from hustings_bots.builtin import check_builtin
from hustings_service.errors import SetupError
from hustings_service.launch import system
from hustings_service.launch.sandbox import Sandbox
from hustings_service.schedule.options import LOOPBACK, Address, Options
from hustings_tournament.names import file_name
from hustings_tournament.secret import Secret
from hustings_tournament.store import Store, StoredTournament, changes
from hustings_tournament.tournament import Tournament


def check_bots(tournament: Tournament, options: Options) -> None:
    """Raise `SetupError` if a built-in bot has params that it does not take, or a variable to pass on is not set."""
    for bot in tournament.bots:
        try:
            if bot.builtin:
                check_builtin(bot.builtin, tournament.load_game(), bot.params)
            if unset := [name for name in bot.env if name not in os.environ]:
                raise ValueError(f"env names {unset[0]}, which is not set; set it before you run hustings")
        except ValueError as error:
            raise SetupError(f"{options.source or tournament.name}: bot {quote(bot.name)}: {error}") from None


def find_sandbox(tournament: Tournament, options: Options) -> Sandbox | None:
    """Return the sandbox that the file asks for, with all that bots must not see."""
    if tournament.sandbox is None:
        return None
    key = options.certificate.key if options.certificate else None
    private = [options.data, options.tokens, options.source, key]
    return Sandbox.find(type(tournament.load_game()).__module__, [path for path in private if path], tournament.bots)


def private_folder(path: Path, flag: str) -> None:
    """Make a folder that only its owner can read, and that git leaves alone."""
    try:
        if not path.is_dir():
            path.mkdir(mode=0o700, parents=True)
            (path / ".gitignore").write_text("*\n")
    except OSError as error:
        raise SetupError(f"cannot make the folder {path}: {error.strerror}; choose another with {flag}") from None


@contextmanager
def claim(tournament: Tournament, options: Options) -> Iterator[None]:
    """Keep any other runner off this tournament."""
    private_folder(options.data, "--data")
    try:
        lock = (options.data / f"{file_name(tournament.name)}.lock").open("wb")
    except OSError as error:
        raise SetupError(f"cannot write in {options.data}: {error.strerror}; choose another with --data") from None
    with lock:
        if not system.try_lock(lock):
            raise SetupError(f"{quote(tournament.name)} is already being run from {options.data}")
        yield


def enter(store: Store, tournament: Tournament, options: Options) -> StoredTournament:
    """Return the stored tournament, which is made if it is new, and must otherwise be the same one."""
    stored = store.find_tournament(tournament.name)
    if stored is None:
        secret = Secret.fresh() if tournament.seed is None else Secret.from_seed(tournament.seed)
        return store.create_tournament(tournament, secret)
    if differences := changes(stored, tournament):
        listed = "".join(f"\n  - {difference}" for difference in differences)
        raise SetupError(
            f"{quote(tournament.name)} was begun in {options.data} with other settings:{listed}\n"
            "Change them back to resume it, or give it another name or another --data to start afresh."
        )
    return stored


def choose_address(options: Options, stored: StoredTournament) -> Address:
    """Return where to listen for bots. After a restart, remote ones are still calling the last port."""
    if options.listen is not None:
        return options.listen
    if stored.address is not None:
        last = Address(LOOPBACK, split_address(stored.address)[1])
        try:
            last.bind("--listen").close()
        except SetupError:
            return Address()
        return last
    return Address()

"""From a file to a `Tournament`: the checks that need the game, the disk or more than one key."""

import dataclasses
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import hustings
from hustings.errors import hint, quote
from hustings.textfile import FileError, read_toml
from hustings_tournament.elo import Anchor
from hustings_tournament.names import name_key
from hustings_tournament.pairings import LARGEST_TABLE, MOST_MATCHES, count_matches
from hustings_tournament.records import Clock
from hustings_tournament.spec.mistakes import TournamentFileError, validate
from hustings_tournament.spec.tables import BotFile, BotTable, TournamentFile
from hustings_tournament.tournament import DEFAULT_ABSENT, DEFAULT_START, Entrant, Tournament

BOT_FILE = "bot.toml"
MOST_BOTS = 1000


def read_tournament(path: str | os.PathLike[str]) -> Tournament:
    """Reads a tournament file, and whatever it refers to. Raises `TournamentFileError` at the first mistake."""
    return parse_tournament(_read(path), folder=Path(path).parent, source=os.fspath(path))


def read_bot_file(folder: Path) -> BotFile:
    """Reads the `bot.toml` in a folder. Raises `TournamentFileError` if it is missing or wrong."""
    path = folder / BOT_FILE
    if not os.path.lexists(path):
        raise TournamentFileError(f'{folder} has no {BOT_FILE}; add one with a line such as command = "python bot.py"')
    return validate(BotFile, _read(path), str(path))


def parse_tournament(mapping: Mapping[str, Any], *, folder: Path, source: str) -> Tournament:
    """Checks a tournament file's content. Its paths are relative to `folder`, and messages begin with `source`."""
    file = validate(TournamentFile, mapping, source)
    with _within(source):
        game = _load_game(file, folder)
        _check_field(file.bots, game.players)
        tournament = Tournament(
            name=file.name,
            game=game.name,
            players=game.players,
            format=file.format,
            deals=file.deals,
            edition=game.edition.content if game.edition.custom else None,
            seed=file.seed,
            duplicate=bool(file.duplicate),
            max_strikes=file.max_strikes,
            cores=file.cores,
            bots=tuple(_entrant(bot, file, game, folder) for bot in file.bots),
            sandbox=file.sandbox,
            fresh_process=file.fresh_process,
            max_crashes=file.max_crashes,
            anchor=_anchor(file),
        )
        if file.duplicate is None and (file.seed is not None or not tournament.could_remember):
            tournament = dataclasses.replace(tournament, duplicate=True)
        _check_length(tournament)
    return tournament


@contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except TournamentFileError as error:
        raise TournamentFileError(f"{place}: {error}") from None


def _read(path: str | os.PathLike[str]) -> dict[str, Any]:
    try:
        return read_toml(path)
    except FileError as error:
        raise TournamentFileError(str(error)) from None


def _load_game(file: TournamentFile, folder: Path) -> hustings.Game[Any]:
    if file.game is None:
        raise TournamentFileError(f"game is missing; {hint(None, hustings.games())}")
    edition = _locate(folder, file.edition) if file.edition else None
    try:
        game = hustings.load(file.game, players=file.players, edition=edition)
    except hustings.UnknownGameError as error:
        raise TournamentFileError(f"game: {error}") from None
    except hustings.PlayerCountError as error:
        raise TournamentFileError(f"players: {error}") from None
    except hustings.EditionError as error:
        raise TournamentFileError(f"edition: {error}") from None
    if not 2 <= game.players <= LARGEST_TABLE:
        raise TournamentFileError(f"players is missing; give a number from 2 to {LARGEST_TABLE}")
    return game


def _check_field(bots: Sequence[BotTable], players: int) -> None:
    if len(bots) < players:
        raise TournamentFileError(
            f"bots: a table of {players} players needs at least {players} bots, and the file has {len(bots)}; "
            "give each its own [[bots]] header"
        )
    if len(bots) > MOST_BOTS:
        raise TournamentFileError(f"bots: there are {len(bots):,}, and the limit is {MOST_BOTS:,}")
    taken: dict[str, str] = {}
    for bot in bots:
        key = name_key(bot.name)
        if rival := taken.get(key):
            clash = "is given twice"
            if rival != bot.name:
                clash = f"differs from {quote(rival)} only by case, spacing or Unicode form"
            raise TournamentFileError(f"bot {quote(bot.name)}: name {clash}; give each bot a name of its own")
        taken[key] = bot.name


def _anchor(file: TournamentFile) -> Anchor | None:
    if file.anchor is None:
        return None
    names = {name_key(bot.name): bot.name for bot in file.bots}
    if name := names.get(name_key(file.anchor.bot)):
        return Anchor(name, file.anchor.elo)
    raise TournamentFileError(f"anchor.bot cannot be {quote(file.anchor.bot)}; {hint(file.anchor.bot, names.values())}")


def _check_length(tournament: Tournament) -> None:
    matches = count_matches(tournament)
    if matches > MOST_MATCHES:
        most_deals = MOST_MATCHES // (matches // tournament.deals)
        fix = f"set deals to {most_deals} or less" if most_deals else "enter fewer bots, or seat fewer players"
        raise TournamentFileError(
            f"deals = {tournament.deals} with {len(tournament.bots)} bots at tables of {tournament.players} makes "
            f"{matches:,} matches, and the limit is {MOST_MATCHES:,}; {fix}"
        )


def _entrant(bot: BotTable, file: TournamentFile, game: hustings.Game[Any], folder: Path) -> Entrant:
    command, build, cwd = bot.command, None, None
    with _within(f"bot {quote(bot.name)}"):
        if bot.builtin and bot.builtin not in game.policies:
            raise TournamentFileError(f"builtin cannot be {quote(bot.builtin)}; {hint(bot.builtin, game.policies)}")
        if bot.command:
            cwd = _existing_folder("cwd", folder, bot.cwd or ".")
        if bot.folder:
            cwd = _existing_folder("folder", folder, bot.folder)
            with _within("folder"):
                bot_file = read_bot_file(cwd)
            command, build = bot_file.command, bot_file.build

        times = file.clock.model_dump(exclude_none=True) | bot.clock.model_dump(exclude_none=True)
        start, absent = times.pop("start", DEFAULT_START), times.pop("absent", DEFAULT_ABSENT)
        clock = Clock(**times)
        if not clock.move and not clock.bank:
            raise TournamentFileError('clock.move and clock.bank are both "0s", so every move would be late; raise one')
    return Entrant(
        name=bot.name,
        kind=bot.kinds[0],
        builtin=bot.builtin,
        command=command,
        build=build,
        cwd=cwd,
        params=bot.params,
        clock=clock,
        start=start,
        absent=absent,
        memory=None if bot.remote else bot.memory or file.memory,
        env=bot.env,
        network=bot.network,
        wrapper=bot.wrapper or (command and file.wrapper) or (),
    )


def _locate(folder: Path, written: str) -> Path:
    # `Path`'s own methods would raise for an unknown user's home, or for a loop of links.
    return Path(os.path.realpath(folder / os.path.expanduser(written)))  # noqa: PTH111


def _existing_folder(key: str, folder: Path, written: str) -> Path:
    path = _locate(folder, written)
    try:
        if path.is_dir():
            return path
        beside = sorted(entry.name for entry in path.parent.iterdir() if entry.is_dir())
    except OSError:
        beside = []
    if "\\" in written and os.sep != "\\":
        advice = "write it with forward slashes, which work on every system"
    else:
        advice = hint(path.name, beside) if beside else "paths are relative to the tournament file"
    raise TournamentFileError(f"{key} is {quote(written)}, but there is no folder {path}; {advice}")

"""Who plays in an entrant's trial, as they are named on a command line, and under which event's conditions."""

import asyncio
import contextlib
import os
import shutil
import sys
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import hustings
from hustings import Game, Seed
from hustings.builtin_bots import CHAMPION, advice, usual_rival
from hustings.errors import quote
from hustings_bots import builtin_names
from hustings_bots.builtin_bots import check_builtin
from hustings_bots.local import bot_seed
from hustings_service.arena.arena import Arena
from hustings_service.arena.limits import Limits
from hustings_service.arena.server import open_local_arena
from hustings_service.errors import SetupError
from hustings_service.launch.cores import any_core, borrow_core
from hustings_service.launch.environment import bot_variables
from hustings_service.launch.launcher import Launcher
from hustings_service.launch.sandbox import Sandbox
from hustings_tournament.names import shown
from hustings_tournament.records import Pairing
from hustings_tournament.spec import TournamentFileError, parse_tournament, split_command
from hustings_tournament.spec.disk import find_edition, locate, read_file
from hustings_tournament.spec.mistakes import validate
from hustings_tournament.spec.tables import TournamentFile
from hustings_tournament.tournament import USUAL_INDEX, Tournament

NamedBot: TypeAlias = str | os.PathLike[str]

HUMAN, REMOTE = "human", "remote"
"""What `hustings match` takes in place of a bot."""
DEFAULTS = {"sandbox": "bubblewrap"}
"""What a submission meets if the tournament file says nothing."""
_TABLE = ("game", "players", "edition")
_LIMITS = ("clock", "max_strikes", "sandbox", "memory", "processes", "simulator", "builds")


def tournament_of(name: str, game: hustings.Game[Any], bots: list[dict[str, Any]], **keys: Any) -> Tournament:
    """Return a tournament of some `bot_table`s, with any other keys of its file, or raise `SetupError`."""
    # A ladder is the one format whose file may have fewer bots than seats.
    content = {"name": name, "game": game.name, "players": game.players, "format": "ladder", "bots": bots, **keys}
    try:
        return parse_tournament(content, folder=Path(), source=name, edition=game.edition)
    except TournamentFileError as error:
        raise SetupError(str(error).removeprefix(f"{name}: ")) from None


def bot_table(name: str, bot: NamedBot, params: Mapping[str, Any] | None, game: hustings.Game[Any]) -> dict[str, Any]:
    """Return its `[[bots]]` table, or raise `SetupError` with a message that begins with its name."""
    try:
        keys = bot_keys(bot, game)
        if "builtin" in keys and isinstance(params, Mapping):
            check_builtin(keys["builtin"], game, params)
    except (SetupError, ValueError) as error:
        raise SetupError(f"{name}: {error}") from None
    return {"name": name, "params": {} if params is None else params, **keys}


def bot_keys(bot: NamedBot, game: hustings.Game[Any]) -> dict[str, Any]:
    """Return the keys of its `[[bots]]` table, or raise `SetupError`. Paths are relative to the working folder.

    A built-in comes first and then a folder, so `./greedy` is a folder. A path object is never a built-in.
    """
    if not isinstance(bot, str | os.PathLike) or not os.fspath(bot).strip():
        raise SetupError(f"a bot is a built-in's name, a folder or a command, not {quote(bot)}")
    if isinstance(bot, str) and bot in builtin_names(game):
        # Entrants give that name to a best bot of their own, and must not be told of the wrong one's matches.
        if bot == CHAMPION and Path(bot, "bot.toml").is_file():
            raise SetupError(
                f"champion is a built-in, and a folder here; write {os.curdir}{os.sep}{bot}, or rename that"
            )
        return {"builtin": bot}
    text = os.fspath(bot)
    # `Path`'s own methods would raise for a command that is too long to be a file's name.
    if os.path.isdir(os.path.expanduser(text)):  # noqa: PTH111, PTH112
        return {"folder": text}
    try:
        words = split_command(text) if isinstance(bot, str) else (str(Path(text).absolute()),)
    except ValueError as error:
        raise SetupError(f"the command {error}") from None
    if words and shutil.which(words[0], path=bot_variables((), None)["PATH"]):
        return {"command": list(words)}
    raise SetupError(f"{quote(text)} is no built-in bot, folder or command; {_advice(text, words, game)}")


def _advice(text: str, words: tuple[str, ...], game: hustings.Game[Any]) -> str:
    if words and os.path.isfile(words[0]):  # noqa: PTH113
        command = f"python {text}" if words[0].endswith(".py") else os.path.join(os.curdir, text)  # noqa: PTH118
        return f"for a file, give the command that runs it, such as {quote(command)}"
    if len(words) > 1:
        return f"there is no program {quote(words[0])}"
    folders = sorted(str(file.parent) for file in Path(text[:200]).parent.glob("*/bot.toml"))
    return advice(text, game, folders)


def table_for(bot: str, game: Game[Any], mover: int, names: Sequence[str]) -> list[str]:
    """Return a bot for each seat, where only one was named. `names` are of those who have played the match so far.

    If it is among them it sits where it sat, and so do people and built-ins. A replay may be anyone's, so no folder or
    command that it names is ever run.
    """
    label, rival = label_of(bot), usual_rival(game)
    if label not in names:
        return [bot if seat == mover else rival for seat in range(game.players)]
    known = {name: name for name in (HUMAN, *builtin_names(game))} | {label: bot}
    for seat, name in enumerate(names):
        if name not in known:
            print(f"note: {rival} takes seat {seat} from {name}; to keep that, name every seat", file=sys.stderr)
    return [known.get(name, rival) for name in names]


def read_conditions(path: Path) -> dict[str, Any]:
    """Return the keys of a tournament file that bear on a submission, or raise `TournamentFileError`.

    An entrant has none of its bots, nor perhaps its folders, so those are left out. No wrapper is run.
    """
    content, _ = read_file(path)
    file = validate(TournamentFile, content, str(path))

    def here(places: tuple[str, ...]) -> Iterator[str]:
        found = (it if it == USUAL_INDEX or "://" in it else str(locate(path.parent, it)) for it in places)
        for place in found:
            if not os.path.isabs(place) or os.path.isdir(place):  # noqa: PTH112, PTH117
                yield place
            else:
                print(f"note: the event also has the folder {shown(place)}, which is not here", file=sys.stderr)

    keys = {**DEFAULTS, **{key: content[key] for key in (*_TABLE, *_LIMITS) if key in content}}
    keys["mounts"] = [*here(file.mounts)]
    keys["builds"] = {**keys.get("builds", {}), "packages": [*here(file.builds.packages)]}
    return keys | ({"edition": find_edition(file, path.parent)} if file.edition else {})


def tournament_under(
    event: Mapping[str, Any], name: str, game: Game[Any], bots: list[dict[str, Any]], clock: Mapping[str, str]
) -> Tournament:
    """Return `tournament_of` those bots. In an event, each folder is a submission."""
    keys = {key: value for key, value in event.items() if key not in _TABLE}
    if event:
        bots = [bot | {"copied": True} if "folder" in bot else bot for bot in bots]
    return tournament_of(name, game, bots, **keys | {"clock": {**event.get("clock", {}), **clock}, "max_crashes": 1})


@contextlib.asynccontextmanager
async def open_launcher(
    tournament: Tournament, games: Iterable[str], logs: Path, data: Path
) -> AsyncIterator[Launcher]:
    """Yield a launcher with an arena of its own, for bots that it has yet to prepare. At the end they are all stopped.

    Only under an event's conditions, which always name a `sandbox` or none, do they take turns on one core.
    """
    data, logs = await asyncio.to_thread(lambda: (data.resolve(), logs.resolve()))
    confines = any(map(tournament.confines, tournament.bots))
    sandbox = await asyncio.to_thread(Sandbox.find, tournament, [data]) if confines else None
    async with open_local_arena(Arena(games, Limits()), on_loopback=True) as local:
        launcher = Launcher(
            local, tournament, data, logs, sandbox, lend=borrow_core if tournament.sandbox else any_core
        )
        try:
            yield launcher
        finally:
            await launcher.close()


@dataclass(frozen=True, slots=True)
class PlainSeeds:
    """The seeds that give a match the deal and the bots' dice of `hustings_bots.play` with that seed."""

    seed: int

    def deal_seed(self, pairing: Pairing) -> Seed:
        return self.seed

    def strike_seed(self, pairing: Pairing) -> Seed:
        return f"strikes {self.seed}".encode()

    def bot_seed(self, pairing: Pairing, seat: int) -> int:
        return bot_seed(self.seed, seat)


def label_of(bot: str) -> str:
    """Return a bot as it was named, except that "." and ".." are spelt out, since they would read as full stops."""
    name = Path(bot).resolve().name if set(bot) <= set("./") else ""
    return f"./{name}" if name in (HUMAN, REMOTE) else shown(name or bot)

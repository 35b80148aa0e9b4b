"""A bot as it is named on a command line: by a built-in's name, a folder or a command."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import hustings
from hustings.errors import hint, quote
from hustings_bots import builtin_names
from hustings_bots.builtin_bots import check_builtin
from hustings_service.errors import SetupError
from hustings_service.launch.environment import bot_variables
from hustings_tournament.spec import TournamentFileError, parse_tournament, split_command
from hustings_tournament.tournament import Tournament

NamedBot: TypeAlias = str | os.PathLike[str]


def tournament_of(name: str, game: hustings.Game[Any], bots: list[dict[str, Any]], **keys: Any) -> Tournament:
    """Return a tournament of some `bot_table`s, with any other keys of its file, or raise `SetupError`."""
    # A ladder is the one format whose file may have fewer bots than seats.
    content = {"name": name, "game": game.name, "players": game.players, "format": "ladder", "bots": bots, **keys}
    edition = game.edition.content if game.edition.custom else None
    try:
        return parse_tournament(content, folder=Path(), source=name, edition=edition)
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
    return hint(text, [*builtin_names(game), *folders])

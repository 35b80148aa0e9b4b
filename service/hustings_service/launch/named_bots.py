"""A bot as it is named on a command line: by a built-in's name, a folder or a command."""

import os
import shutil
from pathlib import Path
from typing import Any, TypeAlias

import hustings
from hustings.errors import hint, quote
from hustings_service.errors import SetupError
from hustings_service.launch.environment import bot_variables
from hustings_tournament.spec import split_command

NamedBot: TypeAlias = str | os.PathLike[str]


def bot_keys(bot: NamedBot, game: hustings.Game[Any]) -> dict[str, Any]:
    """Return the keys of its `[[bots]]` table, or raise `SetupError`. Paths are relative to the working folder.

    A built-in comes first and then a folder, so `./greedy` is a folder. A path object is never a built-in.
    """
    if not isinstance(bot, str | os.PathLike) or not os.fspath(bot).strip():
        raise SetupError(f"a bot is a built-in's name, a folder or a command, not {quote(bot)}")
    if isinstance(bot, str) and bot in game.policies:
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
    return hint(text, [*game.policies, *folders])

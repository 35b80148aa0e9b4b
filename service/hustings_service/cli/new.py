"""`hustings new`."""

import os
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer

from hustings_service.cli.exits import fail

_SEATS = ("human", "remote")
"""What `hustings match` takes in place of a bot."""


def new(
    language: Annotated[str, typer.Argument(help="python, javascript, go, rust, java or cpp.", metavar="LANGUAGE")],
    folder: Annotated[Path, typer.Argument(help="Where to write it.", metavar="DIR")],
) -> None:
    """Start a bot of your own.

    It already plays both games, and has a small tournament to try it in. Missing folders are made, and nothing is
    overwritten.

    Example: hustings new go mybot && hustings run mybot/cup.toml
    """
    from hustings.errors import listing
    from hustings_bots.starters import StarterError, find_language, write_starter

    try:
        starter = find_language(language)
        write_starter(starter, folder, _bot_name(folder))
    except StarterError as error:
        fail(error)
    if missing := starter.missing_programs():
        print(f"warning: PATH has no {listing(missing)}; to build this bot, install {starter.needs}", file=sys.stderr)
    print(f"Wrote a bot. How it plays is in {folder / starter.strategy}. Next:\n")
    print(f"  hustings run {_word(folder / 'cup.toml')}")
    print(f"  hustings match london {_word(folder)} random")


def _bot_name(folder: Path) -> str:
    """The folder's own, if a tournament file can have it."""
    from hustings_bots.starters.writing import RIVALS
    from hustings_tournament.names import check_name, name_key

    try:
        name = check_name(Path(os.path.realpath(folder)).name)
    except ValueError:
        return "mine"
    return "mine" if name_key(name) in RIVALS else name


def _word(path: Path) -> str:
    """Spell a path so that a shell, and then `hustings`, take it for that path, and not a flag or a built-in."""
    import hustings
    from hustings_bots import builtin_names

    text = str(path)
    if text.startswith(("-", "~")) or text in _SEATS or text in builtin_names(hustings.load("london")):
        text = f"{os.curdir}{os.sep}{text}"
    return subprocess.list2cmdline([text]) if os.name == "nt" else shlex.quote(text)

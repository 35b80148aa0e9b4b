"""The files and folders that a tournament file names."""

import os
from pathlib import Path
from typing import Any

import hustings
from hustings.errors import hint, quote
from hustings.textfile import MAX_BYTES, FileError, read_text, read_toml
from hustings_tournament.spec.mistakes import validate
from hustings_tournament.spec.tables import BotFile, TournamentFile
from hustings_tournament.tournament import TournamentFileError

BOT_FILE = "bot.toml"
LARGEST_BOT_FILE = 64 << 10
"""Bytes: room for the two longest commands, in UTF-16."""


def read_file(path: str | os.PathLike[str], limit: int = MAX_BYTES) -> tuple[dict[str, Any], str]:
    """A TOML file's content, and its text."""
    try:
        return read_toml(path, limit), read_text(path, limit)
    except FileError as error:
        raise TournamentFileError(str(error)) from None


def read_bot_file(folder: Path) -> BotFile:
    """Reads the `bot.toml` in a folder. Raises `TournamentFileError` if it is missing or wrong."""
    path = folder / BOT_FILE
    if not os.path.lexists(path):
        raise TournamentFileError(f'{folder} has no {BOT_FILE}; add one with a line such as command = "python bot.py"')
    return validate(BotFile, read_file(path, LARGEST_BOT_FILE)[0], str(path))


def locate(folder: Path, written: str) -> Path:
    """Where a path in the file leads."""
    # `Path`'s own methods would raise for an unknown user's home, or for a loop of links.
    return Path(os.path.realpath(folder / os.path.expanduser(written)))  # noqa: PTH111


def is_edition_name(game: object, written: object) -> bool:
    """Whether a file's `edition` is the name of one that comes with its `game`, and so is not a path."""
    if not (written and isinstance(game, str) and game in hustings.games()):
        return False
    return any(edition.name == written for edition in hustings.load(game).house_editions())


def find_edition(file: TournamentFile, folder: Path) -> str | Path | None:
    """What a file's `edition` stands for, as `hustings.load` takes it."""
    if not file.edition:
        return None
    return file.edition if is_edition_name(file.game, file.edition) else locate(folder, file.edition)


def existing_folder(key: str, folder: Path, written: str) -> Path:
    """The folder that a key names, which must be there."""
    path = locate(folder, written)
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

"""A file of connection settings: a line of `HUSTINGS_NAME=VALUE` for each, which a shell or an editor can load too."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TextIO

from hustings.textfile import read_text

PREFIX = "HUSTINGS_"
BOT_FILE = Path(".hustings", "bot.env")
"""Where `hustings join` leaves a bot's, within its folder."""


def read_settings(path: Path) -> dict[str, str]:
    """Return them by name, less the prefix. Raises `FileError` if the file cannot be read."""
    pairs = (line.strip().partition("=") for line in read_text(path).splitlines())
    return {name.strip().removeprefix(PREFIX): value.strip() for name, _, value in pairs if name.startswith(PREFIX)}


def write_settings(path: Path, settings: Mapping[str, str]) -> None:
    """Replace the file with one that only its owner can read. Raises `OSError`."""
    write_privately(path, "".join(f"{PREFIX}{name}={value}\n" for name, value in settings.items()))


def write_privately(path: Path, text: str) -> None:
    """Replace a file with one that only its owner can read, and has never been open to anyone else."""
    path.unlink(missing_ok=True)
    with open_privately(path) as file:
        file.write(text)


def open_privately(path: Path, encoding: str = "utf-8") -> TextIO:
    """Make a new file that only its owner can read."""
    return open(path, "x", encoding=encoding, newline="", opener=lambda name, flags: os.open(name, flags, 0o600))

"""What lies in a folder that someone has handed in: a bot, archives of one, and litter. No link is followed."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from hustings_tournament.spec.disk import BOT_FILE

DEEPEST_BOT = 8
"""How many folders down a `bot.toml` is looked for."""
_MOST_ENTRIES = 100_000

# Canvas hands over a second `bot.tar.gz` as `bot.tar-1.gz`.
_ARCHIVE = re.compile(r"(\.(zip|tar(-\d{1,4})?|t[gx]z|tbz2?|gz|bz2|xz|zst|rar|7z)){1,3}\Z", re.IGNORECASE)
_CODE = re.compile(r"\.(py|ipynb|[cm]?js|ts|go|rs|java|jar|kt|scala|c|cc|cpp|cs|hs|ml|jl|rb|swift|sh|toml)\Z", re.I)
_LITTER = frozenset(
    {"__macosx", ".ds_store", "icon\r", "thumbs.db", "desktop.ini", ".git", ".hg", ".svn", "__pycache__"}
    | {"hustings-data", "hustings-tokens"}
)


@dataclass(frozen=True, slots=True)
class Contents:
    """What a submission holds: of each kind, the files that lie nearest the top."""

    bot_files: tuple[Path, ...] = ()
    """One for each folder that has any."""
    archives: tuple[Path, ...] = ()
    has_code: bool = False


def is_litter(name: str) -> bool:
    """Whether a file or folder of this name is left by a system or a tool, and is no part of any bot."""
    return name.lower() in _LITTER or name.startswith("._")


def archive_stem(name: str) -> str | None:
    """A file's name without its endings, if they are an archive's."""
    found = _ARCHIVE.search(name)
    return found and name[: found.start()]


def survey(folder: Path) -> Contents:
    """Looks through a folder, a level at a time, until it finds a `bot.toml`. Raises `OSError` if it cannot."""
    level, left, has_code = [folder], _MOST_ENTRIES, False
    archives: tuple[Path, ...] = ()
    for _ in range(DEEPEST_BOT + 1):
        entries = list(islice(_entries(level), left))
        files = sorted(Path(entry) for entry in entries if entry.is_file(follow_symlinks=False))
        # Windows hides the `.txt` that Notepad adds. In this order the best spelling in each folder comes last.
        spellings = [file for file in files if file.name.lower().removesuffix(".txt") == BOT_FILE]
        spellings.sort(key=lambda file: (-len(file.name), file.name))
        if spellings:
            return Contents(tuple(sorted({file.parent: file for file in spellings}.values())), archives, True)
        archives = archives or tuple(file for file in files if archive_stem(file.name) is not None)
        has_code = has_code or any(_CODE.search(file.name) for file in files)
        level, left = [Path(entry) for entry in entries if entry.is_dir(follow_symlinks=False)], left - len(entries)
    return Contents((), archives, has_code)


def _entries(folders: list[Path]) -> Iterator[os.DirEntry[str]]:
    for folder in folders:
        with os.scandir(folder) as entries:
            yield from (entry for entry in entries if not is_litter(entry.name))

"""Who `folders` enters, under which names, and what it passes over. Nothing here opens an archive or a `bot.toml`."""

import glob
import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from hustings.errors import listing, quote
from hustings_tournament.names import free_name, name_key, shown, tidy_name
from hustings_tournament.spec.disk import BOT_FILE, existing_folder, locate
from hustings_tournament.spec.handed_in import archive_stem, is_litter, survey
from hustings_tournament.tournament import PassedOver, TournamentFileError

_WILDCARD = re.compile(r"[*?[]")


@dataclass(frozen=True, slots=True)
class Submission:
    """A folder or an archive that a pattern has matched."""

    name: str
    written: str
    """Its path as the pattern spells it."""
    path: Path


@dataclass(frozen=True, slots=True)
class Found:
    """All that the patterns match, but litter."""

    entered: tuple[Submission, ...] = ()
    passed_over: tuple[PassedOver, ...] = ()
    folders: tuple[Path, ...] = ()
    """Where the patterns begin."""


def find_submissions(patterns: Sequence[str], folder: Path, names: Sequence[str], own: Collection[Path]) -> Found:
    """`names` and `own` are the names and the folders of the bots that have tables of their own."""
    for pattern in patterns:
        _check(pattern, folder)
    tops = [existing_folder("folders", folder, _top(pattern)) for pattern in patterns]
    matches = {it.path: it for pattern, top in zip(patterns, tops, strict=True) for it in _matches(pattern, top)}
    objections = {path: _objection(path, own) for path in matches}
    for archive in (it for it in matches.values() if not objections[it.path] and os.path.isfile(it.path)):  # noqa: PTH113
        unpacked = archive.path.with_name(archive_stem(archive.path.name) or archive.path.name)
        if unpacked in own or (unpacked in matches and _has_bot_file(unpacked)):
            objections[archive.path] = "the folder of the same name is entered in its place"
        elif unpacked in matches and os.path.isdir(unpacked):  # noqa: PTH112
            objections[unpacked] = "it has no bot.toml, so the archive of the same name is entered in its place"

    entered, taken = [], set(map(name_key, names))
    for match in (it for it in matches.values() if not objections[it.path]):
        entered.append(Submission(free_name(match.name, taken), match.written, match.path))
        taken.add(name_key(entered[-1].name))
    passed = tuple(PassedOver(it.written, it.path, why) for it in matches.values() if (why := objections[it.path]))
    if patterns and not entered:
        seen = f"passed over: {listing(it.submission for it in passed)}" if passed else "nothing matches"
        raise TournamentFileError(
            f"folders finds no folder with a bot.toml, and no archive, at {listing(map(quote, patterns))}; {seen}"
        )
    return Found(tuple(entered), passed, tuple(dict.fromkeys(tops)))


def _check(pattern: str, folder: Path) -> None:
    if "\\" in pattern and os.sep != "\\":
        raise TournamentFileError(f"folders is {quote(pattern)}; write it with forward slashes, which work everywhere")
    place = locate(folder, pattern)
    # Or else the whole class would be entered as one bot.
    if not _WILDCARD.search(pattern) and os.path.isdir(place) and not os.path.lexists(place / BOT_FILE):  # noqa: PTH112
        fix = quote(f"{pattern.rstrip('/')}/*")
        raise TournamentFileError(f"folders is {quote(pattern)}, which has no wildcard; write {fix}")


def _top(pattern: str) -> str:
    """The folders before the first wildcard, or else all but the last part."""
    return str(Path(*takewhile(lambda part: not _WILDCARD.search(part), Path(pattern).parts[:-1])))


def _matches(pattern: str, top: Path) -> Iterator[Submission]:
    written = Path(_top(pattern))
    rest = Path(pattern).relative_to(written)
    # In `repositories/*/bot` it is the wildcard that tells one from another.
    naming = max((place for place, part in enumerate(rest.parts) if _WILDCARD.search(part)), default=0)
    # Unlike `Path.glob`, this leaves out hidden files, as a shell does.
    for match in sorted(map(Path, glob.glob(str(rest), root_dir=top))):  # noqa: PTH207
        if match.parts and not any(map(is_litter, match.parts)):
            # The organiser may link to a submission, but what lies within it is the entrant's, and is not trusted.
            named = locate(top, os.path.join(os.curdir, *match.parts[: naming + 1]))  # noqa: PTH118
            name = match.parts[naming]
            name = name if os.path.isdir(named) else archive_stem(name) or name  # noqa: PTH112
            path = named.joinpath(*match.parts[naming + 1 :])
            yield Submission(tidy_name(name), shown((written / match).as_posix()), path)


def _objection(path: Path, own: Collection[Path]) -> str | None:
    if path in own:
        return "it has a [[bots]] table of its own"
    if os.path.realpath(path) != str(path):
        return "it is reached through a link within a submission"
    if not os.path.isdir(path):  # noqa: PTH112
        return "it is no folder or archive" if archive_stem(path.name) is None else None
    try:
        contents = survey(path)
    except OSError:
        return None  # Its row will say so.
    return None if contents.has_code or contents.archives else "it has no bot.toml, archive or source code"


def _has_bot_file(folder: Path) -> bool:
    try:
        return bool(survey(folder).bot_files)
    except OSError:
        return False

"""From whatever was handed in to a tidy copy of the bot's own folder, and its hash. These calls block."""

import contextlib
import errno
import os
import stat
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import IO, Any

from hustings.errors import listing, quote
from hustings_service.errors import SetupError
from hustings_service.launch.archives import FolderWriter, SubmissionError, chunks, unpack
from hustings_service.launch.python_packages import read_requirements
from hustings_tournament.names import shown
from hustings_tournament.spec import BotFile, TournamentFileError, read_bot_file
from hustings_tournament.spec.disk import BOT_FILE
from hustings_tournament.spec.handed_in import is_litter, survey
from hustings_tournament.tournament import Builds, PassedOver, Tournament

MOST_WRAPPINGS = 3
"""How many archives may lie one within another."""
_LONGEST_SCRIPT = 1 << 20
_LONGEST_REASON = 400
_THE_MACHINES = {errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EIO, errno.EMFILE, errno.ENFILE, errno.ENOMEM}


@dataclass(frozen=True, slots=True)
class Copy:
    """A bot's own folder."""

    folder: Path
    content_hash: str
    notes: tuple[str, ...]
    """What was done to it that its owner should know."""


def take_copy(
    original: Path, scratch: Path, limits: Builds, is_left_out: Callable[[Path], bool] = lambda path: False
) -> Copy:
    """Copy a folder or an archive to somewhere in an empty folder. An `OSError` is the machine's fault."""
    with _blaming(original):
        return _take(original, scratch, limits, is_left_out)


def copy_whole(
    original: Path, scratch: Path, limits: Builds, is_left_out: Callable[[Path], bool] = lambda path: False
) -> Copy:
    """Like `take_copy`, for a folder or an archive that is known to be the bot's own. It needs no `bot.toml`."""
    with _blaming(original):
        tree = FolderWriter(scratch / "bot", limits)
        if original.is_dir():
            _copy_folder(original, "", tree, None, lambda path: path in scratch.parents or is_left_out(path))
        else:
            with _opened(original) as file:
                unpack(original, file, tree, limits)
        return Copy(tree.root, tree.finish(), tuple(tree.left_out))


def bot_file_of(folder: Path) -> BotFile:
    """Read a copy's `bot.toml`, or raise `SubmissionError`."""
    try:
        return read_bot_file(folder)
    except TournamentFileError as error:
        raise SubmissionError(as_reason(str(error).replace(f"{folder}{os.sep}", ""))) from None


def check_copy(copy: Copy) -> None:
    """Raise `SubmissionError` if it is certain not to build."""
    bot_file_of(copy.folder)
    read_requirements(copy.folder)


def as_reason(text: str) -> str:
    """Return words that may quote an entrant's as one short line, fit for a terminal, the store and a spreadsheet."""
    return shown(" ".join(map(str.strip, text.splitlines())))[:_LONGEST_REASON]


@contextlib.contextmanager
def _blaming(original: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in _THE_MACHINES:
            raise
        name = quote(Path(os.fsdecode(error.filename or original)).name)
        raise SubmissionError(f"{name} cannot be copied: {error.strerror}") from None


def _take(original: Path, scratch: Path, limits: Builds, is_left_out: Callable[[Path], bool]) -> Copy:
    place, notes = original, list[str]()
    for wrappings in range(MOST_WRAPPINGS + 1):
        if not place.is_dir():
            if wrappings == MOST_WRAPPINGS:
                break
            tree = FolderWriter(scratch / f"unpacked-{wrappings}", limits)
            with _opened(place) as file:
                unpack(place, file, tree, limits)
            tree.finish()
            place, notes = tree.root, notes + tree.left_out
        contents = survey(place)
        found = contents.bot_files or contents.archives
        if not found:
            raise SubmissionError(f'it has no {BOT_FILE}; add one with a line such as command = "python bot.py"')
        if len(found) > 1:
            names = listing(quote(each.relative_to(place).as_posix()) for each in found)
            raise SubmissionError(f"it holds several {'bots' if contents.bot_files else 'archives'}: {names}")
        if contents.bot_files:
            tree = FolderWriter(scratch / "bot", limits)
            # A bot's folder may hold the data folder, and so this very copy.
            _copy_folder(found[0].parent, "", tree, found[0], lambda path: path in scratch.parents or is_left_out(path))
            content_hash = tree.finish()
            return Copy(tree.root, content_hash, (*notes, *tree.left_out))
        place = found[0]
    raise SubmissionError(f"it holds archives more than {MOST_WRAPPINGS} deep")


def _copy_folder(
    folder: Path, prefix: str, tree: FolderWriter, bot_file: Path | None, is_left_out: Callable[[Path], bool]
) -> None:
    paths = []
    with os.scandir(folder) as entries:
        for entry in entries:
            if not is_litter(entry.name) and not is_left_out(Path(entry)):
                paths.append(Path(entry))
                tree.expect(size=0, entries=len(paths))
    for path in sorted(paths):
        name, facts = BOT_FILE if path == bot_file else prefix + path.name, path.lstat()
        if bot_file and name == BOT_FILE and path != bot_file:
            tree.leave_out(name, "no ordinary file")
        elif stat.S_ISLNK(facts.st_mode):
            tree.add_link(name, path.readlink().as_posix())
        elif stat.S_ISDIR(facts.st_mode):
            tree.add_folder(name)
            _copy_folder(path, f"{name}/", tree, bot_file, is_left_out)
        elif stat.S_ISREG(facts.st_mode):
            tree.expect(size=facts.st_size, entries=0)
            with _opened(path) as file:
                tree.add_file(name, _runnable(name, file))
        else:
            tree.leave_out(name, "no ordinary file")


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    """It may have become a link or a pipe since it was looked at."""
    careful = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
    with open(path, "rb", opener=lambda name, flags: os.open(name, flags | careful)) as file:
        if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            raise SubmissionError(f"{quote(path.name)} is no ordinary file")
        yield file


def _runnable(name: str, file: IO[bytes]) -> Iterator[bytes]:
    """Yield a file's content. A script with the line ends of Windows could not run, so it gets plain ones."""
    start = file.read(_LONGEST_SCRIPT)
    is_script = (start.startswith(b"#!") or name.endswith(".sh")) and len(start) < _LONGEST_SCRIPT
    if is_script and start.partition(b"\n")[0].endswith(b"\r"):
        start = b"\n".join(line.rstrip(b"\r") for line in start.split(b"\n"))
    yield start
    yield from chunks(file)


@dataclass(frozen=True, slots=True)
class Entry:
    """One submission."""

    bot: str
    submission: str
    content_hash: str | None
    failure: str | None
    """Why it is certain not to build."""


@dataclass(frozen=True, slots=True)
class Preview:
    """All that `folders` matches."""

    entered: tuple[Entry, ...]
    passed_over: tuple[PassedOver, ...]

    def to_dict(self) -> dict[str, Any]:
        """Return what `--json` adds."""
        passed = [passed.to_dict() for passed in self.passed_over]
        return {"entered": [asdict(entry) for entry in self.entered], "passed_over": passed}

    def __str__(self) -> str:
        parts = {
            "Entered": [f"{it.bot}, from {it.submission}" for it in self.entered if it.failure is None],
            "Entered, but will not build": [
                f"{it.bot}, from {it.submission}: {it.failure}" for it in self.entered if it.failure is not None
            ],
            "Passed over": [f"{it.submission}: {it.reason}" for it in self.passed_over],
        }
        return "".join(
            f"{title} ({len(lines):,})\n" + "".join(f"  {line}\n" for line in lines) + "\n"
            for title, lines in parts.items()
            if lines
        )


def preview_submissions(tournament: Tournament) -> Preview:
    """Return the preview, or raise `SetupError` if the machine has no room to unpack."""
    try:
        entered = tuple(
            _entry(bot.name, bot.submission, bot.original, tournament.builds)
            for bot in tournament.bots
            if bot.submission and bot.original
        )
    except OSError as error:
        raise SetupError(f"cannot unpack in {tempfile.gettempdir()}: {error.strerror}") from None
    return Preview(entered, tournament.passed_over)


def _entry(name: str, submission: str, original: Path, limits: Builds) -> Entry:
    content_hash = None
    with tempfile.TemporaryDirectory(prefix="hustings-") as scratch:
        try:
            copy = take_copy(original, Path(scratch), limits)
            content_hash = copy.content_hash
            check_copy(copy)
        except SubmissionError as error:
            return Entry(name, submission, content_hash, str(error))
    return Entry(name, submission, content_hash, None)

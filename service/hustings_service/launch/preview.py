"""Who `folders` would enter, for `--dry-run`. Each is unpacked and read in a temporary folder, and nothing is run."""

import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from hustings_service.errors import SetupError
from hustings_service.launch.copies import bot_file_of, take_copy
from hustings_service.launch.python_packages import read_requirements
from hustings_service.launch.tree import SubmissionError
from hustings_tournament.tournament import Builds, PassedOver, Tournament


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
            bot_file_of(copy.folder)
            read_requirements(copy.folder)
        except SubmissionError as error:
            return Entry(name, submission, content_hash, str(error))
    return Entry(name, submission, content_hash, None)

"""Writing someone's files into one folder: never outside it, and never past a size or a number."""

import hashlib
import os
import posixpath
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from hustings.errors import quote
from hustings_service.launch.quota import format_size
from hustings_tournament.spec.handed_in import is_litter
from hustings_tournament.tournament import Builds

CHUNK = 1 << 16
DEEPEST = 64
_LONGEST_PATH = 1000
"""Bytes. With the folders above it, that is still a path that Linux takes, wherever the copy is moved."""
_ROOTED = re.compile(r"/|[A-Za-z]:")


class SubmissionError(Exception):
    """What was handed in cannot be made into a bot. The message is for its owner, and names no path of this machine."""


class Tree:
    """Links are made last, so nothing is ever written through one. Litter is left out, but counts against the limits.

    Every file is made executable, since an archive may or may not have kept that.
    """

    def __init__(self, root: Path, limits: Builds) -> None:
        self.root, self._limits = root, limits
        self.left_out: list[str] = []
        """What was dropped that its owner may miss, and why."""
        self._bytes = self._entries = 0
        self._listing: dict[str, str] = {}
        self._links: dict[PurePosixPath, str] = {}
        root.mkdir()

    def spend(self, *, size: int = 0, entries: int = 0) -> None:
        """Count these against the limits."""
        self._bytes, self._entries = self._bytes + size, self._entries + entries
        self.expect(size=0, entries=0)

    def expect(self, *, size: int, entries: int) -> None:
        """Refuse now what would pass a limit later."""
        limits = self._limits
        if self._bytes + size > limits.unpacked:
            raise SubmissionError(f"it holds more than {format_size(limits.unpacked)} (builds.unpacked)")
        if self._entries + entries > limits.files:
            raise SubmissionError(f"it holds more than {limits.files:,} files and folders (builds.files)")

    def add_folder(self, name: str) -> None:
        """Make a folder. Like every name here, this one has forward slashes."""
        place = self._place(name)
        if place is None or not self._make_folders(place):
            self.spend(entries=1)

    def add_file(self, name: str, chunks: Iterable[bytes]) -> None:
        """Write a file, in place of any earlier one of that name."""
        self.spend(entries=1)
        if (place := self._place(name)) is None:
            return
        self._make_folders(place.parent)
        digest = hashlib.sha256()
        with (self.root / place).open("wb") as file:
            for chunk in chunks:
                self.spend(size=len(chunk))
                digest.update(chunk)
                file.write(chunk)
        (self.root / place).chmod(0o755)
        self._listing[str(place)] = digest.hexdigest()

    def written(self, name: str) -> Path | None:
        """Return where a file is, if it has been added."""
        place = self._place(name)
        return self.root / place if place is not None and str(place) in self._listing else None

    def add_link(self, name: str, target: str) -> None:
        """Keep a link that stays within the tree, and leave out any other."""
        place = self._place(name)
        # Once it is normal, `..` comes only at its start, where it climbs real folders and not other links.
        target = posixpath.normpath(_composed(target))
        is_odd = _ROOTED.match(target) or "\\" in target or not target.isprintable() or len(target) > _LONGEST_PATH
        if place is None or is_odd or target.split("/").count("..") >= len(place.parts):
            self.leave_out(name, "a link to somewhere outside")
        else:
            self.spend(entries=1)
            self._make_folders(place.parent)
            self._links[place] = target

    def leave_out(self, name: str, kind: str) -> None:
        """Drop what is no file, folder or harmless link."""
        self.spend(entries=1)
        if self._place(name) is not None:
            self.left_out.append(f"{quote(name)} was left out, since it is {kind}")

    def finish(self) -> str:
        """Make the links, and return the hash of all the content, as `docs/launching.md` defines it."""
        for place, target in self._links.items():
            try:
                (self.root / place).symlink_to(target)
            except OSError:
                self.left_out.append(f"{quote(str(place))} was left out, since it is a link that cannot be made")
            else:
                self._listing[str(place)] = f"link {hashlib.sha256(target.encode()).hexdigest()}"
        lines = sorted(os.fsencode(f"{name}\t{content}\n") for name, content in self._listing.items())
        return hashlib.sha256(b"".join(lines)).hexdigest()

    def _place(self, name: str) -> PurePosixPath | None:
        """Return `None` for litter, and for the top itself."""
        place = PurePosixPath(_composed(name))
        is_strange = os.name == "nt" and (":" in name or "\\" in name)
        if _ROOTED.match(name) or ".." in place.parts or is_strange:
            raise SubmissionError(f"it holds {quote(name)}, which would lie outside its folder")
        if len(place.parts) > DEEPEST:
            raise SubmissionError(f"it holds folders more than {DEEPEST} deep")
        if len(os.fsencode(place)) > _LONGEST_PATH:
            raise SubmissionError(f"it holds {quote(name)}, whose path is longer than {_LONGEST_PATH:,} bytes")
        if not place.parts or any(map(is_litter, place.parts)):
            return None
        if any(character < " " for character in name):
            raise SubmissionError(f"it holds {quote(name)}, which has a control character in its name")
        return place

    def _make_folders(self, place: PurePosixPath) -> bool:
        """Return whether it is new."""
        if not place.parts or self._listing.get(str(place)) == "folder":
            return False
        self._make_folders(place.parent)
        self.spend(entries=1)
        (self.root / place).mkdir(exist_ok=True)
        self._listing[str(place)] = "folder"
        return True


def _composed(path: str) -> str:
    """Return it in the form NFC, unless it is far too long anyway. That takes the square of the number of accents."""
    return unicodedata.normalize("NFC", path) if len(path) <= 2 * _LONGEST_PATH else path

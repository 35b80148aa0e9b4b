"""Reading an export, of which nothing is trusted."""

import csv
import hashlib
import json
import os
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from hustings import Game
from hustings.errors import quote
from hustings.textfile import FileError, read_text
from hustings_tournament.audit.findings import Check
from hustings_tournament.export import layout, sheets
from hustings_tournament.export.layout import Manifest
from hustings_tournament.json_values import from_json

_T = TypeVar("_T")
_LARGEST_DOCUMENT = 64 << 20
_LONGEST_LINE = 32 << 20


class NoExportError(Exception):
    """The folder is no export, or one that this installation cannot audit."""


class Folder:
    """An export's files. Raises `NoExportError` unless the manifest can be read, and its game played here."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if not os.path.isfile(path / layout.MANIFEST):  # noqa: PTH113 - `Path`'s own raises for a name too long
            raise NoExportError(f"{path} is not an export: it has no {layout.MANIFEST}; hustings export writes one")
        try:
            text = self.text(layout.MANIFEST)
            _check_format(json.loads(text))
            self.manifest = from_json(Manifest, text)
        except (ValueError, RecursionError) as error:
            raise NoExportError(f"{path / layout.MANIFEST} cannot be read as an export's: {error}") from None
        self.game = self._load_game()

    def text(self, name: str) -> str:
        """A whole file. Raises `ValueError`, whose message does not name it."""
        path = self._file(name)
        try:
            return read_text(path, _LARGEST_DOCUMENT)
        except FileError as error:
            raise ValueError(str(error).removeprefix(f"{path}: ")) from None

    def digest(self, name: str) -> str | None:
        """A file's SHA-256, if it can be read."""
        try:
            with self._file(name).open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        except (OSError, ValueError):
            return None

    def values(self, name: str, kind: type[_T], check: Check) -> Iterator[_T]:
        """The value on each line of a file. What cannot be read fails the check."""
        for number, line in enumerate(self.lines(name, check), start=1):
            try:
                yield from_json(kind, line)
            except ValueError as error:
                check.fail(f"{name}, line {number}: {error}")

    def lines(self, name: str, check: Check) -> Generator[str, None, None]:
        """A file's lines, as many as can be read."""
        try:
            with self._file(name).open(encoding=sheets.ENCODING, newline="") as file:
                yield from iter(lambda: file.readline(_LONGEST_LINE), "")
        except UnicodeDecodeError:
            check.fail(f"{name}: is not UTF-8")
        except (OSError, ValueError) as error:
            check.fail(f"{name}: {getattr(error, 'strerror', error)}")

    def replay_files(self) -> Iterator[str]:
        """Whatever could pass for a replay."""
        return (path.relative_to(self.path).as_posix() for path in (self.path / layout.REPLAYS).rglob("*.json"))

    def _file(self, name: str) -> Path:
        # To open a pipe or a device would never end.
        if not os.path.isfile(path := self.path / name):  # noqa: PTH113
            raise ValueError("is missing")
        return path

    def _load_game(self) -> Game[Any]:
        manifest = self.manifest
        advice = f"audit it with the releases that {layout.MANIFEST} lists under exporter"
        try:
            game = manifest.tournament.load_game()
        except ValueError as error:
            raise NoExportError(f"{self.path}: its game cannot be loaded: {error}; {advice}") from None
        if (game.rules_version, game.edition.hash) != (manifest.rules_version, manifest.edition_hash):
            raise NoExportError(f"{self.path}: it names other rules or cards than {game.name} has here; {advice}")
        return game


class Sheet:
    """A CSV file, which must have just the rows that it is told to expect. Only its first difference is counted."""

    def __init__(self, folder: Folder, name: str, check: Check, header: sheets.Cells | None = None) -> None:
        self._name, self._check = name, check
        self._lines = folder.lines(name, check)
        self._reader = csv.reader(self._lines)
        self._agrees = True
        self.expect([header or sheets.HEADERS[name]])

    def expect(self, rows: Iterable[sheets.Cells | None], match: int | None = None) -> None:
        """Reads as many rows. `None` stands for the end."""
        for wanted in rows if self._agrees else ():
            before = self._check.failures
            try:
                found = next(self._reader, None)
            except csv.Error:
                found = ["something that is not CSV"]
            if found != wanted:
                if self._check.failures == before:
                    difference = f"has {_show(found)}, where the JSON gives {_show(wanted)}"
                    self._check.fail(f"{self._name}, line {self._reader.line_num}, {difference}", match)
                self.abandon()
                return

    def abandon(self) -> None:
        """Compares no more."""
        self._agrees = False
        self._lines.close()

    def expect_end(self) -> None:
        """There must be no more rows."""
        self.expect([None])
        self.abandon()


def _show(row: sheets.Cells | None) -> str:
    return "no more rows" if row is None else quote(",".join(row))


def _check_format(content: object) -> None:
    if not isinstance(content, dict) or content.get("format") != layout.FORMAT:
        raise ValueError(f'it has no "format": "{layout.FORMAT}"')
    if (version := content.get("version")) not in range(1, layout.VERSION + 1):
        raise ValueError(f"it is of format version {quote(version)}, not 1 to {layout.VERSION}; upgrade Hustings")

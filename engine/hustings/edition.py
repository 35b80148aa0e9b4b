"""An edition as a document, whatever its game, and the checked reading of its tables."""

import functools
import hashlib
import json
import os
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn, Self, TypeAlias

from hustings.errors import EditionError, hint, quote
from hustings.textfile import MAX_BYTES, FileError, read_toml, to_toml

MAX_KEY = 48
MAX_TEXT = 80
_KEY = re.compile(r"\w[\w-]*")
_MOST_MARKS = 255
_TOO_MANY_MARKS = re.compile(rf"[^\w\x00-\x7f]{{{_MOST_MARKS + 1}}}")
"""The time to put a letter's accents in order grows with the square of their number."""
_JOINERS = dict.fromkeys(map(ord, "\u00a0\u202f\u200c\u200d"))
"""No-break spaces, and the joiners of emoji and some scripts: a name may hold them, though Python cannot print them."""


@dataclass(frozen=True, slots=True)
class Edition:
    """A game's cards and figures, as parsed but not yet checked. Two are equal if their content is."""

    json: str = field(repr=False)
    """The content in one fixed spelling: sorted keys, no spaces, ASCII."""
    hash: str = field(compare=False)
    """SHA-256 of `json`, in hex. Comments, layout and the order of keys make no difference to it."""
    custom: bool = field(compare=False)
    """False for an edition that comes with the game."""
    source: str = field(compare=False, repr=False)
    """Where it came from, for messages."""

    @classmethod
    def read(cls, origin: "EditionSource", custom: bool = True) -> Self:
        """Return the edition in a TOML file, or in a mapping of the same shape."""
        if isinstance(origin, Edition):
            return cls(origin.json, origin.hash, custom, origin.source)
        if isinstance(origin, Mapping):
            content, source = dict(origin), "edition"
        elif isinstance(origin, str | os.PathLike):
            try:
                content, source = read_toml(origin), os.fspath(origin)
            except FileError as error:
                raise EditionError(str(error)) from None
        else:
            raise EditionError(f"an edition is a path or a mapping, not {quote(origin)}")
        try:
            text = json.dumps(content, ensure_ascii=False, default=_as_json)
            if len(text) <= 2 * MAX_BYTES:  # Anything longer is refused below, however it is spelt.
                text = _canonical(text, source)
        except EditionError:
            raise
        except (TypeError, ValueError, RecursionError) as error:
            raise EditionError(f"{source}: holds something that TOML could not: {error}") from None
        if len(text) > MAX_BYTES:
            raise EditionError(f"{source}: is larger than the limit of {MAX_BYTES:,} bytes")
        return cls(text, hashlib.sha256(text.encode()).hexdigest(), custom, source)

    @property
    def content(self) -> dict[str, Any]:
        """A fresh copy of the parsed file. Change it and hand it to `hustings.load` to try other cards."""
        content: dict[str, Any] = json.loads(self.json)
        return content

    @property
    def name(self) -> str:
        """What the edition calls itself."""
        return _name_in(self.json)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it as a TOML file, for a tournament or to change by hand. Loading that gives this very edition."""
        Path(path).write_text(to_toml(self.content), encoding="utf-8")

    def open(self, game: str, *keys: str) -> "Section":
        """Return the top of the document, which must be for that game, and have only those keys besides."""
        content = self.content
        if content.get("game") != game:
            whole = "" if "game" in content else "; an edition is whole, so change a copy of the house edition"
            Section(content, self.source, "", content).fail("game", f'must be "{game}"{whole}', content.get("game"))
        top = Section(content, self.source, "", ("game", "edition", *keys))
        top.text("edition")
        return top


EditionSource: TypeAlias = str | os.PathLike[str] | Mapping[str, Any] | Edition


@functools.lru_cache(maxsize=16)
def _name_in(text: str) -> str:
    return str(json.loads(text).get("edition", ""))


def _canonical(text: str, source: str) -> str:
    """Some editors save é as e and an accent. Both spellings are one edition."""
    if not text.isascii() and _TOO_MANY_MARKS.search(text):
        raise EditionError(f"{source}: has more than the limit of {_MOST_MARKS} accents or symbols in a row")
    return json.dumps(json.loads(unicodedata.normalize("NFC", text)), sort_keys=True, separators=(",", ":"))


def _as_json(value: object) -> object:
    """Return numpy's numbers and arrays as Python's, and any other mapping as a dict.

    All else, such as TOML's dates, goes on as text to the game's own check, which can name its key.
    """
    if isinstance(value, Mapping):
        return dict(value)
    return value.tolist() if hasattr(value, "tolist") else str(value)


class Section:
    """One table of an edition. Each read checks its value, and a mistake is an `EditionError` that names the key."""

    def __init__(self, data: object, source: str, path: str, keys: Collection[str] | None) -> None:
        """`keys` are the ones that the table may have; `None` lets the edition's author choose them."""
        self._source, self._path = source, path
        if not isinstance(data, dict):
            self.fail("", f"must be a table, as in {{ {next(iter(keys or ['key']))} = ... }}", data)
        self._data: dict[str, Any] = data
        for key in data:
            if keys is not None:
                if key not in keys:
                    self.fail("", f"has the unknown key {quote(key)}; {hint(key, keys)}")
            elif len(key) > MAX_KEY or not _KEY.fullmatch(key):
                self.fail("", f"has the key {quote(key)}; use up to {MAX_KEY} letters, digits and hyphens")

    def __contains__(self, key: str) -> bool:
        return key in self._data

    def __iter__(self) -> Iterator[str]:
        return iter(self._data)

    def __len__(self) -> int:
        return len(self._data)

    def fail(self, key: str, problem: str, found: object = None) -> NoReturn:
        """Refuse the edition because of that key, or of the whole table if the key is empty."""
        instead = "" if found is None else f", not {quote(found)}"
        raise EditionError(f"{self._source}: {self._name(key) or 'the edition'} {problem}{instead}")

    def number(self, key: str, low: int, high: int, default: int | None = 0) -> int:
        """Return a whole number. With no default the key is required."""
        return self._whole(key, self._data.get(key, default), low, high)

    def numbers(self, key: str, low: int, high: int, most: int) -> tuple[int, ...]:
        """Return a list of whole numbers."""
        return tuple(self._whole(f"{key}[{at}]", item, low, high) for at, item in enumerate(self._list(key, most)))

    def flag(self, key: str) -> bool:
        """Return true or false; false if the key is missing."""
        value = self._data.get(key, False)
        if not isinstance(value, bool):
            self.fail(key, "must be true or false", value)
        return value

    def text(self, key: str, default: str = "") -> str:
        """Return one short line of text."""
        value = self._data.get(key, default)
        if not isinstance(value, str) or len(value) > MAX_TEXT or not value.translate(_JOINERS).isprintable():
            self.fail(key, f"must be one line of text in quotes, of up to {MAX_TEXT} characters", value)
        return value

    def word(self, key: str, choices: Collection[str], default: str | None = None) -> str:
        """Return one of the choices. With no default the key is required."""
        if key not in self._data:
            if default is None:
                self.fail(key, f"is missing; {hint(None, choices)}")
            return default
        return self._chosen(key, self._data[key], choices)

    def words(self, key: str, choices: Collection[str]) -> tuple[str, ...]:
        """Return a list of choices, none of them twice."""
        words: list[str] = []
        for at, item in enumerate(self._list(key, None)):
            if self._chosen(f"{key}[{at}]", item, choices) in words:
                self.fail(key, f"has {quote(item)} twice")
            words.append(item)
        return tuple(words)

    def table(self, key: str, keys: Collection[str] | None) -> "Section":
        """Return a table within this one; an empty one if the key is missing."""
        return Section(self._data.get(key, {}), self._source, self._name(key), keys)

    def tables(self, key: str, keys: Collection[str], most: int) -> list["Section"]:
        """Return a list of tables."""
        items = enumerate(self._list(key, most))
        return [Section(item, self._source, f"{self._name(key)}[{at}]", keys) for at, item in items]

    def _name(self, key: str) -> str:
        return f"{self._path}.{key}" if self._path and key else self._path or key

    def _list(self, key: str, most: int | None) -> list[Any]:
        value = self._data.get(key, [])
        if not isinstance(value, list):
            self.fail(key, "must be a list in square brackets", value)
        if most is not None and len(value) > most:
            self.fail(key, f"has {len(value)} entries; the limit is {most}")
        return value

    def _whole(self, key: str, value: object, low: int, high: int) -> int:
        if type(value) is not int or not low <= value <= high:
            missing = "is missing; it " if value is None else ""
            self.fail(key, f"{missing}must be a whole number from {low} to {high}", value)
        return value

    def _chosen(self, key: str, value: object, choices: Collection[str]) -> str:
        if not isinstance(value, str) or value not in choices:
            self.fail(key, f"cannot be {quote(value)}; {hint(value, choices)}")
        return value

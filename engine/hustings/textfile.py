"""Reading text files as people really save them, and reading and writing TOML."""

import json
import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hustings.errors import quote

MAX_BYTES = 1 << 20
DEEPEST_TOML = 32
"""How many tables and lists may lie one within another."""
MOST_TOML_PARTS = 100_000
"""Keys, lists and decimal numbers, which are counted by the `=`, `[`, `{` and `.` outside texts and comments."""

_CURLY_QUOTES = "\u201c\u201d\u2018\u2019\u201e\u00ab\u00bb"
# Each of these matches even if it is never closed, so that no part of a file is scanned twice.
_COMMENT_OR_TEXT = "|".join(
    (r"#[^\n]*", r'"""(?:[^\\]|\\.?)*?(?:"{3,5}|\Z)', r"'''.*?(?:'{3,5}|\Z)", r'"(?:[^"\\\n]+|\\.)*"?', r"'[^'\n]*'?")
)
_SAVE_AS_UTF_8 = "save the file with the encoding UTF-8"
_NOT_TEXT = "is not plain text, or is damaged; save a workbook as CSV or a document as text, and unpack an archive"
_TOO_DEEP = f"is nested too deep; the limit is {DEEPEST_TOML} levels of dotted keys, tables and lists"


class FileError(ValueError):
    """A file cannot be read. The message names it, and the cause."""


class EncodingError(FileError):
    """A file is text, but not in the encoding that it was read in."""


class TomlLimitError(FileError):
    """Some TOML is too large or too deep to read, whether or not it is valid."""


def read_text(path: str | os.PathLike[str], limit: int = MAX_BYTES, encoding: str | None = None) -> str:
    """Return a file's text with plain newlines. Unless an encoding is named, it must be UTF-8, UTF-16 or UTF-32."""
    name = os.fspath(path)
    try:
        with Path(name).open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise FileError(f"{name}: cannot be read: {error.strerror}") from None
    except ValueError:
        raise FileError(f"{name!r}: is not a path that a file can have") from None
    if len(data) > limit:
        raise FileError(f"{name}: is larger than the limit of {limit:,} bytes")
    try:
        # JSON allows just those three, with or without a byte-order mark. A code page cannot be told from a few names.
        text = data.decode(encoding or json.detect_encoding(data)).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        if b"\0" in data:
            raise FileError(f"{name}: {_NOT_TEXT}") from None
        line = len(error.object[: error.start + 1].splitlines())
        raise EncodingError(f"{name}: line {line} is not {encoding or 'UTF-8'}; {_SAVE_AS_UTF_8}") from None
    except (LookupError, ValueError):
        raise FileError(f"{name}: {quote(encoding)} is not an encoding; name one such as windows-1250") from None
    if "\0" in text:
        raise FileError(f"{name}: {_NOT_TEXT}")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_toml(path: str | os.PathLike[str], limit: int = MAX_BYTES) -> dict[str, Any]:
    """Return a TOML file's content. A syntax error is shown with its line."""
    return parse_toml(read_text(path, limit), os.fspath(path))


def parse_toml(text: str, source: str) -> dict[str, Any]:
    """Return the content of TOML text, or raise `FileError` with a message that begins with `source`."""
    _check_keys(text, source)
    try:
        content = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise FileError(f"{source}: is not valid TOML: {error}{_show_line(text, str(error))}") from None
    except ValueError:
        raise TomlLimitError(f"{source}: holds a number too long to read; put it in quotes") from None
    except RecursionError:
        raise TomlLimitError(f"{source}: {_TOO_DEEP}") from None
    level: list[Any] = [content]
    for _ in range(DEEPEST_TOML):
        items = (item for outer in level for item in (outer.values() if isinstance(outer, dict) else outer))
        level = [item for item in items if isinstance(item, dict | list)]
    if level:
        raise TomlLimitError(f"{source}: {_TOO_DEEP}")
    return content


def to_toml(content: Mapping[str, Any]) -> str:
    """Return TOML text for whatever JSON can hold, less its nulls, which TOML cannot."""
    import tomli_w  # All the rest of the engine needs only the standard library.

    return tomli_w.dumps(_without_nulls(content))


def _without_nulls(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value if item is not None] if isinstance(value, list | tuple) else value


def _check_keys(text: str, source: str) -> None:
    """`tomllib` takes a kilobyte for each part of a key, and time and memory that grow with the square of its depth."""
    bare = re.sub(_COMMENT_OR_TEXT, lambda found: "\n" * found[0].count("\n"), text, flags=re.DOTALL)
    if deep := re.search(rf"\.(?:[\w \t-]*\.){{{DEEPEST_TOML - 1}}}", bare):
        line = bare.count("\n", 0, deep.start()) + 1
        raise TomlLimitError(f"{source}: line {line} {_TOO_DEEP}")
    if sum(map(bare.count, "=[{.")) > MOST_TOML_PARTS:
        raise TomlLimitError(f"{source}: has more than the limit of {MOST_TOML_PARTS:,} keys, lists and decimals")


def _show_line(text: str, complaint: str) -> str:
    number = complaint.rpartition("(at line ")[2].partition(",")[0]
    if not number.isdigit():
        return ""
    line = text.split("\n")[int(number) - 1][:200]
    shown = "\n    " + "".join(char if char.isprintable() else repr(char)[1:-1] for char in line.strip(" \t"))
    if any(mark in line for mark in _CURLY_QUOTES):
        return shown + '\nUse straight quotes ("), not the curly ones of a word processor.'
    if "\u00a0" in line:
        return shown + "\nReplace the no-break space with an ordinary one."
    if "\\" in line:
        return shown + "\nText with backslashes, such as a Windows path, goes in single quotes."
    if complaint.startswith("Invalid value"):
        return shown + "\nText goes in quotes, and true and false in lower case."
    return shown

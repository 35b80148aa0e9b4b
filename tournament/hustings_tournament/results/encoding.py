"""Telling a file's encoding from its bytes."""

import codecs
import io
import re
import unicodedata
from itertools import islice

from hustings.errors import quote
from hustings_tournament.results.mistakes import ResultsFileError, on_line

# UTF-32's little-endian mark begins with UTF-16's, so it goes first.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_NOT_TEXT = {
    b"PK\x03\x04": "is a workbook or a zip archive; save the results as CSV",
    b"\xd0\xcf\x11\xe0": "is an Excel workbook; save the results as CSV",
    b"\x1f\x8b": "is compressed; unpack it first",
}
_WESTERN = "windows-1252"
# What Excel writes as plain CSV elsewhere, and on a Mac, with the scripts of the letters that each is for.
_OTHERS = {
    "windows-1250": ("LATIN",),
    "mac-roman": ("LATIN",),
    "cp850": ("LATIN",),
    "windows-1251": ("CYRILLIC",),
    "windows-1253": ("GREEK",),
    "windows-1255": ("HEBREW LETTER",),
    "windows-1256": ("ARABIC LETTER",),
    "cp874": ("THAI",),
    "shift-jis": ("CJK", "HIRAGANA", "KATAKANA", "FULLWIDTH"),
    "gb2312": ("CJK", "FULLWIDTH"),
    "big5": ("CJK", "FULLWIDTH"),
    "euc-kr": ("HANGUL", "FULLWIDTH"),
}
_SAMPLE_LINES = 500
_SAMPLE_LENGTH = 300
_BEYOND_ASCII = re.compile(rb"[\x80-\xff][^\r\n]*")
_ANYWHERE = "\u00a0\u3000\u2019–—…·×«»“”„®™°ºª²µ"
_APART_FROM_LETTERS = "€£¥§©±½•\u2018"
# What no word looks like: Latin with no plain letter, Greek with no accent, and letters that are out of use or place.
_MISREAD = {
    "LATIN": re.compile(r"[^\x00-\xbf\u2000-\u2fff]{4}|(?<![A-Za-z])[À-ž]{2,}(?![A-Za-zÀ-ž])"),
    "GREEK": re.compile(r"\b[\u0391-\u03a9]?[\u03b1-\u03c9]{4,}\b|\u03c2[^\W\d_]|[\u03b0\u0390]"),
    "THAI": re.compile(r"[\u0e03\u0e05\u0e3a\u0e3f\u0e4d-\u0e5b]|[\u0e40-\u0e44](?![\u0e01-\u0e2e])"),
}


def find_encoding(data: bytes) -> tuple[str, bool]:
    """The encoding, and whether it is certain. An old one is chosen only if it alone gives letters that make words."""
    for start, problem in _NOT_TEXT.items():
        if data.startswith(start):
            raise ResultsFileError(problem)
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding, True
    head = data[:200].rstrip(b"\0")
    even, odd = head[::2].count(0), head[1::2].count(0)
    if abs(even - odd) > len(head) / 8:
        return "utf-16-le" if odd > even else "utf-16-be", True
    if b"\0" in head:
        raise on_line(
            _lines(head.partition(b"\0")[0].decode("latin-1")),
            "holds a NUL byte, which no text does; save the results as CSV",
        )
    try:
        data.decode()
    except UnicodeDecodeError as error:
        return _old_encoding(data, error.start), False
    return "utf-8", True


def count_lines(data: bytes, encoding: str) -> int:
    """Raises `ResultsFileError` unless all of it is in this encoding."""
    try:
        return _lines(io.TextIOWrapper(io.BytesIO(data), encoding, newline="").read())
    except UnicodeDecodeError as error:
        line = _lines(data[: error.start].decode(encoding, errors="replace"))
        raise on_line(line, f"is not {encoding}; save the file as CSV UTF-8") from None
    except UnicodeError as error:
        raise ResultsFileError(f"is not {encoding}: {error}") from None
    except LookupError:
        raise ResultsFileError(f"{quote(encoding)} is not an encoding; name one such as windows-1250") from None


def _lines(text: str) -> int:
    return 1 + text.count("\n") + text.count("\r") - text.count("\r\n")


def _old_encoding(data: bytes, first_wrong: int) -> str:
    # Each sample is the end of a line, with the character before its first unusual byte.
    found = islice(_BEYOND_ASCII.finditer(data), _SAMPLE_LINES)
    samples = list(dict.fromkeys(data[max(each.start() - 1, 0) : each.end()] for each in found))
    line = _lines(data[:first_wrong].decode())
    if 2 * sum(sample.decode(errors="ignore").encode() == sample for sample in samples) >= len(samples):
        raise on_line(line, "is not UTF-8, though other lines are; save the whole file as CSV UTF-8")
    if _reading(samples, _WESTERN, ("LATIN",)):
        return _WESTERN
    readings = {text: name for name, scripts in reversed(_OTHERS.items()) if (text := _reading(samples, name, scripts))}
    if len(readings) == 1:
        return readings.popitem()[1]
    choices = " or ".join(f"{name} ({quote(_first_word(text))})" for text, name in readings.items())
    cause = f"could be {choices}" if choices else "its encoding cannot be told"
    raise on_line(line, f"is not UTF-8, and {cause}; name it with --encoding, or save the file as CSV UTF-8")


def _first_word(text: str) -> str:
    found = re.search(r"\w*[^\x00-\x7f]\w*", text)
    return found[0] if found else text


def _reading(samples: list[bytes], encoding: str, scripts: tuple[str, ...]) -> str | None:
    """The samples as text, unless they look misread."""
    try:
        text = "\n".join(sample.decode(encoding)[:_SAMPLE_LENGTH] for sample in samples)
    except UnicodeDecodeError:
        return None
    if scripts[0] in _MISREAD and _MISREAD[scripts[0]].search(text):
        return None
    trios = set(zip(f" {text}", text, f"{text[1:]} ", strict=False))
    return text if all(_fits(*trio, scripts) for trio in trios if not trio[1].isascii()) else None


def _fits(before: str, character: str, after: str, scripts: tuple[str, ...]) -> bool:
    if character in _ANYWHERE:
        return True
    if character in _APART_FROM_LETTERS:
        return not before.isalpha() and (character == "\u2018" or not after.isalpha())
    if not unicodedata.name(character, "").startswith(scripts):
        return False
    if "LATIN" not in scripts and any(side.isascii() and side.islower() for side in (before, after)):
        return False
    return not (character.isupper() and (before.islower() or (before.isupper() and after.islower())))

"""The code that an organiser hands out: their own words, then a dot and the fingerprint of the server's certificate."""

import re
from dataclasses import dataclass
from typing import Self

from hustings.errors import quote
from hustings_service.arena.certificates import FINGERPRINT_DIGITS, FINGERPRINT_LENGTH

_WORDS = re.compile(r"[a-z0-9][a-z0-9_-]{5,63}")
# As they come from a slide or a chat, which may have made dashes of the hyphens.
_AS_TYPED = dict.fromkeys([*range(0x2010, 0x2015), 0x2212], "-") | {0x20: "", 0xA0: ""}
_MISREAD = str.maketrans({"o": "0", "i": "1", "l": "1", "-": None})


@dataclass(frozen=True, slots=True)
class JoinCode:
    """A join code. Every team knows all of it, so the words only keep strangers out, and the key proves the server."""

    words: str
    fingerprint: str | None = None

    @classmethod
    def read(cls, text: str) -> Self:
        """Case and spaces do not count. The message of a `ValueError` reads on from the name of a flag."""
        words, dot, rest = text.strip().lower().translate(_AS_TYPED).partition(".")
        if not _WORDS.fullmatch(words):
            raise ValueError("must be 6 to 64 letters, digits and hyphens, such as pizza-2026")
        return cls(words, read_fingerprint(rest) if dot else None)

    def __str__(self) -> str:
        return self.words if self.fingerprint is None else f"{self.words}.{self.fingerprint}"


def read_fingerprint(text: str) -> str:
    """Return it as `certificates.fingerprint` writes it, or raise `ValueError`."""
    digits = text.strip().lower().translate(_AS_TYPED).translate(_MISREAD)
    if len(digits) != FINGERPRINT_LENGTH or not set(digits) <= set(FINGERPRINT_DIGITS):
        raise ValueError(f"must end in a fingerprint of five groups of four letters and digits, not {quote(text)}")
    return "-".join(re.findall("....", digits))

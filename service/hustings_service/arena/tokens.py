"""Who a caller is. Only tokens' hashes are kept, here as in the store."""

import hashlib
import hmac
import re
import secrets
from collections.abc import Iterable
from typing import Generic, TypeVar

_O = TypeVar("_O")
_PREFIX = "hustings_"
"""Lets a scanner for leaked secrets know one."""
_INDEX = 16


def new_token() -> tuple[str, str]:
    """Return 256 random bits as text, and their digest."""
    token = _PREFIX + secrets.token_urlsafe(32)
    return token, digest_of(token)


def is_token(text: str) -> bool:
    """Return whether `new_token` could have made it."""
    return re.fullmatch(f"{_PREFIX}[A-Za-z0-9_-]{{43}}", text) is not None


def digest_of(token: str) -> str:
    """Return what is stored. A fast hash will do, since a token is too long to guess."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


class Tokens(Generic[_O]):
    """The live tokens, each with its owner."""

    def __init__(self) -> None:
        self._live: dict[str, tuple[str, _O]] = {}

    def add(self, digest: str, owner: _O) -> None:
        """Let a token in."""
        self._live[digest[:_INDEX]] = digest, owner

    def revoke(self, owner: _O) -> None:
        """Forget all of an owner's tokens."""
        self._live = {index: entry for index, entry in self._live.items() if entry[1] is not owner}

    def owner(self, metadata: Iterable[tuple[str, str | bytes]] | None) -> _O | None:
        """Return whose token a call carries, in a time that tells nothing of any live one."""
        header = next((value for key, value in metadata or () if key == "authorization"), "")
        scheme, _, token = str(header).partition(" ")
        digest = digest_of(token.strip())
        known, owner = self._live.get(digest[:_INDEX], ("", None))
        return owner if hmac.compare_digest(digest, known) and scheme.lower() == "bearer" else None

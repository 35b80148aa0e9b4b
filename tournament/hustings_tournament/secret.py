"""The secret from which all of a tournament's chance derives. `docs/tournament-file.md` spells out how."""

import hashlib
import hmac
import secrets
from typing import Self

from hustings_tournament.records import Pairing

_BYTES = 32
_BOT_SEEDS = 2**53  # as many whole numbers as a JavaScript number holds exactly


class Secret:
    """256 bits that only `reveal` shows. It is no dataclass, so that no logger or `asdict` finds a field to print."""

    __slots__ = ("_key",)

    def __init__(self, key: bytes) -> None:
        if len(key) != _BYTES:
            raise ValueError(f"a secret is {_BYTES} bytes, which is {2 * _BYTES} hexadecimal digits")
        self._key = key

    @classmethod
    def fresh(cls) -> Self:
        """A secret that nobody can guess."""
        return cls(secrets.token_bytes(_BYTES))

    @classmethod
    def from_seed(cls, seed: int) -> Self:
        """The same secret every time, for private runs: a bot can find a small seed by trying them all."""
        return cls(hashlib.sha256(f"hustings:seed:{seed:d}".encode()).digest())

    @classmethod
    def from_hex(cls, text: str) -> Self:
        """The secret that `reveal` gave. Anything else is a `ValueError`."""
        return cls(bytes.fromhex(text))

    @property
    def commitment(self) -> str:
        """The secret's SHA-256 in hexadecimal, to publish before play."""
        return hashlib.sha256(self._key).hexdigest()

    def reveal(self) -> str:
        """The secret itself in hexadecimal, to publish after play."""
        return self._key.hex()

    def deal_seed(self, pairing: Pairing) -> bytes:
        """Shuffles the cards. Matches share it only if they share both deal and attempt."""
        return self._derive("deal", pairing.deal, pairing.attempt)

    def strike_seed(self, pairing: Pairing) -> bytes:
        """Picks the moves that the referee makes for a seat."""
        return self._derive("strike", pairing.number, pairing.attempt)

    def bot_seed(self, pairing: Pairing, seat: int) -> int:
        """A seed for a bot's own dice. It goes by match and not by deal, so as not to give away a repeated deal."""
        return int.from_bytes(self._derive("bot", pairing.number, pairing.attempt, seat)) % _BOT_SEEDS

    def _derive(self, label: str, *numbers: int) -> bytes:
        return hmac.digest(self._key, ":".join([label, *map(str, numbers)]).encode(), "sha256")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Secret) and hmac.compare_digest(self._key, other._key)

    def __hash__(self) -> int:
        return hash(self.commitment)

    def __repr__(self) -> str:
        return f"<Secret with commitment {self.commitment[:12]}>"

"""What the store hands back, beside match records."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from hustings_tournament.secret import Secret


@dataclass(frozen=True, slots=True)
class StoredTournament:
    """A tournament as it stood when it was read."""

    id: int
    name: str
    settings: Mapping[str, Any] = field(repr=False, hash=False)
    """All that decides its results. That includes any `seed`, so it is as private as the secret."""
    secret: Secret
    finished: bool
    address: str | None
    """Where it last listened for bots."""


@dataclass(frozen=True, slots=True)
class StoredToken:
    """A token that has not been revoked."""

    digest: str
    bot: str | None
    """`None` for the organiser's."""

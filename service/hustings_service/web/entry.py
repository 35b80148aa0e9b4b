"""What the front page says of entering the event, which only the runner knows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class ContestNews:
    """How a ladder that takes submissions stands."""

    stage: str
    """The value of its `Stage`."""
    queued: int
    seconds_left: int
    """Of play among the frozen bots, to the nearest minute."""


@dataclass(frozen=True, slots=True)
class Entry:
    """The way in. The join code is no part of it."""

    addresses: Sequence[str] = ()
    fingerprint: str | None = None
    takes_teams: bool = False
    contests: Mapping[str, ContestNews] = field(default_factory=dict)
    """By name, for those that are being played."""

"""The Elo scale, which the ratings and the sequential test share. Both work in log-odds, and report in Elo."""

import math
from dataclasses import dataclass

ELO_PER_UNIT = 400 / math.log(10)
PRIOR_SD = 1000 / ELO_PER_UNIT
"""Of each bot's strength before any result, in log-odds."""
PRIOR_REACH = 1.96 * PRIOR_SD
"""How far an interval extends on a side where the results say nothing."""
GAP_REACH = math.sqrt(2) * PRIOR_REACH
"""How far it extends for the gap between two bots."""
TAIL = 0.025
"""The chance left outside each end of an interval."""
LARGEST_ANCHOR = 100_000
PROVISIONAL_BELOW = 10
"""A bot with fewer deals than this is provisional."""


@dataclass(frozen=True, slots=True)
class Anchor:
    """A bot whose Elo is fixed, so that the rest are measured from it."""

    bot: str
    elo: float = 0.0

    def __post_init__(self) -> None:
        if not abs(self.elo) <= LARGEST_ANCHOR:
            raise ValueError(f"an anchor's Elo must be from {-LARGEST_ANCHOR} to {LARGEST_ANCHOR}, not {self.elo}")

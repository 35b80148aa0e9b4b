"""Simulated fields of bots, whose true ratings are known."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from hustings_tournament.elo import ELO_PER_UNIT
from hustings_tournament.ratings import Result, rate
from hustings_tournament.ratings.arrays import Floats, Indices

_DEALS_AT_ONCE = 1000
_LONG_RUN = 200_000


@dataclass(frozen=True)
class Field:
    """Bots evenly spaced in strength. Each seat draws Gumbel luck, so every pair follows Bradley-Terry exactly."""

    bots: int
    players: int
    deals: int
    spread: float = 400
    """Elo from the weakest to the strongest."""
    luck: float | None = None
    """With duplicate play, the share of deals on which the cards settle the luck of each seat in every rotation."""
    schedule: Literal["random", "uneven", "gauntlet", "ladder"] = "random"
    """Uneven: some bots play ten times as often as others. Gauntlet: one is at every table. Ladder: near rivals."""
    coarse: float = 0
    """Performances are rounded to a multiple of this many Elo, which makes ties."""
    first_seat: float = 0
    """Elo that the first seat adds."""
    seeded: float = 0
    """The share of tables that are seated strongest first."""

    @property
    def names(self) -> list[str]:
        """Weakest first."""
        return [f"bot{number}" for number in range(self.bots)]

    @property
    def elos(self) -> Floats:
        """Weakest first."""
        return np.linspace(-self.spread / 2, self.spread / 2, self.bots)

    def truth(self) -> dict[str, float]:
        """Each bot's real Elo. Ties and uneven seats bend the model, and it is then what a very long event gives."""
        if not self.coarse and not self.first_seat:
            return dict(zip(self.names, self.elos.tolist(), strict=True))
        ratings = rate(replace(self, deals=_LONG_RUN).play(seed=2**32), prior=False).by_bot.values()
        return {rating.bot: rating.elo for rating in ratings if rating.elo is not None}

    def seat_truth(self) -> list[float]:
        """Each seat's real advantage."""
        return [self.first_seat * ((seat == 0) - 1 / self.players) for seat in range(self.players)]

    def play(self, seed: int) -> Iterator[Result]:
        """The results of one event."""
        random = np.random.default_rng(seed)
        names = np.array(self.names, dtype=object)
        for first in range(0, self.deals, _DEALS_AT_ONCE):
            deals = range(first, min(first + _DEALS_AT_ONCE, self.deals))
            tables = self._tables(len(deals), random)
            cards = random.gumbel(size=tables.shape)
            settled = random.random((len(deals), 1)) < (self.luck or 0)
            for rotation in range(1 if self.luck is None else self.players):
                seated = np.roll(tables, rotation, axis=1)
                luck = np.where(settled, cards, random.gumbel(size=tables.shape))
                form = self.elos[seated] + self.seat_truth() + ELO_PER_UNIT * luck
                if self.coarse:
                    form = np.floor(form / self.coarse + random.random((len(deals), 1)))
                ranks = 1 + (form[:, None, :] > form[:, :, None]).sum(axis=2)
                yield from map(Result, map(tuple, names[seated].tolist()), map(tuple, ranks.tolist()), deals)

    def _tables(self, count: int, random: np.random.Generator) -> Indices:
        """Each bot draws a waiting time for each table, and the first to arrive are seated."""
        waits = random.exponential(size=(count, self.bots))
        if self.schedule == "uneven":
            waits[:, ::2] *= 10
        elif self.schedule == "gauntlet":
            waits[:, self.bots // 2] = 0
        elif self.schedule == "ladder":
            waits *= np.exp(np.abs(np.arange(self.bots) - random.integers(self.bots, size=(count, 1))))
        tables = random.permuted(np.argpartition(waits, self.players - 1, axis=1)[:, : self.players], axis=1)
        return np.where(random.random((count, 1)) < self.seeded, -np.sort(-tables, axis=1), tables)

"""What is believed of the strengths before any result: each bot is near the average, and each version near the last."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from hustings_tournament.elo import ELO_PER_UNIT, PRIOR_SD
from hustings_tournament.ratings.arrays import Flags, Floats, Indices
from hustings_tournament.ratings.fit import laplacian
from hustings_tournament.ratings.values import Version


@dataclass(frozen=True, slots=True)
class Lineage:
    """Which of the names in a fit are versions of one bot. Each array is by name."""

    parents: Indices
    """The version that it starts from, or itself."""
    stiffness: Floats
    """The precision of its step from that version, or 0."""
    bots: Indices
    """Its bot's latest version."""

    @classmethod
    def of(cls, names: Sequence[str], versions: Mapping[str, Version]) -> Self:
        """A name that is not among `versions` is a bot with only one."""
        place = {name: index for index, name in enumerate(names)}
        parents, stiffness, bots = np.arange(len(names)), np.zeros(len(names)), np.arange(len(names))
        for name, version in versions.items():
            bots[place[name]] = place[version.bot]
            if version.parent is not None:
                parents[place[name]], stiffness[place[name]] = place[version.parent], (ELO_PER_UNIT / version.step) ** 2
        return cls(parents, stiffness, bots)

    @property
    def has_versions(self) -> bool:
        """Whether any bot has more than one."""
        return bool(self.stiffness.any())

    @property
    def latest(self) -> Flags:
        """Whether each is its bot's latest version."""
        latest: Flags = self.bots == np.arange(len(self.bots))
        return latest

    def linked(self, points: Floats) -> Floats:
        """Who took points from whom, as if each version and its parent had taken some from each other."""
        return points + self._steps() if self.has_versions else points

    def precision(self, members: Indices) -> Floats:
        """The prior's precision for a group, which must have every version of its bots."""
        firsts = (self.stiffness[members] == 0) / PRIOR_SD**2
        if firsts.all():
            return np.diag(firsts)
        # Only a first version is drawn to the average, or a bot could raise its rating by having many.
        to_average = laplacian(np.outer(firsts, firsts) / firsts.sum())
        return to_average + laplacian(self._steps()[np.ix_(members, members)])

    def _steps(self) -> Floats:
        one_way = np.zeros((len(self.parents),) * 2)
        one_way[np.arange(len(self.parents)), self.parents] = self.stiffness
        return one_way + one_way.T

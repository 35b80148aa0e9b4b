"""Any two bots side by side: how they fared against each other, and which is likely to be the stronger."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from scipy.special import stdtr

from hustings_tournament.ratings.arrays import Flags, Floats
from hustings_tournament.ratings.groups import Group
from hustings_tournament.ratings.interval import degrees_of_freedom
from hustings_tournament.ratings.tally import HeadToHead


@dataclass(frozen=True, slots=True)
class Record:
    """How often one bot finished ahead of another at the same table, level with it and behind it."""

    ahead: int
    tied: int
    behind: int

    @property
    def meetings(self) -> int:
        """A bot with two seats at a table meets each opponent twice there."""
        return self.ahead + self.tied + self.behind

    @property
    def score(self) -> float | None:
        """One bot's score against another from 0 to 1, with a tie as a half; `None` if they never met."""
        return (self.ahead + self.tied / 2) / self.meetings if self.meetings else None


@dataclass(frozen=True, slots=True)
class _Gaps:
    """One group's strengths and deals, and the standard error of the gap between any two."""

    strengths: Floats
    deals: Floats
    errors: Floats


class Pairs:
    """Figures for any two bots, worked out when asked for. A name that is not in the table is a `KeyError`."""

    def __init__(self, names: Sequence[str], meetings: HeadToHead, groups: Sequence[Group], listed: Flags) -> None:
        """It keeps only what it needs of the `listed` bots, since it is sent between processes for every table."""
        self._index = {name: index for index, name in enumerate(compress(names, listed))}
        cells = np.ix_(listed, listed)
        self._ahead, self._tied = meetings.ahead[cells].astype(np.int32), meetings.tied[cells].astype(np.int32)
        self._places: dict[int, tuple[_Gaps, int]] = {}
        for group in groups:
            own = listed[group.members]
            gaps = _Gaps(group.strengths[own], group.deals[own], group.errors.of_gaps[np.ix_(own, own)])
            self._places |= {self._index[names[bot]]: (gaps, place) for place, bot in enumerate(group.members[own])}

    def record(self, bot: str, opponent: str) -> Record:
        """The head-to-head record, as `bot` sees it."""
        mine, theirs = self._index[bot], self._index[opponent]
        return Record(int(self._ahead[mine, theirs]), int(self._tied[mine, theirs]), int(self._ahead[theirs, mine]))

    def between(self, bots: Sequence[str], opponents: Sequence[str]) -> Record:
        """The records of each of `bots` against each of `opponents`, added up."""
        cells = np.ix_([self._index[bot] for bot in bots], [self._index[bot] for bot in opponents])
        return Record(int(self._ahead[cells].sum()), int(self._tied[cells].sum()), int(self._ahead.T[cells].sum()))

    def chance_better(self, bot: str, other: str) -> float | None:
        """The chance, from all the results, that `bot` has the higher true Elo; `None` unless matches link the two."""
        group, mine = self._places.get(self._index[bot], (None, 0))
        their_group, theirs = self._places.get(self._index[other], (None, 0))
        if group is None or group is not their_group or mine == theirs:
            return None
        lead = group.strengths[mine] - group.strengths[theirs]
        freedom = degrees_of_freedom(group.deals[[mine, theirs]]).min()
        return float(stdtr(freedom, lead / group.errors[mine, theirs]))

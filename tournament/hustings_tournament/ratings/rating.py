"""From results to ratings: tally them, fit each group, and put an interval round each bot."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from hustings_tournament.ratings import edges
from hustings_tournament.ratings.fit import ELO_PER_UNIT, PRIOR_SD, chances, fit
from hustings_tournament.ratings.interval import half_widths
from hustings_tournament.ratings.notes import notes
from hustings_tournament.ratings.tally import ByDeal, Floats, Indices, Tally
from hustings_tournament.ratings.values import Edge, Rating, Ratings, Result

# The prior's own 95% reach, which is all that is known on a side where the results say nothing.
_PRIOR_REACH = 1.96 * PRIOR_SD


def rate(results: Iterable[Result], *, bots: Iterable[str] = (), prior: bool = True) -> Ratings:
    """Rates every bot in `results`, and lists those in `bots` even if they have not played.

    Elo averages 0 within each group of bots that matches link. With `prior=False` the fit is plain maximum likelihood,
    except in a group where that is infinite: there the prior stays, and a note says so.
    """
    tally = Tally.of(results, bots)
    found = {name: Rating(name) for name in tally.names}
    if tally.batches:
        found.update((rating.bot, rating) for rating in _rate_groups(tally, prior=prior))
    # Rounding lets names, and not the last bits of a float, order bots that are level. The sort is stable.
    ranked = sorted(found.values(), key=lambda rating: math.inf if rating.elo is None else -round(rating.elo, 6))
    return Ratings({rating.bot: rating for rating in ranked}, tuple(notes(ranked, prior=prior)))


@dataclass(frozen=True, slots=True)
class _Group:
    """Bots that matches link, fitted. Arrays and tiers are indexed by place in `members`."""

    members: Indices
    points: Floats
    tiers: list[edges.Tier]
    precision: float
    strengths: Floats

    @classmethod
    def fitted(cls, members: Indices, all_points: Floats, *, prior: bool) -> Self:
        points = all_points[np.ix_(members, members)]
        tiers = edges.loose_tiers(points)
        precision = PRIOR_SD**-2 if prior or tiers else 0
        return cls(members, points, tiers, precision, fit(points, precision))

    def interval(self, surprises: ByDeal, attendance: ByDeal) -> tuple[Floats, Floats]:
        below = half_widths(self.points, self.strengths, self.precision, surprises, attendance)
        above = below.copy()
        deals_by_bot = attendance.tocsc()
        for tier in self.tiers:
            present = attendance[np.unique(deals_by_bot[:, tier.members].indices)]
            fall, rise = edges.slack(tier, self.points, self.strengths, present)
            below[tier.members] = np.hypot(below[tier.members], fall)
            above[tier.members] = np.hypot(above[tier.members], rise)
        reach = _PRIOR_REACH if self.precision else math.inf
        return self.strengths - np.minimum(below, reach), self.strengths + np.minimum(above, reach)


def _rate_groups(tally: Tally, *, prior: bool) -> Iterator[Rating]:
    points = tally.points()
    groups = [_Group.fitted(members, points, prior=prior) for members in edges.groups(points)]
    strengths = np.zeros(len(tally.names))
    for group in groups:
        strengths[group.members] = group.strengths
    # Groups are cut out by column, which is quick only in this layout.
    surprises, attendance = tally.surprises(chances(strengths)).tocsc(), tally.attendance().tocsc()
    deals = np.diff(attendance.indptr)

    for number, group in enumerate(groups, start=1):
        low, high = group.interval(surprises[:, group.members].tocsr(), attendance[:, group.members].tocsr())
        marks: dict[int, Edge] = {int(place): tier.edge for tier in group.tiers for place in tier.members}
        for place, bot in enumerate(group.members):
            yield Rating(
                bot=tally.names[bot],
                elo=float(ELO_PER_UNIT * strengths[bot]),
                low=float(ELO_PER_UNIT * low[place]),
                high=float(ELO_PER_UNIT * high[place]),
                deals=int(deals[bot]),
                edge=marks.get(place),
                group=number,
            )

"""Where the results fix no rating: groups that never met, and bots whose results against the rest all went one way."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.special import log_expit

from hustings_tournament.ratings.interval import TAIL
from hustings_tournament.ratings.tally import ByDeal, Floats, Indices
from hustings_tournament.ratings.values import Edge


@dataclass(frozen=True, slots=True)
class Tier:
    """Bots that took points from each other, whose results against every other bot of their group went one way."""

    members: Indices
    edge: Edge


def groups(points: Floats) -> list[Indices]:
    """The sets of two or more bots that matches link, largest first."""
    _, labels = connected_components(csr_array(points), connection="weak")
    return [members for members in _largest_first(labels) if len(members) > 1]


def loose_tiers(points: Floats) -> list[Tier]:
    """The tiers of a group that only the prior can place; none if the group has a finite fit without it.

    A tier that is larger than all the others is the field that they are measured against, and is left out.
    """
    _, labels = connected_components(csr_array(points), connection="strong")
    tiers = _largest_first(labels)
    if len(tiers) == 1 or len(tiers[0]) > len(tiers[1]):
        del tiers[0]
    across = (points > 0) & (labels[:, None] != labels[None, :])
    won, lost = across.any(axis=1), across.any(axis=0)
    return [Tier(members, _edge(won=bool(won[members].any()), lost=bool(lost[members].any()))) for members in tiers]


def slack(tier: Tier, points: Floats, strengths: Floats, present: ByDeal) -> tuple[float, float]:
    """How far the tier could fall, and rise, before its clean sweeps became implausible; infinite if it has none.

    `present` says who played on each of the tier's own deals.
    """
    inside = np.zeros(len(points), dtype=bool)
    inside[tier.members] = True
    leads = strengths[inside, None] - strengths[None, :]
    # Ratings are centred, so the rest move the other way.
    share = 1 - len(tier.members) / len(points)

    def sweep_slack(taken: Floats, gaps: Floats) -> float:
        swept = (taken > 0) & ~inside
        if not swept.any():
            return math.inf
        deals = np.count_nonzero(present @ swept.sum(axis=0))
        return share * _shrinkage(gaps[swept], deals * taken[swept] / taken[swept].sum())

    return sweep_slack(points[inside], leads), sweep_slack(points.T[inside], -leads)


def _shrinkage(gaps: Floats, deals: Floats) -> float:
    """By how much all these gaps can shrink until winning so many deals at each has a chance of only `TAIL`."""

    def excess(shift: float) -> float:
        return float(deals @ log_expit(gaps - shift)) - math.log(TAIL)

    if excess(0) <= 0:
        return 0
    return float(brentq(excess, 0, gaps.max() - math.log(TAIL) + 1))


def _edge(*, won: bool, lost: bool) -> Edge:
    if won and lost:
        return Edge.BETWEEN
    return Edge.UNBEATEN if won else Edge.WINLESS


def _largest_first(labels: Indices) -> list[Indices]:
    sets: list[Indices] = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    return sorted(sets, key=lambda members: (-len(members), members[0]))

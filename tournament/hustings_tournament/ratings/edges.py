"""Where the results fix no rating: groups that never met, and bots whose results against the rest all went one way."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, connected_components
from scipy.special import log_expit

from hustings_tournament.elo import TAIL
from hustings_tournament.ratings.arrays import Flags, Floats, Indices
from hustings_tournament.ratings.values import Edge


@dataclass(frozen=True, slots=True)
class Tier:
    """Bots that took points from each other, whose results against every other bot of their group went one way."""

    members: Indices
    edge: Edge


def components(points: Floats) -> tuple[Indices, Indices]:
    """Two labels for each bot: of its group, which matches link, and of its tier within that."""
    took = csr_array(points)
    return connected_components(took, connection="weak")[1], connected_components(took, connection="strong")[1]


def largest_first(labels: Indices) -> list[Indices]:
    """The places of each label."""
    sets: list[Indices] = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    return sorted(sets, key=lambda members: (-len(members), members[0]))


def loose_tiers(points: Floats, labels: Indices) -> list[Tier]:
    """The tiers of a group that only the prior can place; none if the group has a finite fit without it.

    A tier that is larger than all the others is the field that they are measured against, and is left out.
    """
    tiers = largest_first(labels)
    if len(tiers) == 1 or len(tiers[0]) > len(tiers[1]):
        del tiers[0]
    across = (points > 0) & (labels[:, None] != labels[None, :])
    won, lost = across.any(axis=1), across.any(axis=0)
    return [Tier(members, _edge(won=bool(won[members].any()), lost=bool(lost[members].any()))) for members in tiers]


def took_points(points: Floats, bot: int) -> Flags:
    """The bots from which this one took points, itself or through a chain of others."""
    reached = np.zeros(len(points), dtype=bool)
    reached[breadth_first_order(csr_array(points), bot, return_predecessors=False)] = True
    return reached


def slack(tier: Tier, points: Floats, strengths: Floats, deals: int) -> float:
    """How far the tier could fall before its clean sweeps, on so many deals, became implausible; infinite with none.

    With `points` transposed and `strengths` negated, how far it could rise.
    """
    if not deals:
        return math.inf
    taken = points[tier.members]
    taken[:, tier.members] = 0
    swept = taken > 0
    gaps = (strengths[tier.members, None] - strengths[None, :])[swept]
    shares = deals * taken[swept] / taken.sum()

    def excess(shift: float) -> float:
        return float(shares @ log_expit(gaps - shift)) - math.log(TAIL)

    if excess(0) <= 0:
        return 0
    return float(brentq(excess, 0, (shares @ gaps - math.log(TAIL)) / deals + 1, xtol=1e-6))


def _edge(*, won: bool, lost: bool) -> Edge:
    if won and lost:
        return Edge.BETWEEN
    return Edge.UNBEATEN if won else Edge.WINLESS

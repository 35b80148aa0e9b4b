"""Each group of bots that matches link: its fit, and its intervals, from its average or from an anchor."""

import math
from dataclasses import dataclass

import numpy as np

from hustings_tournament.elo import GAP_REACH, PRIOR_REACH
from hustings_tournament.ratings import edges, tally
from hustings_tournament.ratings.arrays import Floats, Indices, Matches
from hustings_tournament.ratings.fit import fit
from hustings_tournament.ratings.interval import Errors, errors, half_widths
from hustings_tournament.ratings.prior import Lineage

PULLS = 2
"""The pull is measured where the prior has left a bot, and the results grow flatter beyond, so once is too little."""


@dataclass(frozen=True, slots=True)
class Spans:
    """How far each bot's interval extends each way: infinitely where the results set no limit."""

    below: Floats
    above: Floats
    reach: float
    """The limit that the prior sets."""


@dataclass(frozen=True, slots=True)
class Group:
    """Bots that matches link, fitted. Arrays and tiers are indexed by place in `members`."""

    members: Indices
    points: Floats
    has_prior: bool
    strengths: Floats
    errors: Errors
    deals: Floats
    tiers: list[edges.Tier]
    slack: Floats
    """Two rows: how far each bot's tier could fall, and rise, against the rest."""

    def around_average(self, *, with_pull: bool) -> Spans:
        """Intervals for strengths that average 0."""
        share = np.ones(len(self.members))
        for tier in self.tiers:
            # When a tier moves, the rest move the other way.
            share[tier.members] -= len(tier.members) / len(self.members)
        half = _stretched(half_widths(self.errors.of_strengths, self.deals), self.errors.pull * with_pull)
        below, above = np.maximum(half, share * self.slack)
        return Spans(below, above, PRIOR_REACH if self.has_prior else math.inf)

    def around(self, anchor: int, *, with_pull: bool) -> Spans:
        """Intervals for each bot's lead over one of them."""
        half = half_widths(self.errors.of_gaps[anchor], np.minimum(self.deals, self.deals[anchor]))
        half = _stretched(half, (self.errors.pull - self.errors.pull[anchor]) * with_pull)
        # Only a chain of points taken, one way or the other, limits a gap.
        limited = np.array([edges.took_points(self.points.T, anchor), edges.took_points(self.points, anchor)])
        # With only two tiers, the sweeps of one are the other's defeats, and count once.
        combine = np.maximum if len(self.tiers) == 2 and self.slack.any(axis=0).all() else np.hypot
        slack = np.where(limited, combine(self.slack, self.slack[::-1, anchor, None]), math.inf)
        below, above = np.maximum(half, np.where(limited.all(axis=0), 0, slack))
        return Spans(below, above, GAP_REACH if self.has_prior else math.inf)


def _stretched(half: Floats, pull: Floats) -> Floats:
    """Two rows, below and above. An interval extends further on the side from which the prior has pulled its bot."""
    stretched: Floats = half + PULLS * np.maximum([-pull, pull], 0)
    return stretched


def fit_groups(matches: Matches, points: Floats, lineage: Lineage, *, prior: bool) -> list[Group]:
    """The groups of two or more bots, largest first. The prior stays wherever there is no finite fit without it."""
    if not points.any():
        return []
    linked = lineage.linked(points)
    group_labels, tier_labels = edges.components(linked)
    strengths = np.zeros(len(points))
    fitted = []
    for members in edges.largest_first(group_labels):
        if (latest := lineage.latest[members]).sum() > 1:
            own = points[np.ix_(members, members)]
            tiers = edges.loose_tiers(own, tier_labels[members])
            precision = lineage.precision(members) * bool(prior or tiers)
            found = fit(own, precision)
            strengths[members] = found - found[latest].mean()
            fitted.append((members, own, tiers, precision))

    scatter, shared = tally.scatter(matches, strengths), tally.shared_deals(matches)
    deals = tally.deals_by_group(matches, group_labels)
    by_bot = tally.deals_by_label(matches, lineage.bots)[lineage.bots] if lineage.has_versions else shared.diagonal()
    any_loose = tier_labels.max() > group_labels.max()
    swept = [tally.deals_swept(matches, tier_labels, won=won)[tier_labels] for won in (True, False) if any_loose]
    groups = []
    for members, own, tiers, precision in fitted:
        part, ours = np.ix_(members, members), strengths[members]
        slack = np.zeros((2, len(members)))
        for tier in tiers:
            won, lost = (int(counts[members[tier.members[0]]]) for counts in swept)
            slack[:, tier.members] = [[edges.slack(tier, own, ours, won)], [edges.slack(tier, own.T, -ours, lost)]]
        played, latest = int(deals[group_labels[members[0]]]), lineage.latest[members]
        doubt = errors(own, ours, precision, scatter[part], shared[part], deals=played, averaged=latest)
        samples = by_bot[members].astype(float)
        groups.append(Group(members, linked[part], bool(precision.any()), ours, doubt, samples, tiers, slack))
    return groups

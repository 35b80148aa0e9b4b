"""Standard errors for one group of bots, with the matches of one deal as one sample."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from hustings_tournament.elo import TAIL
from hustings_tournament.ratings.arrays import Flags, Floats
from hustings_tournament.ratings.fit import chances, hessian, information, laplacian

UNSEEN_DEALS = 3
"""The rule of three: what n deals never showed may still happen three times in n."""


@dataclass(frozen=True, slots=True)
class Errors:
    """Standard errors, from the sandwich estimator, and never less than so few deals can justify."""

    of_strengths: Floats
    """By bot, measured from the group's average."""
    of_gaps: Floats
    """By two bots."""
    pull: Floats
    """By bot, how far the results alone would move it from where the prior holds it, to a first order."""


def errors(
    points: Floats, strengths: Floats, prior: Floats, scatter: Floats, shared: Floats, *, deals: int, averaged: Flags
) -> Errors:
    """`scatter` and `shared` are the group's part of the tallies, and `deals` is how many it played on.

    `prior` is the prior's precision, and strengths are measured from the mean of those that are `averaged`.
    """
    by_pair = information(points, chances(strengths))
    inverse = np.linalg.inv(hessian(by_pair, prior))
    centred = inverse - inverse[averaged].mean(axis=0)
    seen = scatter * small_sample_factor(deals, shared.trace() - deals, fitted=int(averaged.sum()) - 1)
    unseen = _unseen_scatter(points, by_pair, centred, np.maximum(shared, 1))
    covariances = [centred @ (each + prior) @ centred.T for each in (seen, unseen)]
    return Errors(
        np.sqrt(np.maximum(*(each.diagonal() for each in covariances))),
        np.sqrt(np.maximum(*map(_gap_variances, covariances))),
        centred @ (prior @ strengths),
    )


def degrees_of_freedom(deals: Floats) -> Floats:
    """The degrees of freedom for Student's t."""
    return np.maximum(deals - 1, 1)


def half_widths(standard_errors: Floats, deals: Floats) -> Floats:
    """The half-widths of 95% intervals."""
    widths: Floats = stdtrit(degrees_of_freedom(deals), 1 - TAIL) * standard_errors
    return widths


def small_sample_factor(deals: int, comparisons: float, *, fitted: int) -> float:
    """Makes up for the scatter that the fit itself absorbs. A deal among k bots holds k - 1 comparisons."""
    by_deals = deals / max(deals - fitted, 1)
    # With about as many bots as deals that grows without limit, though large tables may leave plenty of comparisons.
    by_comparisons = comparisons / max(comparisons - fitted, 1)
    return float(min(by_deals, max(by_comparisons, 2)))


def _gap_variances(covariance: Floats) -> Floats:
    own = covariance.diagonal()
    return np.maximum(own[:, None] + own[None, :] - covariance - covariance.T, 0)


def _unseen_scatter(points: Floats, by_pair: Floats, covariance: Floats, shared: Floats) -> Floats:
    """The least scatter to assume.

    Deals that agree with the fit exactly, such as draws or the only deal that links two sets of bots, show none.
    So each pair keeps a share of the model's variance, in proportion to how far one of its deals can move its gap.
    """
    leverage = by_pair * _gap_variances(covariance) / shared
    # The model takes a pair's meetings on one deal to be independent, but they may all go the same way.
    repeats = np.maximum((points + points.T) / shared, 1)
    return laplacian(by_pair * repeats * np.minimum(UNSEEN_DEALS * leverage, 1))

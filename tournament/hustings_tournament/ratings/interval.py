"""95% intervals for one group of bots, with the matches of one deal as one sample."""

import numpy as np
from scipy.special import stdtrit

from hustings_tournament.ratings.fit import hessian, information, laplacian
from hustings_tournament.ratings.tally import ByDeal, Floats

TAIL = 0.025
"""The chance left outside each end of an interval."""

# The rule of three: what n deals never showed may still happen three times in n.
_UNSEEN_DEALS = 3


def half_widths(points: Floats, strengths: Floats, precision: float, surprises: ByDeal, attendance: ByDeal) -> Floats:
    """Half of each bot's interval, from the sandwich estimator, and never less than so few deals can justify."""
    by_pair = information(points, strengths)
    inverse = np.linalg.inv(hessian(by_pair, precision))
    centred = inverse - inverse.mean(axis=0)
    prior = precision * np.eye(len(points))
    shared_deals = (attendance.T @ attendance).toarray()

    seen = _small_sample_factor(attendance) * (surprises.T @ surprises).toarray()
    unseen = _unseen_scatter(points, by_pair, centred, np.maximum(shared_deals, 1))
    variances = np.maximum(*((centred @ (scatter + prior) * centred).sum(axis=1) for scatter in (seen, unseen)))

    degrees_of_freedom = np.maximum(shared_deals.diagonal() - 1, 1)
    widths: Floats = stdtrit(degrees_of_freedom, 1 - TAIL) * np.sqrt(variances)
    return widths


def _small_sample_factor(attendance: ByDeal) -> float:
    """Makes up for the scatter that the fit itself absorbs."""
    seated = np.diff(attendance.indptr)
    deals, fitted = int(np.count_nonzero(seated)), attendance.shape[1] - 1
    by_deals = deals / max(deals - fitted, 1)
    # With about as many bots as deals that grows without limit, though a deal among k bots holds k - 1 comparisons.
    comparisons = seated.sum() - deals
    by_comparisons = comparisons / max(comparisons - fitted, 1)
    return float(min(by_deals, max(by_comparisons, 2)))


def _unseen_scatter(points: Floats, by_pair: Floats, covariance: Floats, shared_deals: Floats) -> Floats:
    """The least scatter to assume.

    Deals that agree with the fit exactly, such as draws or the only deal that links two sets of bots, show none.
    So each pair keeps a share of the model's variance, in proportion to how far one of its deals can move its gap.
    """
    own = covariance.diagonal()
    gap_variance = own[:, None] + own[None, :] - 2 * covariance
    leverage = by_pair * gap_variance / shared_deals
    # The model takes a pair's meetings on one deal to be independent, but they may all go the same way.
    repeats = np.maximum((points + points.T) / shared_deals, 1)
    return laplacian(by_pair * repeats * np.minimum(_UNSEEN_DEALS * leverage, 1))

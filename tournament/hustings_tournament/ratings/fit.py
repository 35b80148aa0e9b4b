"""The Bradley-Terry fit for one group of bots. Strengths are natural logarithms, and average 0."""

import numpy as np
from scipy.special import expit

from hustings_tournament.ratings.arrays import Floats
from hustings_tournament.ratings.newton import climb

# Beyond this an upset is too rare to matter, and its chance would bring subnormal numbers, which are slow.
_WIDEST_GAP = 50


def chances(strengths: Floats) -> Floats:
    """Each bot's chance of beating each other."""
    return expit(np.clip(strengths[:, None] - strengths[None, :], -_WIDEST_GAP, _WIDEST_GAP))


def information(points: Floats, chance: Floats) -> Floats:
    """How much the meetings of each pair say about the gap between them."""
    one_way = points * chance * chance.T
    return one_way + one_way.T


def laplacian(by_pair: Floats) -> Floats:
    """Turns a weight on each gap between two bots into the quadratic form over their strengths."""
    totals: Floats = by_pair.sum(axis=1)
    return np.diag(totals) - by_pair


def hessian(by_pair: Floats, precision: Floats) -> Floats:
    """The curvature of the loss, given `information` and the prior's precision.

    Results cannot tell the average strength, so this pins it. That makes the matrix invertible even with no prior,
    and changes nothing that is centred.
    """
    return laplacian(by_pair) + precision + 1 / len(by_pair)


def fit(points: Floats, precision: Floats) -> Floats:
    """The most likely strengths. With a `precision` of 0, who took points from whom must be strongly connected."""

    def slopes(strengths: Floats) -> tuple[Floats, Floats]:
        chance = chances(strengths)
        upsets = points * chance.T
        gradient = upsets.sum(axis=1) - upsets.sum(axis=0) - precision @ strengths
        return gradient, hessian(information(points, chance), precision)

    strengths, _ = climb(slopes, np.zeros(len(points)))
    return strengths - float(strengths.mean())

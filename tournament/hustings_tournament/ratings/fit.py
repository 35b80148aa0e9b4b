"""The Bradley-Terry fit for one group of bots. Strengths are natural logarithms, and average 0."""

import math

import numpy as np
from scipy.special import expit

from hustings_tournament.ratings.tally import Floats

ELO_PER_UNIT = 400 / math.log(10)
PRIOR_SD = 1000 / ELO_PER_UNIT

# A Newton step on a logistic likelihood cannot overshoot while it moves no gap between opponents by more than 1.79.
_LONGEST_STEP = 1.5
_SETTLED = 1e-9
_MOST_STEPS = 200


def chances(strengths: Floats) -> Floats:
    """Each bot's chance of beating each other."""
    return expit(strengths[:, None] - strengths[None, :])


def information(points: Floats, strengths: Floats) -> Floats:
    """How much the meetings of each pair say about the gap between them."""
    chance = chances(strengths)
    return (points + points.T) * chance * chance.T


def laplacian(by_pair: Floats) -> Floats:
    """Turns a weight on each gap between two bots into the quadratic form over their strengths."""
    totals: Floats = by_pair.sum(axis=1)
    return np.diag(totals) - by_pair


def hessian(by_pair: Floats, precision: float) -> Floats:
    """The curvature of the loss, given `information` and the prior's precision.

    Results cannot tell the average strength, so this pins it. That makes the matrix invertible even with no prior,
    and changes nothing that is centred.
    """
    size = len(by_pair)
    return laplacian(by_pair) + precision * np.eye(size) + 1 / size


def fit(points: Floats, precision: float) -> Floats:
    """The most likely strengths. With a `precision` of 0, who took points from whom must be strongly connected."""
    met = points + points.T > 0
    strengths = np.zeros(len(points))
    for _ in range(_MOST_STEPS):
        upsets = points * chances(strengths).T
        gradient = upsets.sum(axis=1) - upsets.sum(axis=0) - precision * strengths
        step = np.linalg.solve(hessian(information(points, strengths), precision), gradient)
        longest = (step[:, None] - step[None, :])[met].max()
        strengths += step * _LONGEST_STEP / max(longest, _LONGEST_STEP)
        if longest < _SETTLED:
            break
    return strengths - float(strengths.mean())

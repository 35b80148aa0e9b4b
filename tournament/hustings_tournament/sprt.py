"""The sequential test of whether a candidate is stronger than a baseline. `docs/ratings.md` gives the method.

It needs only the standard library, so that a referee can consult it between deals.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Real
from statistics import NormalDist
from typing import Literal, TypeAlias

from hustings_tournament.elo import ELO_PER_UNIT, GAP_REACH, PRIOR_SD, TAIL

Decision: TypeAlias = Literal["stronger", "not-stronger"]

LARGEST_ELO = 1000
"""For either hypothesis, on either side of 0."""

_EMPTY_CELL = 0.001
_WIDEST_TILT = 64.0
_HALVINGS = 52


@dataclass(frozen=True, slots=True)
class Verdict:
    """What the deals so far show. Every figure is finite."""

    llr: float
    """The log-likelihood ratio of `elo1` to `elo0`."""
    decision: Decision | None
    """`None` while the test needs more deals."""
    elo: float
    """The candidate's lead."""
    low: float
    high: float
    """With `low`, a 95% interval for that many deals. It does not allow for having stopped at a decision."""
    deals: int


@dataclass(frozen=True, slots=True)
class Sprt:
    """A test of "the candidate leads by `elo1`" against "it leads by `elo0`"."""

    elo0: float
    elo1: float
    alpha: float = 0.05
    """The chance of deciding "stronger" when the lead is `elo0`."""
    beta: float = 0.05
    """The chance of deciding "not-stronger" when the lead is `elo1`."""

    def __post_init__(self) -> None:
        for name, elo in (("elo0", self.elo0), ("elo1", self.elo1)):
            if not isinstance(elo, Real) or not -LARGEST_ELO <= elo <= LARGEST_ELO:
                raise ValueError(f"{name} must be a number from {-LARGEST_ELO} to {LARGEST_ELO}, not {elo!r}")
        if self.elo0 >= self.elo1:
            raise ValueError(f"elo0 must be less than elo1, but they are {self.elo0:g} and {self.elo1:g}")
        for name, rate in (("alpha", self.alpha), ("beta", self.beta)):
            if not isinstance(rate, Real) or not 0 < rate < 0.5:
                raise ValueError(f"{name} must be a chance above 0 and below 0.5, such as 0.05, not {rate!r}")

    @property
    def lower(self) -> float:
        """The `llr` at or below which the decision is "not-stronger"."""
        return math.log(self.beta / (1 - self.alpha))

    @property
    def upper(self) -> float:
        """The `llr` at or above which the decision is "stronger"."""
        return math.log((1 - self.beta) / self.alpha)

    def judge(self, scores: Sequence[float]) -> Verdict:
        """Weighs all the deals so far. A score is the candidate's mean pairwise score on one deal, from 0 to 1.

        Call it after each deal, and stop at the first decision. Where deals run side by side, add them in the order
        in which they began: those that end first may not be typical.
        """
        counts = Counter(scores)
        for score in counts:
            if not 0 <= score <= 1:
                raise ValueError(f"a deal's score must be from 0 to 1, not {score!r}")
        if not counts:
            return Verdict(0.0, None, 0.0, -GAP_REACH * ELO_PER_UNIT, GAP_REACH * ELO_PER_UNIT, 0)
        sample = _Sample(counts)
        llr = sample.support(self.elo1) - sample.support(self.elo0)
        decision: Decision | None = "stronger" if llr >= self.upper else "not-stronger" if llr <= self.lower else None
        elo, low, high = (ELO_PER_UNIT * lead for lead in sample.estimate())
        return Verdict(llr, decision, elo, low, high, sample.deals)


class _Sample:
    """Deals counted by score, and the likeliest distribution of scores for each mean.

    By Lagrange's method, each of those distributions gives a score x a chance in proportion to its count divided by
    x·exp(-tilt) + 1 - x, and the mean rises with the tilt. Among scores never seen, only 0 and 1 could gain by a share.
    """

    def __init__(self, counts: Counter[float]) -> None:
        self.deals = counts.total()
        self._mean = math.fsum(score * count for score, count in counts.items()) / self.deals
        self._cells = sorted(({0.0: _EMPTY_CELL, 1.0: _EMPTY_CELL} | counts).items())
        self._total = sum(count for _, count in self._cells)

    def support(self, elo: float) -> float:
        """The log-likelihood of this lead, less that of the likeliest."""
        wanted = _expected_score(elo / ELO_PER_UNIT)
        return -self._drop(_root(lambda tilt: self._tilted_mean(tilt) - wanted, -_WIDEST_TILT, _WIDEST_TILT))

    def estimate(self) -> tuple[float, float, float]:
        """The lead and its interval, in log-odds. The ratings' prior, on both bots, keeps a clean sweep finite."""
        precision = 1 / (2 * PRIOR_SD**2)
        lead = _root(
            lambda lead: precision * lead + self.deals * (_expected_score(lead) - self._mean),
            -_WIDEST_TILT,
            _WIDEST_TILT,
        )
        allowed = _students_t(self.deals) ** 2 / 2
        low = self._tilted_mean(_root(lambda tilt: allowed - self._drop(tilt), -_WIDEST_TILT, 0))
        high = self._tilted_mean(_root(lambda tilt: self._drop(tilt) - allowed, 0, _WIDEST_TILT))
        # A kind of deal with this share could have been missed altogether, and might be all losses or all wins.
        unseen = 1 - TAIL ** (1 / self.deals)
        low, high = min(low, self._mean * (1 - unseen)), max(high, self._mean * (1 - unseen) + unseen)
        floor, ceiling = lead - GAP_REACH, lead + GAP_REACH
        return (
            lead,
            floor if low <= _expected_score(floor) else _log_odds(low),
            ceiling if high >= _expected_score(ceiling) else _log_odds(high),
        )

    def _weights(self, tilt: float) -> list[float]:
        odds = math.exp(-tilt)
        return [count / (score * odds + (1 - score)) for score, count in self._cells]

    def _tilted_mean(self, tilt: float) -> float:
        weights = self._weights(tilt)
        return sum(score * weight for (score, _), weight in zip(self._cells, weights, strict=True)) / sum(weights)

    def _drop(self, tilt: float) -> float:
        weights = self._weights(tilt)
        scale = sum(weights) / self._total
        return sum(
            count * math.log(count * scale / weight) for (_, count), weight in zip(self._cells, weights, strict=True)
        )


def _root(rising: Callable[[float], float], low: float, high: float) -> float:
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        if (value := rising(middle)) == 0:
            return middle
        low, high = (middle, high) if value < 0 else (low, middle)
    return (low + high) / 2


def _students_t(deals: int) -> float:
    """The quantile that leaves `TAIL` above it, by Fisher's expansion, which is within 1% from five deals."""
    z, freedom = NormalDist().inv_cdf(1 - TAIL), max(deals - 1, 1)
    return z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)


def _expected_score(lead: float) -> float:
    return 1 / (1 + math.exp(-lead))


def _log_odds(score: float) -> float:
    return math.log(score / (1 - score))

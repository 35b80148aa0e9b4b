import csv
import math
import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize

from hustings_tournament.sprt import Sprt

PUBLISHED = Path(__file__).resolve().parents[2].parent / "shared" / "ratings" / "sprt.csv"


def expected_score(elo):
    return 1 / (1 + 10 ** (-elo / 400))


def first_decision(test, deal):
    scores = [deal()]
    while (verdict := test.judge(scores)).decision is None:
        scores.append(deal())
    return verdict


@pytest.mark.skipif(not PUBLISHED.is_file(), reason="the published tests are not beside this checkout")
def test_the_published_logistic_tests_are_reproduced():
    with PUBLISHED.open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["model"] == "logistic"]
    assert len(rows) == 5
    for row in rows:
        cells = ["losses", "draws", "wins"] if row["counts_kind"] == "trinomial" else ["p0", "p1", "p2", "p3", "p4"]
        scores = [place / (len(cells) - 1) for place, cell in enumerate(cells) for _ in range(int(row[cell]))]
        test = Sprt(*(float(row[key]) for key in ("elo0", "elo1", "alpha", "beta")))
        verdict = test.judge(scores)
        assert round(verdict.llr, 2) == float(row["pub_llr"])
        assert (verdict.llr, test.lower, test.upper) == pytest.approx(
            [float(row[key]) for key in ("calc_llr", "lower", "upper")], abs=1e-4
        )
        assert (verdict.elo, (verdict.high - verdict.low) / 2) == pytest.approx(
            (float(row["calc_elo"]), float(row["calc_elo_err95"])), abs=0.02
        )


def test_with_only_wins_and_losses_it_is_walds_test_for_a_coin():
    low, high = expected_score(-5), expected_score(30)
    wald = 60 * math.log(high / low) + 40 * math.log((1 - high) / (1 - low))
    assert Sprt(-5, 30).judge([1] * 60 + [0] * 40).llr == pytest.approx(wald)


def test_at_a_table_of_four_it_agrees_with_a_general_optimiser():
    counts = np.array([1, 2, 2, 5, 9, 14, 20, 17, 12, 8, 3, 2, 1])
    values = np.linspace(0, 1, len(counts))

    def likeliest(elo):
        sums = optimize.LinearConstraint([np.ones(len(counts)), values], *[[1, expected_score(elo)]] * 2)
        fit = optimize.minimize(
            lambda p: -counts @ np.log(p), counts / counts.sum(), bounds=[(1e-6, 1)] * 13, constraints=sums, tol=1e-12
        )
        return -fit.fun

    assert Sprt(0, 20).judge(values.repeat(counts)).llr == pytest.approx(likeliest(20) - likeliest(0), abs=1e-4)


@pytest.mark.parametrize(
    ("score", "decision", "deals"), [(1, "stronger", 53), (0, "not-stronger", 50), (0.5, "not-stronger", 50)]
)
def test_it_decides_when_every_deal_ends_the_same_way(score, decision, deals):
    verdict = first_decision(Sprt(0, 20), lambda: score)
    assert verdict.decision == decision
    assert verdict.deals == pytest.approx(deals, abs=1)


def test_nothing_but_draws_passes_a_test_that_the_candidate_is_no_worse():
    assert first_decision(Sprt(-20, 0), lambda: 0.5).decision == "stronger"


def test_a_clean_sweep_has_the_exact_binomial_bound():
    assert expected_score(Sprt(0, 20).judge([1] * 50).low) == pytest.approx(0.025 ** (1 / 50))


def test_no_deals_decide_nothing():
    verdict = Sprt(0, 20).judge([])
    assert (verdict.llr, verdict.decision, verdict.elo, verdict.deals) == (0, None, 0, 0)
    assert (verdict.low, verdict.high) == pytest.approx((-2772, 2772), abs=1)


@pytest.mark.parametrize("comparisons", [2, 6])
@pytest.mark.tools
def test_it_errs_about_as_often_as_alpha_and_beta_say(comparisons):
    test, dice = Sprt(0, 120, alpha=0.1, beta=0.1), random.Random(comparisons)

    def decide(elo):
        def deal():
            return sum(dice.random() < expected_score(elo) for _ in range(comparisons)) / comparisons

        return first_decision(test, deal).decision

    errors = [decide(elo) == wrong for elo, wrong in [(0, "stronger"), (120, "not-stronger")] * 100]
    assert 0.01 <= np.mean(errors) <= 0.13


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 30), min_size=1, max_size=6), st.sampled_from([1, 7, 2000]), st.integers(-1000, 990))
def test_changing_sides_mirrors_the_verdict_and_every_figure_is_finite(points, times, elo0):
    ours = Sprt(elo0, elo0 + 10).judge([point / 30 for point in points] * times)
    theirs = Sprt(-elo0 - 10, -elo0).judge([(30 - point) / 30 for point in points] * times)
    assert -math.inf < ours.low < ours.elo < ours.high < math.inf
    assert (ours.llr, ours.elo, ours.low) == pytest.approx((-theirs.llr, -theirs.elo, -theirs.high), abs=1e-4)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((5, 5), "elo0 must be less than elo1"),
        ((math.nan, 5), "elo0 must be a number"),
        ((0, math.inf), "elo1 must be a number"),
        ((0, "5"), "elo1 must be a number"),
        ((0, 5, 0), "alpha must be a chance"),
        ((0, 5, 0.05, 5), "beta must be a chance"),
    ],
)
def test_settings_that_make_no_test_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        Sprt(*arguments)


@pytest.mark.parametrize("score", [-0.1, 2, math.nan])
def test_a_score_outside_0_to_1_is_refused(score):
    with pytest.raises(ValueError, match="from 0 to 1"):
        Sprt(0, 5).judge([0.5, score])

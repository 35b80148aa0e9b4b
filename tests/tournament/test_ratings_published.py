"""The fit, held against other people's results. Their data is not ours to ship, so these skip where it is absent."""

import csv
import math
from pathlib import Path

import pytest
from scipy import stats

from hustings_tournament.ratings import Anchor, Edge, rate
from hustings_tournament.results import read_results

DATA = Path(__file__).resolve().parents[2].parent / "shared" / "ratings"

pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="the published results are not beside this checkout")


def rows(name):
    with (DATA / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def results(name):
    return read_results(DATA / f"{name}.csv").results


@pytest.mark.parametrize("name", ["baseball1987", "tcec14_div1", "nascar2002", "riichi2019"])
def test_the_fit_without_a_prior_is_the_expected_one(name):
    fitted = {bot: rating.elo for bot, rating in rate(results(name), prior=False).by_bot.items()}
    assert fitted == pytest.approx({row["bot"]: float(row["elo"]) for row in rows(f"{name}.expected")}, abs=0.1)


@pytest.mark.parametrize("name", ["baseball1987", "tcec14_div1"])
def test_intervals_are_the_expected_sandwich_errors_corrected_for_a_small_sample(name):
    played = results(name)
    ratings = rate(played, prior=False).by_bot
    correction = math.sqrt(len(played) / (len(played) - len(ratings) + 1))
    for row in rows(f"{name}.expected"):
        rating = ratings[row["bot"]]
        expected = stats.t.ppf(0.975, rating.deals - 1) * correction * float(row["calc_se_sandwich"])
        assert rating.high - rating.elo == pytest.approx(expected, abs=0.1)


def test_errors_from_an_anchor_are_near_the_published_ones_from_baltimore():
    ratings = rate(results("baseball1987"), prior=False, anchor=Anchor("Baltimore")).by_bot
    found = {bot: (r.high - r.elo) / stats.t.ppf(0.975, r.deals - 1) for bot, r in ratings.items()}
    # Those assume the model, where ours are measured from the scatter.
    published = {row["bot"]: float(row["se_vs_baltimore"]) for row in rows("baseball1987.expected")}
    assert found == pytest.approx(published, rel=0.06)


@pytest.mark.parametrize("prior", [False, True])
def test_the_four_drivers_who_always_came_last_are_marked(prior):
    ratings = rate(results("nascar2002_full"), prior=prior).by_bot
    always_last = ratings.keys() - {row["bot"] for row in rows("nascar2002.expected")}
    assert len(always_last) == 4
    assert {bot: r.edge for bot, r in ratings.items() if r.edge} == dict.fromkeys(always_last, Edge.WINLESS)
    assert all(math.isfinite(rating.high - rating.low) for rating in ratings.values())

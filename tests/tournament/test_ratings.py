import itertools
import math
import random

import choix
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from benchmarks.ratings import Field
from hustings_tournament.ratings import Edge, Rating, Result, rate, tally

ELO = 400 / math.log(10)


def wins(winner, loser, times=1):
    return [Result((winner, loser), (1, 2))] * times


def draws(first, second, times=1):
    return [Result((first, second), (1, 1))] * times


def even(bots, times):
    return [result for pair in itertools.permutations(bots, 2) for result in wins(*pair, times)]


def elo_gap(score):
    return ELO * math.log(score / (1 - score))


def width(rating):
    return rating.high - rating.low


def figures(ratings):
    return [figure for _, r in sorted(ratings.by_bot.items()) for figure in (r.elo, r.low, r.high)]


def edges(ratings):
    return {bot: rating.edge for bot, rating in ratings.by_bot.items() if rating.edge}


class TestFit:
    def test_winning_three_in_four_is_worth_191_elo(self):
        ratings = rate(wins("a", "b", 30) + wins("b", "a", 10), prior=False)
        assert [r.elo for r in ratings.by_bot.values()] == pytest.approx([95.424, -95.424], abs=0.001)
        assert list(ratings.by_bot) == ["a", "b"]
        assert ratings.notes == ()

    def test_a_tie_is_half_a_win(self):
        tied = rate(wins("a", "b", 2) + draws("a", "b", 2)).by_bot["a"]
        assert tied.elo == pytest.approx(rate(wins("a", "b", 3) + wins("b", "a")).by_bot["a"].elo)

    @pytest.mark.parametrize("players", [2, 3, 6])
    @pytest.mark.parametrize("prior", [False, True])
    def test_choix_finds_the_same_ratings(self, players, prior):
        results = list(Field(bots=7, players=players, deals=80).play(seed=players))
        names = sorted({bot for result in results for bot in result.bots})
        beat = [
            (names.index(winner), names.index(loser))
            for result in results
            for (_, winner), (_, loser) in itertools.combinations(
                sorted(zip(result.ranks, result.bots, strict=True)), 2
            )
        ]
        # choix weighs each pair as 1, and its penalty is alpha times the sum of squares.
        alpha = (players - 1) * (ELO / 1000) ** 2 / 2
        expected = choix.opt_pairwise(7, beat, alpha, tol=1e-9) if prior else choix.ilsr_pairwise(7, beat)
        ratings = rate(results, prior=prior).by_bot
        assert [ratings[name].elo for name in names] == pytest.approx(ELO * (expected - expected.mean()), abs=0.01)

    def test_a_bot_with_two_seats_is_compared_only_with_the_others(self):
        # Each of b's two pairs at the table of three weighs a half, so the points are 2 to 1.
        ratings = rate([Result(("a", "a", "b"), (1, 2, 3)), *even("ab", 1)], prior=False).by_bot
        assert ratings["a"].elo - ratings["b"].elo == pytest.approx(elo_gap(2 / 3))
        assert ratings["a"].deals == 3

    def test_a_long_lopsided_ladder_converges_without_the_prior(self):
        names = [f"bot{n:02}" for n in range(40)]
        results = [r for high, low in itertools.pairwise(names) for r in wins(high, low, 200) + wins(low, high)]
        elos = [rating.elo for rating in rate(results, prior=False).by_bot.values()]
        assert -np.diff(elos) == pytest.approx(elo_gap(200 / 201))

    def test_neither_order_nor_batching_changes_the_figures(self, monkeypatch):
        results = [*Field(6, 3, 30, luck=0.5).play(seed=1), *Field(6, 2, 30).play(seed=2)]
        expected = figures(rate(results))
        random.Random(0).shuffle(results)
        monkeypatch.setattr(tally, "_PAIRS_AT_ONCE", 50)
        assert figures(rate(iter(results))) == pytest.approx(expected)

    def test_a_result_without_a_rank_for_each_bot_is_refused(self):
        with pytest.raises(ValueError, match="one rank for each bot"):
            rate([Result(("a", "b"), (1,))])


class TestInterval:
    def test_for_two_bots_it_is_the_t_interval_of_the_score(self):
        rating = rate(wins("a", "b", 60) + wins("b", "a", 40), prior=False).by_bot["a"]
        gap_error = ELO * stats.sem([1] * 60 + [0] * 40) / (0.6 * 0.4)
        assert rating.high - rating.elo == pytest.approx(stats.t.ppf(0.975, 99) * gap_error / 2)

    def test_playing_the_same_deals_again_with_the_same_results_adds_no_certainty(self):
        results = list(Field(4, 2, 200).play(seed=0))
        assert figures(rate(results * 5, prior=False)) == pytest.approx(figures(rate(results, prior=False)))

    def test_luck_that_duplicate_play_cancels_narrows_it(self):
        results = list(Field(2, 2, 200, spread=50, luck=0.9).play(seed=0))
        apart = rate(Result(result.bots, result.ranks) for result in results)
        assert width(rate(results).by_bot["bot0"]) < 0.7 * width(apart.by_bot["bot0"])

    @pytest.mark.parametrize("field", [Field(6, 2, 180), Field(6, 4, 60, luck=0.7)], ids=["single", "duplicate"])
    def test_it_holds_the_true_rating_about_95_times_in_100(self, field):
        truth = field.truth()
        held = [r.low <= truth[r.bot] <= r.high for seed in range(150) for r in rate(field.play(seed)).by_bot.values()]
        assert 0.93 <= np.mean(held) <= 0.98

    @pytest.mark.parametrize("deals", [1, 2, 3, 10, 50, 1000])
    @pytest.mark.parametrize("prior", [False, True])
    def test_after_nothing_but_draws_it_allows_for_wins_not_yet_seen(self, deals, prior):
        rating = rate(draws("a", "b", deals), prior=prior).by_bot["a"]
        unseen_wins = 1 - 0.05 ** (1 / deals)
        assert rating.elo == 0
        assert rating.high >= elo_gap(0.5 + unseen_wins / 2) / 2

    def test_many_matches_on_one_deal_are_one_sample(self):
        results = [Result(result.bots, result.ranks, deal=1) for result in wins("a", "b", 600) + wins("b", "a", 400)]
        rating = rate(results).by_bot["a"]
        assert rating.deals == 1
        assert rating.low < 0
        assert width(rating) > 1000

    def test_two_fields_that_one_draw_links_are_not_placed_precisely(self):
        ratings = rate(even("ab", 500) + even("cd", 500) + draws("b", "c"))
        assert min(map(width, ratings.by_bot.values())) > 600

    def test_large_tables_give_useful_intervals_from_fewer_deals_than_bots(self):
        ratings = rate(Field(bots=40, players=30, deals=30).play(seed=0))
        assert max(map(width, ratings.by_bot.values())) < 400

    @pytest.mark.parametrize(("deals", "provisional"), [(9, True), (10, False)])
    def test_a_bot_is_provisional_until_its_tenth_deal(self, deals, provisional):
        ratings = rate(Result(seats, (1, 2), deal) for deal in range(deals) for seats in ("ab", "ba"))
        assert ratings.by_bot["a"].provisional is provisional
        assert ratings.notes == (("Provisional, with fewer than 10 deals: a, b.",) if provisional else ())


class TestEdges:
    def test_no_results_and_no_bots_give_an_empty_table(self):
        assert rate([]).by_bot == {}

    def test_a_bot_that_has_met_no_other_has_no_elo_and_comes_last(self):
        alone = [Result(("b", "b"), (1, 2)), Result(("c",), (1,))]
        ratings = rate(alone + wins("z", "y"), bots=["a"]).by_bot
        assert list(ratings) == ["z", "y", "a", "b", "c"]
        assert [ratings[bot] for bot in "abc"] == [Rating("a"), Rating("b"), Rating("c")]

    def test_one_win_does_not_show_who_is_stronger(self):
        winner, loser = rate(wins("a", "b")).by_bot.values()
        assert winner.low < loser.elo < winner.elo < loser.high

    def test_fifty_wins_to_none_bound_each_bot_on_one_side(self):
        ratings = rate(wins("a", "b", 50))
        winner, loser = ratings.by_bot.values()
        exact = elo_gap(0.025 ** (1 / 50)) / 2
        assert edges(ratings) == {"a": Edge.UNBEATEN, "b": Edge.WINLESS}
        assert exact / 2 < winner.low <= exact
        assert winner.high == pytest.approx(winner.elo + 1960)
        assert (loser.low, loser.high) == pytest.approx((-winner.high, -winner.low))
        assert ratings.notes[0].startswith("Unbeaten by the rest: a.")

    def test_the_bound_of_an_unbeaten_bot_counts_deals_and_not_matches(self):
        assert rate(Result("ab", (1, 2), match % 2) for match in range(100)).by_bot["a"].low < 0

    def test_the_field_that_an_unbeaten_bot_beat_is_not_called_winless(self):
        assert edges(rate(even("bcd", 10) + wins("a", "b", 10))) == {"a": Edge.UNBEATEN}

    def test_bots_that_lose_only_to_each_other_are_unbeaten_together(self):
        ratings = rate(even("ab", 10) + even("cde", 10) + wins("a", "c", 10))
        assert edges(ratings) == {"a": Edge.UNBEATEN, "b": Edge.UNBEATEN}

    def test_the_middle_of_a_strict_order_rests_on_the_prior_too(self):
        ratings = rate([Result("abc", (1, 2, 3))] * 30)
        assert edges(ratings) == {"a": Edge.UNBEATEN, "b": Edge.BETWEEN, "c": Edge.WINLESS}
        assert width(ratings.by_bot["b"]) > 600

    def test_the_prior_stays_only_in_the_group_that_has_no_fit_without_it(self):
        ratings = rate(wins("a", "b", 20) + wins("c", "d", 15) + wins("d", "c", 5), prior=False)
        assert ratings.by_bot["a"].elo == pytest.approx(rate(wins("a", "b", 20)).by_bot["a"].elo)
        assert ratings.by_bot["c"].elo == pytest.approx(elo_gap(0.75) / 2)
        assert "no finite fit without the prior" in ratings.notes[-1]

    def test_groups_that_never_met_are_rated_apart_with_a_warning(self):
        pair = wins("a", "b", 15) + wins("b", "a", 5)
        ratings = rate(pair + even("stuvwxy", 2))
        assert figures(ratings)[:6] == pytest.approx(figures(rate(pair)))
        assert (ratings.by_bot["s"].group, ratings.by_bot["a"].group) == (1, 2)
        assert ratings.notes == (
            "2 groups of bots never met, so Elo compares bots only within a group: (s, t, u, v, w and 2 more), (a, b).",
        )

    @settings(max_examples=150, derandomize=True, deadline=None)
    @given(
        st.lists(
            st.tuples(
                st.lists(st.tuples(st.sampled_from("abcdefg"), st.integers(1, 3)), min_size=2, max_size=6),
                st.none() | st.integers(1, 3),
                st.sampled_from([1, 1, 200]),
            ),
            max_size=8,
        ),
        st.booleans(),
    )
    def test_any_results_give_finite_centred_ratings_inside_their_intervals(self, matches, prior):
        results = [Result(*zip(*seats, strict=True), deal) for seats, deal, times in matches for _ in range(times)]
        rated = [rating for rating in rate(results, prior=prior).by_bot.values() if rating.elo is not None]
        assert all(-math.inf < rating.low < rating.elo < rating.high < math.inf for rating in rated)
        assert sum(rating.elo for rating in rated) == pytest.approx(0, abs=1e-6)

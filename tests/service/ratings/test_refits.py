import pytest

from hustings_service.ratings.client import LastFit

SECONDS_A_RESULT = 20e-6


def fits(seconds, results_a_second, stored=0):
    made = [LastFit(stored)]
    for now in range(1, seconds):
        if made[-1].is_stale(matches := stored + int(now * results_a_second), now):
            cost = matches * SECONDS_A_RESULT
            made.append(LastFit(matches, now + cost, cost))
    return made[1:]


def test_each_result_of_a_small_tournament_is_fitted_at_once():
    assert [fit.matches for fit in fits(16, 1)] == list(range(1, 16))


def test_fitting_costs_a_match_no_more_as_results_pile_up():
    early, late = (sum(fit.seconds for fit in fits(200, 100, stored)) for stored in (5_000, 30_000))
    assert late == pytest.approx(early, rel=0.2)


def test_one_result_among_many_is_fitted_in_half_a_minute_and_none_never():
    fit = LastFit(10_000, ended=100, seconds=0.2)
    assert [fit.is_stale(10_001, 129), fit.is_stale(10_001, 130), fit.is_stale(10_000, 999)] == [False, True, False]


def test_fits_take_at_most_a_fifth_of_the_time():
    assert 0.15 < sum(fit.seconds for fit in fits(2_000, 10, stored=1_000_000)) / 2_000 <= 0.21

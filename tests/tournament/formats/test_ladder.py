import pickle
from collections import Counter

import pytest

from hustings_tournament.formats import History, Ladder, count_matches, ladder_table, next_round
from tests.tournament.formats.events import event, matches_of, names, tables


def spread(bots, width=100):
    """Each bot is 50 Elo above the one before."""
    return {bot: (50.0 * n, 50.0 * n - width / 2, 50.0 * n + width / 2) for n, bot in enumerate(names(bots))}


def climb(tournament, ratings, count, ladder=None, available=None):
    ladder, pairings = ladder or Ladder(), []
    for _ in range(count):
        batch = ladder_table(tournament, ladder, ratings, available or tournament.contenders)
        ladder.add(batch)
        pairings += batch
    return pairings


def test_the_least_certain_bot_plays_first_against_its_nearest_rivals():
    ratings = spread(9) | {"b5": (200.0, 0.0, 400.0)}
    assert tables(climb(event("ladder", 9, 3), ratings, 1)) == [[4, 5, 6]]


def test_a_newcomer_plays_at_once():
    ladder = Ladder(climb(event("ladder", 8, 2), spread(8), 20))
    assert "b9" in matches_of(climb(event("ladder", 9, 2), spread(8) | {"b9": None}, 1, ladder))


@pytest.mark.parametrize("seats", range(2, 7))
def test_a_bot_that_stays_unrated_plays_most_and_yet_no_bot_starves(seats):
    ratings = spread(20) | {"b1": None, "b20": (9000.0, 9000.0, 9000.0)}
    played = matches_of(climb(event("ladder", 20, seats), ratings, 200))
    assert played["b1"] > 2 * sum(played.values()) / 20
    assert min(played[bot] for bot in names(20)) >= 3 * seats


def test_rivals_are_near_and_varied():
    pairings = climb(event("ladder", 30, 2), spread(30), 600)
    rivals = Counter(int(bot[1:]) for pairing in pairings if "b15" in pairing.bots for bot in pairing.bots)
    total = rivals.pop(15)
    assert len(rivals) >= 6
    assert max(rivals.values()) < total / 3
    assert all(abs(rival - 15) <= 8 for rival in rivals)


def test_bots_that_are_offline_or_not_entered_are_skipped():
    assert tables(climb(event("ladder", 5, 2), {}, 3, available={"b2", "b4", "stranger"})) == [[2, 4]]


@pytest.mark.parametrize(
    ("fill", "available", "expected"), [(None, ["b1"], []), ("greedy", ["b1"], [[0, 0, 1]]), ("greedy", ["greedy"], [])]
)
def test_too_few_make_a_table_only_with_fill(fill, available, expected):
    assert tables(ladder_table(event("ladder", 1, 3, fill=fill), Ladder(), {}, available)) == expected


def test_it_ends_with_the_table_that_reaches_its_matches():
    tournament = event("ladder", 4, 3, matches=7, duplicate=True)
    pairings = climb(tournament, {}, 10)
    assert [(pairing.number, pairing.deal) for pairing in pairings] == [(n + 1, n // 3 + 1) for n in range(9)]
    assert count_matches(tournament) == 9


def test_a_tally_rebuilt_from_stored_pairings_goes_on_as_the_first_would():
    tournament, ratings = event("ladder", 12, 3), spread(12)
    unbroken = climb(tournament, ratings, 60)
    assert climb(tournament, ratings, 30, Ladder(unbroken[:90][::-1])) == unbroken[90:]


def test_the_tally_does_not_grow_with_the_matches():
    pairings = climb(event("ladder", 4, 2), {}, 1000)
    short, long = (len(pickle.dumps(Ladder(pairings[:count]))) for count in (200, 2000))
    assert long < 1.2 * short


def test_an_open_ladder_has_no_count_and_no_rounds():
    tournament = event("ladder", 0, 2)
    assert count_matches(tournament) is None
    with pytest.raises(ValueError, match="ladder_table"):
        next_round(tournament, History())

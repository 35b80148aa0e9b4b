import itertools
import math
from collections import Counter
from dataclasses import replace

import pytest

from hustings_tournament.formats import History, count_matches, next_round
from hustings_tournament.tournament import Entrant
from tests.tournament.samples import cup

SHAPES = [(bots, seats) for seats in range(2, 7) for bots in (seats, seats + 1, 9)]


def round_robin(bots, seats, deals=1, duplicate=True):
    entrants = tuple(Entrant(name=chr(ord("a") + n), kind="remote") for n in range(bots))
    return replace(cup(), bots=entrants, players=seats, deals=deals, duplicate=duplicate)


def pairings(tournament):
    return next_round(tournament, History())


def follow_counts(matches):
    """For each ordered pair of bots, on how many deals the second sat just after the first."""
    circles = {match.deal: match.bots for match in matches}.values()
    counts = Counter(pair for bots in circles for pair in itertools.pairwise(bots + bots[:1]))
    return [counts[pair] for pair in itertools.permutations({bot for bots in circles for bot in bots}, 2)]


def test_the_schedule_stays_the_same_so_that_a_seeded_event_can_be_run_again():
    matches = pairings(round_robin(bots=4, seats=3, deals=2))
    assert ["".join(match.bots) for match in matches[:3]] == ["acb", "cba", "bac"]
    assert ["".join(match.bots) for match in matches[::3]] == ["acb", "abd", "bcd", "adc", "abc", "adb", "bdc", "acd"]


@pytest.mark.parametrize(("bots", "seats"), SHAPES)
def test_at_every_table_each_bot_takes_each_seat_once_for_each_deal(bots, seats):
    tournament = round_robin(bots, seats, deals=3)
    matches = pairings(tournament)
    sittings = Counter((frozenset(match.bots), *sitting) for match in matches for sitting in enumerate(match.bots))
    assert len(sittings) == math.comb(bots, seats) * seats * seats
    assert set(sittings.values()) == {3}
    assert [match.number for match in matches] == list(range(1, count_matches(tournament) + 1))


@pytest.mark.parametrize(("bots", "seats"), SHAPES)
def test_a_duplicate_deal_is_played_in_adjacent_rotations(bots, seats):
    deals = [list(group) for _, group in itertools.groupby(pairings(round_robin(bots, seats, 2)), lambda m: m.deal)]
    assert [first.deal for first, *_ in deals] == list(range(1, 2 * math.comb(bots, seats) + 1))
    for deal in deals:
        assert [match.bots for match in deal] == [deal[0].bots[n:] + deal[0].bots[:n] for n in range(seats)]


def test_without_duplicate_play_each_match_has_its_own_deal():
    assert [match.deal for match in pairings(round_robin(4, 3, deals=4, duplicate=False))] == list(range(1, 49))


@pytest.mark.parametrize("seats", range(2, 7))
def test_who_follows_whom_is_as_even_as_the_number_of_deals_allows(seats):
    for deals in range(1, 23):
        counts = follow_counts(pairings(round_robin(seats, seats, deals)))
        halfway = seats in (4, 6) and deals % (2 * seats - 2) == seats - 1
        assert max(counts) - min(counts) <= (2 if halfway else 1)


@pytest.mark.parametrize("seats", [3, 4])
def test_with_one_deal_no_bot_nearly_always_follows_its_neighbour_in_the_file(seats):
    counts = follow_counts(pairings(round_robin(12, seats)))
    assert max(counts) <= 1.5 * sum(counts) / len(counts)


@pytest.mark.parametrize(("bots", "seats"), [*SHAPES, (25, 2), (14, 4)])
def test_the_first_tables_seat_every_bot_and_none_gets_far_ahead(bots, seats):
    played = Counter()
    for tables, match in enumerate(pairings(round_robin(bots, seats, deals=2))[::seats], start=1):
        played.update(match.bots)
        if tables >= math.ceil(bots / seats):
            assert len(played) == bots
            assert max(played.values()) - min(played.values()) <= seats

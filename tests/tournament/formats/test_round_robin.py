import itertools
import math
from collections import Counter
from dataclasses import replace

import pytest

from hustings_tournament.formats import History, count_matches, next_round
from hustings_tournament.tournament import Entrant
from tests.tournament.formats.events import event, matches_of, meetings, names, play, tables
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
    for count, match in enumerate(pairings(round_robin(bots, seats, deals=2))[::seats], start=1):
        played.update(match.bots)
        if count >= math.ceil(bots / seats):
            assert len(played) == bots
            assert max(played.values()) - min(played.values()) <= seats


def test_a_round_robin_is_over_after_its_one_round():
    tournament = event("round-robin", 4, 2)
    assert next_round(tournament, play(tournament, rounds=1)) == []


def test_a_bot_withdrawn_before_the_start_is_not_paired():
    assert tables(next_round(event("round-robin", 3, 2), History(withdrawn={"b2"}))) == [[1, 3]]


def test_fill_holds_every_seat_that_too_few_bots_leave():
    matches = pairings(event("round-robin", 2, 4, fill="greedy"))
    assert [sorted(match.bots) for match in matches] == [["b1", "b2", "greedy", "greedy"]] * 4


def test_fill_stays_out_when_there_are_enough_bots():
    assert sorted(tables(pairings(event("round-robin", 3, 2, fill="greedy")))) == [[1, 2], [1, 3], [2, 3]]


class TestBalancedSample:
    @pytest.mark.parametrize(
        ("bots", "seats", "each"),
        [(2, 2, 9), (3, 4, 9), (5, 2, 21), (20, 2, 36), (7, 6, 20), (12, 5, 35), (30, 6, 60), (60, 4, 200)],
    )
    def test_each_bot_plays_what_was_asked_and_pairs_meet_about_equally_often(self, bots, seats, each):
        tournament = event("round-robin", bots, seats, matches_per_bot=each, fill="greedy")
        matches = pairings(tournament)
        played = [matches_of(matches)[bot] for bot in names(bots)]
        assert len(matches) == count_matches(tournament)
        assert each <= min(played) < each + seats
        assert max(played) - min(played) <= seats
        met = meetings(matches, names(bots))
        assert all(abs(count - sum(met) / len(met)) < 2 for count in met)

    @pytest.mark.parametrize(("bots", "seats", "each"), [(7, 3, 9), (9, 3, 12), (13, 4, 16)])
    def test_a_small_perfect_design_is_found(self, bots, seats, each):
        assert set(meetings(pairings(event("round-robin", bots, seats, matches_per_bot=each)), names(bots))) == {1}

    def test_in_the_largest_field_no_pair_meets_twice_and_no_bot_sits_twice_at_a_table(self):
        seated = tables(pairings(event("round-robin", 1000, 6, matches_per_bot=60)))
        pairs = {pair for table in seated for pair in itertools.combinations(table, 2)}
        assert len(seated) == 1667
        assert len(pairs) == 1667 * 15

    def test_half_way_through_every_bot_has_played_about_half(self):
        matches = pairings(event("round-robin", 60, 4, matches_per_bot=40))
        assert all(12 <= matches_of(matches[:300])[bot] <= 28 for bot in names(60))

    def test_the_same_file_draws_the_same_tables(self):
        assert len({tuple(pairings(event("round-robin", 11, 3, matches_per_bot=12))) for _ in range(2)}) == 1


class TestGauntlet:
    def test_each_challenger_meets_every_set_from_the_field_and_no_other_challenger(self):
        seated = tables(pairings(event("gauntlet", 5, 3, challengers=["b1", "B2"])))
        assert sorted(seated) == [[1, 3, 4], [1, 3, 5], [1, 4, 5], [2, 3, 4], [2, 3, 5], [2, 4, 5]]

    @pytest.mark.parametrize("seats", range(2, 7))
    def test_a_sample_gives_each_challenger_the_same_rivals_and_uses_the_field_evenly(self, seats):
        tournament = event("gauntlet", 13, seats, challengers=["b1", "b2"], matches_per_bot=7 * seats)
        matches = pairings(tournament)
        one, two = (matches_of(match for match in matches if bot in match.bots) for bot in ("b1", "b2"))
        assert one.pop("b1") == two.pop("b2") == 7 * seats == count_matches(tournament) / 2
        assert one == two
        assert max(one.values()) - min(one[bot] for bot in names(13)[2:]) <= seats

    def test_fill_completes_a_field_that_is_too_small(self):
        tournament = event("gauntlet", 3, 4, challengers=["b1", "b2"], fill="greedy")
        assert tables(pairings(tournament)) == [[0, 0, 1, 3], [0, 0, 2, 3]]
        assert count_matches(tournament) == 8

"""Seating, scoring and judging a comparison, on made-up matches."""

import math
import random
from collections import Counter
from datetime import UTC, datetime

import pytest

from hustings_tournament.comparison import DEFAULT_TEST, Lineup, Scorer
from hustings_tournament.elo import ELO_PER_UNIT
from hustings_tournament.records import Clock, Fault, FaultKind, MatchRecord, SeatRecord

FIELD = ("field-1", "field-2", "field-3")
LINEUPS = [Lineup(players, field) for players in (2, 3, 6) for field in ((), FIELD)]
CRASH = Fault(FaultKind.CRASHED, 0, "exited with status 1")


def new_wins(bot, seat):
    return bot == "new"


def all_drawn(bot, seat):
    return 0


def played(lineup, deal, points, faults=None):
    """A deal's matches, ranked by `points(bot, seat)`. A bot's fault is in each of its seats."""
    faults, matches = faults or {}, []
    out = {bot for bot, fault in faults.items() if not fault.kind.is_strike}
    for pairing in lineup.pairings(deal):
        scores = [-math.inf if bot in out else points(bot, seat) for seat, bot in enumerate(pairing.bots)]
        seats = []
        for bot, score in zip(pairing.bots, scores, strict=True):
            rank, own = 1 + sum(other > score for other in scores), (faults[bot],) if bot in faults else ()
            seats.append(SeatRecord(bot, "", rank, 0, bot in out, Clock(), faults=own))
        matches.append(MatchRecord(pairing, tuple(seats), None, (), datetime.now(UTC), 0, 0))
    return matches


def outcome(points, lineup=LINEUPS[0], *, faults=lambda deal: {}, most=500, sequential=True):
    scorer = Scorer(lineup, DEFAULT_TEST, most_deals=most, sequential=sequential, seed=1)
    while not scorer.is_over:
        deal = scorer.judged + 1
        for match in played(lineup, deal, points, faults(deal)):
            scorer.add(match)
    return scorer.result


@pytest.mark.parametrize("lineup", LINEUPS, ids=str)
def test_matches_are_numbered_without_a_gap_and_new_has_each_seat_once_a_deal(lineup):
    numbers = [pairing.number for deal in (1, 2) for pairing in lineup.pairings(deal)]
    assert numbers == list(range(1, 2 * lineup.matches_per_deal + 1))
    seats = [seat for pairing in lineup.pairings(2) for seat, bot in enumerate(pairing.bots) if bot == "new"]
    assert sorted(seats) == list(range(lineup.players))


@pytest.mark.parametrize("players", [2, 3, 6])
def test_both_sides_meet_the_same_field_in_the_same_seats_and_each_of_its_bots_as_often(players):
    tables = [pairing.bots for deal in (1, 2, 3) for pairing in Lineup(players, FIELD).pairings(deal)]
    swapped = [tuple("old" if bot == "new" else bot for bot in bots) for bots in tables if "new" in bots]
    assert swapped == [bots for bots in tables if "old" in bots]
    seats = Counter(bot for bots in tables for bot in bots)
    assert {seats[bot] for bot in FIELD} == {2 * players * (players - 1)}


@pytest.mark.parametrize("lineup", LINEUPS, ids=str)
def test_neither_a_good_seat_nor_a_strong_field_favours_a_side(lineup):
    assert lineup.score(played(lineup, 1, lambda bot, seat: seat + 2.5 * (bot == "field-1"))) == 0.5


@pytest.mark.parametrize("lineup", LINEUPS[:4], ids=str)
def test_elo_is_the_gap_between_the_sides_at_any_table_and_through_a_field_that_lies_between(lineup):
    dice, elo = random.Random(1), {"new": 100, "old": -100}

    def points(bot, seat):
        return elo.get(bot, 0) / ELO_PER_UNIT - math.log(dice.expovariate(1))

    verdict = lineup.judge(DEFAULT_TEST, [lineup.score(played(lineup, deal, points)) for deal in range(1, 3001)])
    assert verdict.elo == pytest.approx(200, abs=20)


def test_the_bounds_are_in_the_same_elo_as_the_result_with_a_field():
    halfway = 1 / (1 + 10 ** (-12.5 / 400))
    verdict = Lineup(2, FIELD).judge(DEFAULT_TEST, [halfway - 0.25, halfway + 0.25] * 200)
    assert verdict.elo == pytest.approx(25, abs=0.1)
    assert verdict.llr == pytest.approx(0, abs=0.1)


@pytest.mark.parametrize(
    ("points", "decision"),
    [(new_wins, "stronger"), (lambda bot, seat: bot == "old", "not-stronger"), (all_drawn, "not-stronger")],
)
def test_it_ends_when_every_deal_goes_alike(points, decision):
    result = outcome(points)
    assert result.decision == decision
    assert result.deals < 30


def test_it_gives_up_undecided_at_the_most_deals():
    result = outcome(new_wins, most=5)
    assert (result.decision, result.deals) == ("undecided", 5)


@pytest.mark.parametrize(
    ("points", "decision"),
    [(new_wins, "stronger"), (lambda bot, seat: bot == "old", "not-stronger"), (all_drawn, "undecided")],
)
def test_a_fixed_number_of_deals_is_played_out_and_the_interval_decides(points, decision):
    result = outcome(points, most=40, sequential=False)
    assert (result.decision, result.deals) == (decision, 40)


def test_a_deal_that_ends_early_waits_for_those_that_began_before_it():
    lineup = Lineup(2)
    scorer = Scorer(lineup, DEFAULT_TEST, most_deals=9, sequential=True, seed=1)
    *early, last = played(lineup, 2, all_drawn) + played(lineup, 1, new_wins)
    assert [scorer.add(match) for match in early] == [[], [], []]
    first, second = scorer.add(last)
    assert (first.deals, second.deals) == (1, 2)
    assert first.elo > second.elo > 0


@pytest.mark.parametrize("bot", ["new", "old", "field-1"])
@pytest.mark.parametrize("most", [1, 500])
def test_a_bot_that_always_crashes_gives_no_verdict(bot, most):
    result = outcome(new_wins, Lineup(2, FIELD[:1]), faults=lambda deal: {bot: CRASH}, most=most)
    assert result.decision == "broken"
    assert result.problem.startswith(f"{bot} forfeited in {min(most, 3)} of its {min(most, 3)} deals")
    assert result.to_dict()["elo"] is None


@pytest.mark.parametrize(
    ("faults", "judged"),
    [
        (lambda deal: {"old": CRASH} if deal % 4 == 0 else {}, 12),
        (lambda deal: {"new": CRASH} if deal > 40 else {}, 43),
        (lambda deal: {"new": Fault(FaultKind.ABSENT, 0, "was withdrawn")} if deal > 40 else {}, 41),
    ],
    ids=["often", "in a row", "withdrawn"],
)
def test_a_bot_that_keeps_forfeiting_ends_the_comparison(faults, judged):
    result = outcome(all_drawn, faults=faults, sequential=False)
    assert (result.decision, result.deals + result.void_deals) == ("broken", judged)


def test_a_rare_forfeit_costs_new_and_gains_it_nothing():
    by_old, by_new = (
        outcome(all_drawn, faults=lambda deal, bot=bot: {bot: CRASH} if deal == 2 else {}, most=20, sequential=False)
        for bot in ("old", "new")
    )
    assert (by_old.elo, by_old.deals, by_old.void_deals, by_old.old.forfeits) == (0, 19, 1, 2)
    assert (by_new.deals, by_new.void_deals, by_new.new.forfeits) == (20, 0, 2)
    assert by_new.elo < 0


def test_strikes_are_counted_for_each_side_and_void_nothing():
    result = outcome(all_drawn, Lineup(3), faults=lambda deal: {"old": Fault(FaultKind.LATE, 0, "late")}, most=2)
    assert (result.new.seats, result.new.strikes, result.old.seats, result.old.strikes) == (6, 0, 12, 12)
    assert result.void_deals == 0

"""Places mean what they say, whoever stays away, forfeits, ties or changes its label."""

from dataclasses import replace

import pytest

from benchmarks.fields import Field
from benchmarks.ladders import SimulatedLadder
from hustings.outcome import rank
from hustings_tournament.formats import History, next_round
from hustings_tournament.formats.leaderboard import leaderboard_of
from hustings_tournament.formats.standings import standings_of
from hustings_tournament.ratings import rate
from hustings_tournament.records import FaultKind
from hustings_tournament.resuming import as_drawn
from tests.tournament.formats.events import by_number, event, placings, play, ranking, result, tables
from tests.tournament.formats.test_standings import duels


def missed(match, bots, kind=FaultKind.ABSENT):
    out = tuple(bot in bots for bot in match.bots)
    ranks = rank([(0, 0) if gone else (1, -own) for gone, own in zip(out, match.ranks, strict=True)])
    return replace(match, ranks=ranks, forfeits=out, no_shows=tuple(kind if gone else None for gone in out))


def play_without(tournament, bots, *, kind=FaultKind.ABSENT, after=0):
    history = History()
    while batch := next_round(tournament, history):
        more = [missed(result(it), bots if it.number > after else (), kind) for it in batch]
        history = History([*history.pairings, *batch], [*history.summaries, *more])
    return history


def places(tournament, history):
    return {it.bot: it.place for it in placings(tournament, history)}


def rows(tournament, history):
    return {row.bot: row for row in standings_of(tournament, history).rows}


def test_those_who_had_yet_to_meet_a_withdrawn_bot_gain_nothing():
    tournament = event("round-robin", 3, 2)
    history = duels(("b1", "b2"), ("b1", "b2"), ("b2", "b3"), ("b3", "b2"))
    unplayed = [
        missed(replace(it, number=9 + it.number, deal=9), ["b1"]) for it in duels(*[("b1", "b3")] * 2).summaries
    ]
    before, after = rows(tournament, history), rows(tournament, History((), [*history.summaries, *unplayed]))
    assert {bot: (row.elo, row.wins) for bot, row in after.items()} == {b: (r.elo, r.wins) for b, r in before.items()}
    assert (after["b1"].absences, after["b1"].forfeits, after["b1"].status) == (2, 2, "played")


@pytest.mark.parametrize(("kind", "is_rated"), [(FaultKind.ABSENT, False), (FaultKind.CRASHED, True)])
def test_the_others_at_a_table_are_rated_and_only_a_crash_is_a_loss(kind, is_rated):
    tournament = event("round-robin", 3, 3)
    found = rows(tournament, play_without(tournament, ["b1"], kind=kind))
    assert (found["b2"].elo > found["b3"].elo, found["b1"].elo is not None) == (True, is_rated)
    assert [found[bot].status for bot in ("b1", "b2")] == ["did not play", "played"]


def test_a_bot_cannot_keep_a_lead_by_staying_away():
    tournament = event("round-robin", 3, 2, deals=12)
    history = play_without(tournament, ["b1"], after=48)
    found = rows(tournament, history)
    assert (found["b1"].deals >= 10, found["b1"].elo > found["b2"].elo) == (True, True)
    assert places(tournament, history) == {"b2": 1, "b3": 2, "b1": 3}


@pytest.mark.parametrize("format", ["round-robin", "swiss", "knockout"])
def test_when_all_forfeit_no_one_is_first_scores_or_goes_through(format):
    tournament = event(format, 4, 2)
    history = play_without(tournament, tournament.contenders)
    assert {(it.place, it.points or 0) for it in placings(tournament, history)} == {(None, 0)}
    assert format != "knockout" or {it.round for it in history.pairings} == {1}


def test_a_final_that_all_forfeit_has_no_winner():
    tournament = event("knockout", 4, 2)
    history = play_without(tournament, ["b1", "b2"], after=4)
    assert places(tournament, history) == {"b1": 2, "b2": 2, "b3": 3, "b4": 3}


def test_a_bot_that_forfeits_its_table_does_not_take_a_spare_place():
    tournament = event("knockout", 8, 4, advance=2)
    history = play_without(tournament, ["b1", "b4", "b5"])
    assert tables(history.pairings, 2) == [[2, 3, 6, 8]]


@pytest.mark.parametrize("format", ["round-robin", "swiss"])
def test_equal_records_share_a_place(format):
    tournament = event(format, 4, 2)
    assert set(places(tournament, play(tournament, finish=lambda *_: 0)).values()) == {1}


def test_a_knockout_names_its_tie_break():
    tournament = event("knockout", 2, 2)
    first, second = placings(tournament, play(tournament, finish=lambda *_: 0))
    assert (first.tie_break, second.tie_break, second.note) == (None, "seeding", "lost in the final, on seeding")


def test_groups_that_never_met_have_places_of_their_own():
    history = duels(*[("b1", "b2")] * 5, ("b2", "b1"), ("b3", "b4"), ("b3", "b4"), ("b4", "b3"))
    board = leaderboard_of(event("ladder", 4, 2), history)
    assert [(it.bot, it.group, it.place) for it in board.placings] == [
        ("b1", 1, 1),
        ("b2", 1, 2),
        ("b3", 2, 1),
        ("b4", 2, 2),
    ]
    assert [row.better_than_next is None for row in board.standings.rows] == [False, True, False, True]


def test_a_provisional_rating_takes_no_place_or_seed_ahead_of_a_settled_one():
    tournament, history = event("ladder", 3, 2), duels(*[("b2", "b3")] * 49, *[("b3", "b2")] * 7, *[("b1", "b2")] * 2)
    assert rows(tournament, history)["b1"].elo > rows(tournament, history)["b2"].elo
    assert (places(tournament, history), ranking(tournament, history)) == (
        {"b2": 1, "b3": 2, "b1": 3},
        ["b2", "b3", "b1"],
    )


def test_being_given_more_deals_by_the_format_wins_no_place():
    tournament = event("gauntlet", 4, 2, challengers=["b4"], deals=4, duplicate=True)
    history = play(tournament, finish=by_number)
    assert places(tournament, history)["b4"] == 4
    assert all(row.provisional for row in rows(tournament, history).values())


def test_a_new_label_does_not_shed_old_losses():
    history = duels(*[("b2", "b3"), ("b3", "b2")] * 9, *[("b2", f"b1@{n}") for n in range(30)], *[("b1@x", "b2")] * 2)
    assert places(event("ladder", 3, 2), history)["b1"] == 3


def test_a_true_gain_shows_within_thirty_matches():
    ladders = [SimulatedLadder(seed).play(200) for seed in range(8)]
    for ladder in ladders:
        ladder.improve(300)
    assert abs(sum(ladder.play_until_version_has(30).weakest().error for ladder in ladders) / 8) < 75


def test_intervals_hold_the_truth_on_a_very_wide_field():
    field = Field(8, 2, 480, spread=4000)
    truth = field.truth()
    ratings = [it for seed in range(100) for it in rate(field.play(seed)).by_bot.values()]
    assert sum(it.low <= truth[it.bot] <= it.high for it in ratings) >= 0.92 * len(ratings)


def test_a_tournament_that_is_resumed_keeps_the_scoring_that_it_began_with():
    tournament = event("knockout", 4, 2)
    resumed = as_drawn(replace(tournament, scoring=1), tournament)
    assert max(it.round for it in play_without(resumed, resumed.contenders).pairings) == 2


def test_a_ladders_bot_whose_latest_version_finishes_no_match_is_not_seeded():
    history = duels(*[("b1@old", "b2"), ("b2", "b3"), ("b3", "b2")] * 9, *[("b2", "b1@new")] * 3)
    broken = [replace(match, forfeits=(False, True)) for match in history.summaries[-3:]]
    tournament = event("ladder", 3, 2)
    assert "b1" in ranking(tournament, history)
    assert sorted(ranking(tournament, replace(history, summaries=[*history.summaries[:-3], *broken]))) == ["b2", "b3"]

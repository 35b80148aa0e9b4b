"""Rule 3.3 of docs/election.md: with `militants_wait`, militants stay for the election that they have brought about."""

from dataclasses import replace

import pytest

import hustings
from hustings.election import Phase
from tests.engine.election.positions import begin, count, play
from tests.engine.matches import legal, walk

WAIT = {"militants_wait": True}
ONE_DUE = {"red": {"hill": 1}, "green": {"hill": 1}, "blue": {"hill": 1}, "gold": {"mill": 1}}


def test_militants_may_leave_a_due_district_only_in_an_edition_without_the_key():
    free, waiting = (begin("walk", "walk", rules=rules, **ONE_DUE) for rules in ({}, WAIT))
    assert [play(state, "play walk").ward("hill").waiting for state in (free, waiting)] == [False, True]
    assert legal(free) == ["pick blue hill", "pick gold mill", "pick green hill", "pick red hill"]
    assert legal(waiting) == ["pick gold mill"]


def test_more_may_be_sent_there_and_no_card_can_be_played_once_all_are_waiting():
    state = begin("walk walk", "walk walk", rules=WAIT, **ONE_DUE)
    assert play(state, "play walk", "pick gold mill", "send hill").ward("hill").count("gold") == 1
    assert (legal(state), state.forced) == (["pass"], True)
    with pytest.raises(hustings.IllegalMoveError, match="every militant is waiting for an election"):
        state.apply("play walk")


def test_they_move_again_once_it_has_been_won_and_wait_again_if_it_was_tied():
    for votes, free in [(["vote joker red"], True), ([], False)]:
        state = begin("walk", "walk", rules=WAIT, **ONE_DUE)
        play(state, "pass", "pass", "call hill")
        assert count(state, *votes).round == 2
        play(state, "play walk")
        assert ("pick red hill" in legal(state)) == free


def test_the_rules_the_view_the_story_and_a_refusal_say_so():
    state = begin("walk walk", "walk walk", rules=WAIT, **ONE_DUE | {"blue": {"dock": 1}})
    play(state, "play walk", "pick blue dock", "send hill", "play walk")
    with pytest.raises(hustings.IllegalMoveError, match="due in hill, so its militants must wait for the next round"):
        state.apply("pick red hill")
    assert "hill (election due, so no one may leave)" in str(state)
    assert "its militants must wait for it" in "\n".join(hustings.Replay.of(state).tell())
    rules = [hustings.load("election", 2, edition).rules for edition in ("house-1", "house-2")]
    assert ["must wait for the next round" in text for text in rules] == [False, True]


def test_a_view_in_which_a_waiting_militant_is_being_moved_is_refused():
    free = begin("walk", "walk", **ONE_DUE | {"gold": {"hill": 1}})
    game = begin("walk", "walk", rules=WAIT, **ONE_DUE | {"gold": {"hill": 1}}).game
    for move, cause in [("play walk", "no militant can be picked"), ("pick red hill", "cannot be sent from hill")]:
        view = play(free, move)
        with pytest.raises(hustings.ViewError, match=r"'hill'\).waiting cannot be False"):
            game.sample(view, 1)
        with pytest.raises(hustings.ViewError, match=cause):
            game.sample(replace(view, wards=tuple(replace(it, waiting=it.due) for it in view.wards)), 1)


def test_a_view_that_was_saved_before_there_was_such_a_rule_is_still_read():
    state = begin("walk", "walk", **ONE_DUE)
    saved = state.view(0).to_dict()
    for ward in saved["wards"]:
        del ward["waiting"]
    assert state.game.parse_view(saved) == state.view(0)


@pytest.mark.parametrize("players", [2, 6])
def test_in_the_house_edition_an_election_that_is_due_is_never_undone(players):
    due, round_ = set(), 1
    for state in walk(hustings.load("election", players), 3):
        view = state.view(None)
        now = {ward.key for ward in view.wards if ward.due}
        if view.round == round_ and view.phase in (Phase.MOVING, Phase.PICKING, Phase.SENDING):
            assert due <= now
        due, round_ = now, view.round

import dataclasses

import pytest

import hustings
from hustings import Replay
from tests.engine.matches import after

GAME = hustings.load("london", 3)


def finished(**marks):
    state = GAME.new_state(7)
    state.playout(7, "greedy")
    return Replay.of(state, **marks)


def test_a_seat_is_told_its_own_cards_and_no_one_elses():
    heading, hand, first, *rest = finished().tell(0)
    assert heading == "A match of london for 3, in the house edition, as seat 0 saw it."
    assert hand == "Seat 0 is dealt Bank of England, Coal Wharf, Conduit, Master Surveyor, Paupers and Silk Weavers."
    assert (first, rest[7]) == (
        "0. Seat 0 draws Coffee House from the deck.",
        "8. Seat 1 draws a card from the deck.",
    )


def test_a_spectator_is_told_no_hand():
    assert list(finished().tell())[1] == "0. Seat 0 draws a card from the deck."


def test_everything_shows_every_hand_and_every_draw():
    story = "\n".join(finished().tell(everything=True))
    assert (story.count(" is dealt "), story.count("draws a card")) == (3, 0)
    assert "8. Seat 1 draws Royal Exchange from the deck." in story


def test_the_referees_moves_and_forfeits_are_marked_and_the_result_comes_last():
    story = list(finished(referee_moves=[8], forfeits=[0]).tell())
    assert [line for line in story if "referee" in line] == [
        "8. [The referee moves for seat 1.] Seat 1 draws a card from the deck."
    ]
    assert story[-2] == "Seat 0 forfeited, and ranks last whatever its score."
    assert story[-1].splitlines() == [
        "Seat 2 wins.",
        "  rank 1: seat 2, with a score of 28",
        "  rank 2: seat 1, with a score of 21",
        "  rank 3: seat 0, with a score of 23",
    ]


def test_a_shared_win_names_every_winner():
    assert list(finished(forfeits=[0, 1, 2]).tell())[-1].startswith("Seats 0, 1 and 2 share the win.")


def test_an_unfinished_match_says_so():
    assert list(Replay.of(after(GAME, 2)).tell())[-1] == "The replay stops before the end of the match."


def test_a_tampered_replay_is_told_up_to_the_first_wrong_move():
    replay, story = finished(), []
    tampered = dataclasses.replace(replay, moves=(*replay.moves[:5], "repay", *replay.moves[6:]))
    with pytest.raises(hustings.ReplayError, match="move 5 of the replay is wrong"):
        story.extend(tampered.tell())
    assert story[-1].startswith("4. ")


def test_a_false_result_is_never_told():
    story = []
    with pytest.raises(hustings.ReplayError, match="but its moves give"):
        story.extend(dataclasses.replace(finished(), outcome=hustings.Outcome((1, 2, 3), (3, 2, 1))).tell())
    assert "wins." not in story[-1]

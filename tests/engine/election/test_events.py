import pytest

import hustings
from tests.engine.election.positions import begin, count, play, voting


def seen(state, seat):
    """Return the events of the last move."""
    return [str(event) for event in state.events(seat, state.move_number - 1)]


def test_a_movement_is_seen_by_all():
    state = begin("walk", "walk")
    play(state, "play walk", "pick green hill", "send dock", "pass")
    assert list(map(str, state.events(None))) == [
        "seat 0: play walk",
        "seat 0: pick green hill",
        "seat 0: send dock",
        "seat 0: pass",
    ]


@pytest.mark.parametrize("card", ["walk", "joker"])
def test_only_the_voter_sees_the_face_of_a_vote(card):
    state = voting("walk", "walk")
    play(state, f"vote {card} blue")
    assert seen(state, 0) == [f"seat 0: vote {card} blue"]
    assert seen(state, 1) == seen(state, None) == ["seat 0: vote ? blue"]


def test_the_last_pass_turns_up_the_votes_gives_each_result_and_deals_the_next_round():
    state = voting("walk ride", "mob walk", red=2, green=3)
    count(state, "vote ride red", "vote mob green", "vote joker red")
    assert seen(state, 1) == [
        "seat 0: pass",
        "seat 0: reveal ride red",
        "seat 1: reveal mob green",
        "seat 0: reveal joker red",
        "result blue 0 1 0",
        "result green -1 3 -3",
        "result red 3 2 6",
        "elect red hill",
        "round 2",
        "seat 0: dealt ? ?",
        "seat 1: dealt mob walk",
    ]


def test_a_tie_is_announced_and_the_parties_are_shown_at_the_end():
    state = voting("walk", "walk", rules={"max_rounds": 1})
    count(state)
    assert seen(state, None)[-3:] == ["tie hill", "seat 0: backed red", "seat 1: backed green"]


@pytest.mark.parametrize("players", [2, 6])
def test_every_seat_sees_the_same_events_in_the_same_order_but_for_hidden_cards(players):
    state = hustings.load("election", players).new_state(1)
    state.playout(1)
    public = state.events(None)
    assert {event.verb for event in public} >= {"vote", "reveal", "elect", "dealt", "backed"}
    for seat in range(players):
        for own, shared in zip(state.events(seat), public, strict=True):
            assert (own.move_number, own.seat, own.verb) == (shared.move_number, shared.seat, shared.verb)
            assert len(own.targets) == len(shared.targets)
            assert (own != shared) == (own.seat == seat and own.verb in ("vote", "dealt"))


def test_a_samples_events_show_the_cards_that_it_goes_on_to_deal():
    game = hustings.load("election")
    sample = game.sample(game.new_state(1).view(0), 5)
    play(sample, "pass", "pass")
    assert sample.events(1)[-1].targets == sample.view(1).me.hand[:-1]

import hustings
from hustings import HIDDEN, Event
from hustings.london import Phase
from tests.engine.london.positions import play, position


def test_only_the_seat_that_draws_sees_the_card():
    state = hustings.load("london").new_state(1)
    state.apply("draw")
    assert state.events(0) == [Event(0, 0, "draw", (state.deal["deck"][12],))]
    assert state.events(1) == state.events(None) == [Event(0, 0, "draw", (HIDDEN,))]


def test_a_draw_from_nothing_has_no_card():
    state = position(phase=Phase.OPENING, deck=0)
    state.apply("draw")
    assert state.events(1) == [Event(0, 0, "draw")]


def test_all_see_the_borough_that_comes_up_for_sale():
    state = hustings.load("london").new_state(1)
    play(state, "draw, buy city")
    assert list(map(str, state.events(None, 1))) == ["seat 0: buy city", f"offer {state.deal['boroughs'][0]}"]


def test_all_see_the_paupers_that_are_housed():
    state = position({"stacks": ["almshouse"], "hand": ["paupers"] * 3}, phase=Phase.RUNNING)
    state.apply("activate almshouse")
    assert state.events(1)[1:] == [Event(0, 0, "house", ("paupers", "paupers"))]


def test_paupers_discarded_by_a_move_are_not_also_housed():
    state = position({"stacks": ["vintners"], "hand": ["paupers"] * 2}, phase=Phase.RUNNING)
    play(state, "activate vintners, discard paupers")
    assert [event.verb for event in state.events(1)] == ["activate", "discard"]


def test_a_move_is_forced_when_public_facts_leave_one():
    assert position(phase=Phase.OPENING).forced
    assert not position(phase=Phase.OPENING, top_row=["tannery"]).forced


def test_a_move_is_not_forced_when_hidden_cards_leave_one():
    state = position({"hand": ["tannery", "vintners", "paupers"]})
    state.apply("play tannery")
    assert (len(state.legal_moves()), state.forced) == (1, False)


def test_a_move_is_forced_when_the_only_card_in_hand_has_been_seen():
    state = position({"hand": ["tannery"]}, phase=Phase.OPENING, top_row=["vintners"])
    play(state, "take vintners, play tannery")
    assert state.forced

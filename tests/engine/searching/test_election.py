"""How far a search of Election looks, and what it expects of rivals."""

import pytest

import hustings
from hustings import search
from hustings.election import Phase

GAME = hustings.load("election", 2, "house-1")


def value(state, move, simulations, **options):
    """Return what a search that knows the rival's party and hand makes of a move."""
    rival = state.view(1 - state.seat).me
    known = {"parties": {1 - state.seat: rival.party}, "hands": {1 - state.seat: rival.hand}}
    found = search(GAME, state.view(state.seat), simulations=simulations, seed=1, beliefs=known, **options)
    return next(each.value for each in found.candidates if each.move == move)


def about_to_end_an_empty_round():
    state = GAME.new_state(1)
    state.apply("pass")
    return state


def with_only_a_joker(phase):
    """Return a match in which seat 0 is to move, having spent its cards against a rival that kept all of its own."""
    state = GAME.new_state(5)
    while len(state.legal_moves()) > 1:
        state.apply(state.legal_moves()[-1])
    while state.view(0).phase is not phase:
        state.apply(state.legal_moves()[0])
    assert (state.seat, state.view(0).me.hand) == (0, ("joker",))
    return state


def test_a_move_that_ends_the_round_is_scored_as_the_table_stands():
    assert value(about_to_end_an_empty_round(), GAME.parse_move("pass"), 300) == 0


def test_random_playouts_go_on_into_later_rounds():
    assert value(about_to_end_an_empty_round(), GAME.parse_move("pass"), 300, policy="random") != 0


def test_a_model_is_shown_later_rounds_and_chooses_for_rivals_there():
    seen = set()

    def evaluate(states):
        seen.update((state.view(None).round, state.seat) for state in states)
        return [[1] + [0] * (GAME.move_count - 1)] * len(states), [[0, 0]] * len(states)

    search(GAME, about_to_end_an_empty_round().view(1), simulations=12, seed=1, evaluate=evaluate, batch_size=1)
    assert seen >= {(2, 1), (2, 0)}


def test_in_a_vote_a_longer_search_expects_more_of_a_rival():
    state = with_only_a_joker(Phase.VOTING)
    move = GAME.parse_move("vote joker halflings")
    assert value(state, move, 6000) < value(state, move, 200) - 0.15


def test_outside_a_vote_a_rival_keeps_to_its_policy_however_long_the_search():
    state = with_only_a_joker(Phase.CALLING)
    move = state.legal_moves()[0]
    assert value(state, move, 6000) == pytest.approx(value(state, move, 400), abs=0.1)


def test_a_pass_that_always_brings_the_same_does_not_stop_the_other_moves_from_being_tried():
    game = hustings.load("election", 2)
    for deal in range(8):
        (state := game.new_state(deal)).apply("pass")
        found = search(game, state.view(1), simulations=1000, seed=1)
        assert sum(each.visits for each in found.candidates if each.move.verb == "play") >= 12


def test_quick_opens_a_round_with_a_strong_hand_and_waits_with_a_weak_one():
    game = hustings.load("election", 2)
    deal = game.new_state(1).deal
    strong_first = sorted(deal["packs"][0], key=lambda card: -abs(game.cards[card].value))
    verbs = []
    for pack in (strong_first, strong_first[::-1]):
        state = game.new_state(deal=deal | {"packs": [pack] * game.figures.max_rounds})
        verbs.append(game.moves[state.suggest("quick")].verb)
    assert verbs == ["play", "pass"]

"""Hidden cards are changed by editing the deal, so that nothing here rests on the sampler."""

import random

import pytest

import hustings
from hustings.london import Phase
from tests.engine.london.positions import in_every_phase


def hidden_places(state, seat):
    """Return the places in the deal's deck of the cards that rivals drew, and of those still in the deck."""
    holders = [each for each in range(state.game.players) for _ in range(6)]
    holders += [event.seat for event in state.events(None) if event.verb == "draw" and event.targets]
    deck = state.deal["deck"]
    # Paupers can be housed without a move that names them, so whether a rival drew one may have come out.
    rivals = [place for place, holder in enumerate(holders) if holder != seat and deck[place] != "paupers"]
    return rivals, list(range(len(holders), len(deck)))


def replayed(state, deal):
    twin = state.game.new_state(deal=deal)
    try:
        for move in state.moves:
            twin.apply(move)
    except hustings.IllegalMoveError:
        return None
    return twin


def shuffled_from(pile, start, chance):
    return pile[:start] + chance.sample(pile[start:], len(pile) - start)


def twin_of(state, seat):
    """Return the same match with both decks reordered, and a card that a rival holds exchanged for another."""
    chance, deal, view = random.Random(1), state.deal, state.view(None)
    rivals, undrawn = hidden_places(state, seat)
    deal["deck"] = shuffled_from(deal["deck"], len(deal["deck"]) - len(undrawn), chance)
    deal["boroughs"] = shuffled_from(deal["boroughs"], sum(len(it.boroughs) for it in view.players), chance)
    held = {key for each in range(state.game.players) if each != seat for key in state.view(each).me.hand}
    places = [place for place in rivals + undrawn if deal["deck"][place] in held - {"paupers"} or place in undrawn]
    pairs = [(one, other) for one in places for other in places if one in rivals and deal["deck"][other] != "paupers"]
    for one, other in chance.sample(pairs, min(len(pairs), 10)):
        deck = list(deal["deck"])
        deck[one], deck[other] = deck[other], deck[one]
        twin = replayed(state, deal | {"deck": deck})
        if twin and hands(twin) != hands(state):
            return twin
    return replayed(state, deal)


def hands(state):
    return [state.view(seat).me.hand for seat in range(state.game.players)]


def all_that_is_shown(state, seat):
    view = state.view(seat)
    own_turn = [state.legal_moves(), state.suggest()] if seat is not None and state.seat == seat else []
    texts = [str(view), repr(view), str(state), repr(state)]
    return [view, hash(view), view.to_dict(), texts, state.events(seat), state.seat, state.forced, own_turn]


@pytest.mark.parametrize("phase", Phase)
def test_changing_only_hidden_cards_changes_nothing_that_a_seat_is_shown(phase):
    hands_changed = 0
    for state in in_every_phase()[phase][::2]:
        for seat in (state.seat or 0, ((state.seat or 0) + 1) % 3, None):
            twin = twin_of(state, seat)
            assert all_that_is_shown(twin, seat) == all_that_is_shown(state, seat)
            hands_changed += hands(twin) != hands(state)
    assert hands_changed >= 2


@pytest.mark.parametrize("phase", Phase)
def test_a_spectator_sees_of_each_hand_only_what_its_rivals_do(phase):
    for state in in_every_phase()[phase]:
        public = state.view(None).players
        assert [player.hand for player in public] == [player.shown for player in public]
        assert state.view(0).players[1:] == public[1:]

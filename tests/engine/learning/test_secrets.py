"""Nothing that a seat cannot know reaches its observation or its mask."""

import numpy as np
import pytest

import hustings
from hustings.learning import Observer
from hustings.testing import ConformanceError, check_game
from tests.engine.learning.games import BUILT_IN, HOUSE, for_each, moments, seats

WORLDS = 12


def arrays_of(observer):
    return lambda state, seat: b"".join(array.tobytes() for array in observer.batch([state], seat))


def find_leak(game, shown):
    """Return the first moment at which worlds that give a seat one view show it different things."""
    for state in moments(game, every=41):
        for seat in seats(game):
            view, true = state.view(seat), shown(state, seat)
            if any(shown(game.sample(view, seed), seat) != true for seed in range(WORLDS)):
                return state.move_number, seat
    return None


@for_each(BUILT_IN)
def test_equal_views_give_equal_observations_and_masks(game):
    assert find_leak(game, arrays_of(Observer(game))) is None


def rival(state, seat):
    return state.view(((seat or 0) + 1) % state.game.players)


def top_card(state, seat):
    trial = state.clone()
    if state.game.parse_move("draw") in trial.legal_moves():
        trial.apply("draw")
    return "paupers" in trial.view(state.seat or 0).me.hand


LEAKS = {
    "one card of a rival's hand": ("london", lambda state, seat: "paupers" in rival(state, seat).me.hand),
    "the top of the deck": ("london", top_card),
    "the number of the mover's legal moves": ("london", lambda state, seat: len(state.legal_moves())),
    "a rival's party": ("election", lambda state, seat: rival(state, seat).me.party == "orcs"),
    "a face-down joker": ("election", lambda state, seat: any(it.card == "joker" for it in rival(state, seat).votes)),
}


@pytest.mark.parametrize("leak", LEAKS)
def test_a_planted_leak_is_caught(leak):
    name, secret = LEAKS[leak]
    observer = Observer(hustings.load(name, 3))

    def leaky(state, seat):
        observation = observer.observe(state, seat)
        observation[observer.layout["round"]] += np.float32(secret(state, seat)) / 1024
        return observation.tobytes()

    assert find_leak(observer.game, leaky) is not None


@pytest.mark.tools
@for_each(HOUSE)
def test_the_conformance_kit_which_trusts_no_sampler_finds_no_leak_but_a_planted_one(game):
    arrays = arrays_of(Observer(game))
    check_game(game, moves=1, other_process=False, projections={"arrays": arrays})
    leak = {"the mover's arrays": lambda state, seat: arrays(state, state.seat)}
    with pytest.raises(ConformanceError, match="the mover's arrays"):
        check_game(game, moves=1, other_process=False, projections=leak)

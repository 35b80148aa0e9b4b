import math

import numpy as np
import pytest

from hustings import search
from hustings.learning import Observer
from tests.engine.searching import games
from tests.engine.searching.test_search import LONDON, both_games, choice, first_move


@both_games
def test_a_model_gets_batches_of_samples_that_follow_from_the_view(game):
    view, observer, batches = choice(game), Observer(game), []

    def evaluate(states):
        batches.append(states)
        return observer.batch(states)[1].astype(np.float32), np.zeros((len(states), game.players))

    found = search(game, view, simulations=50, seed=1, evaluate=evaluate, batch_size=8)
    (root,), *leaves = batches
    assert root.view(view.seat) == view
    assert [len(batch) for batch in leaves] == [8] * 6 + [2]
    assert found.moves_simulated == sum(state.move_number for batch in leaves for state in batch)
    assert all(state.events(None) and not state.over for state in leaves[-1])
    assert found == search(game, view, simulations=50, seed=1, evaluate=evaluate, batch_size=8)


@both_games
@pytest.mark.parametrize("lure", ["priors", "values"])
def test_either_priors_or_values_draw_the_search_to_a_move(game, lure):
    view = choice(game)
    wanted = search(game, view, simulations=0).candidates[-1].move

    def evaluate(states):
        priors, values = np.ones((len(states), game.move_count)), np.zeros((len(states), game.players))
        if lure == "priors":
            priors[:, wanted] = 100
        else:
            values[:, view.seat] = [0.5 * (state.moves[:1] == (wanted,)) for state in states]
        return priors, values

    assert search(game, view, simulations=200, seed=1, evaluate=evaluate, batch_size=4).best == wanted


def test_a_leafs_priors_guide_the_next_simulation_that_gets_there():
    def evaluate(states):
        return [[1, 0, 0] if state.move_number == 0 else [0, 0, 1] for state in states], [[0] * 4] * len(states)

    paths = []
    first_move(
        games.Crowd, 4, simulations=3, batch_size=1, evaluate=lambda it: paths.append(it[0].moves) or evaluate(it)
    )
    assert paths == [(), (0,), (0, 2), (0, 2, 2)]


def test_without_values_a_leaf_is_played_out_and_the_end_of_a_match_needs_no_model():
    def evaluate(states):
        assert not any(state.over for state in states)
        for state in states:
            state.playout()
        return None, None

    assert first_move(games.Crowd, 2, simulations=100, evaluate=evaluate).best.text == "c"


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (None, "must return a pair"),
        (([[1, 1]], None), f"priors must be None, or 1 by {LONDON.move_count}"),
        ((np.full((1, LONDON.move_count), -1.0), None), "not logits, but one is -1.0"),
        ((None, np.zeros(1)), "values must be None, or 1 by 3: a row for each state, and a number for each seat"),
        ((None, [[0, 0, 2]]), "values must be from -1, for last, to 1, but one is 2"),
        ((None, [[0, 0, math.nan]]), "but one is nan"),
        ((None, [[0, 0, "1"]]), "but one is '1'"),
    ],
)
def test_a_misshapen_answer_is_explained(answer, message):
    with pytest.raises(ValueError, match=message):
        search(LONDON, choice(LONDON), simulations=1, evaluate=lambda states: answer)

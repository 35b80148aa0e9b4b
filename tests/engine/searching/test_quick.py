import pytest

import hustings
from hustings import codes
from hustings.searching._worlds import CompiledWorld
from tests.engine.matches import walk

TABLES = [("london", 2), ("london", 4), ("election", 2), ("election", 6)]


@pytest.mark.parametrize(("name", "players", "least"), [("london", 2, 0.85), ("london", 4, 0.8), ("election", 2, 0.6)])
def test_quick_finishes_ahead_of_greedy(name, players, least):
    game, ahead = hustings.load(name, players), 0
    for seed in range(60):
        state, seat = game.new_state(seed), seed % players
        while not state.over:
            state.apply(state.suggest("quick" if state.seat == seat else "greedy", 0))
        ahead += sum(state.outcome.ranks[seat] < rank for rank in state.outcome.ranks)
    assert ahead >= least * 60 * (players - 1)


@pytest.mark.parametrize(("name", "players"), TABLES)
def test_a_nodes_key_and_priors_are_the_same_in_every_sample_of_the_movers_view(name, players):
    game, keys, views = hustings.load(name, players), set(), set()
    for state in walk(game, 1):
        if not state.over and state.move_number % 3 == 0:
            view = state.view(state.seat)
            world = CompiledWorld(game, [codes.QUICK], game.sampler(view))
            (only,) = {world.describe(seed) for seed in range(4)}
            keys.add(only[0])
            views.add(view)
    assert len(keys) == len(views) > 20


@pytest.mark.parametrize(("name", "moves", "scores"), [("london", 382, (68, 48, 18)), ("election", 322, (7, 6, 5))])
def test_quick_plays_alike_until_its_version_changes(name, moves, scores):
    state = hustings.load(name, 3).new_state(seed=7)
    assert (state.game.policies_version, state.playout(7, "quick"), state.outcome.scores) == (2, moves, scores)

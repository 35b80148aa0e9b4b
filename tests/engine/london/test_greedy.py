import pytest

import hustings
from hustings.london import Phase
from tests.engine.london.positions import in_every_phase


def test_greedy_beats_random_in_at_least_95_of_100_matches_for_two():
    game, wins = hustings.load("london", 2), 0
    for seed in range(200):
        state, greedy = game.new_state(seed), seed % 2
        while not state.over:
            state.apply(state.suggest("greedy" if state.seat == greedy else "random", seed << 20 | state.move_number))
        wins += state.outcome.winners == (greedy,)
    assert wins >= 190


@pytest.mark.parametrize("phase", [phase for phase in Phase if phase is not Phase.OVER])
def test_greedy_makes_the_same_move_in_every_sample_of_a_view(phase):
    for state in in_every_phase()[phase]:
        view = state.view(state.seat)
        assert {state.game.sample(view, seed).suggest() for seed in range(20)} == {state.suggest()}

import copy
import pickle

import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test, render_test, seed_test

import hustings
from hustings.learning import payoffs
from hustings.learning.pettingzoo import env as make
from tests.engine.learning.games import BUILT_IN, HOUSE, SeenDice, for_each


@pytest.mark.filterwarnings("error")
@for_each([*HOUSE, BUILT_IN[-1], SeenDice.load(3)])
def test_it_passes_pettingzoos_api_test_with_no_warning(game):
    api_test(make(game), num_cycles=1000)


@for_each(HOUSE)
def test_it_passes_pettingzoos_seed_test_and_render_test(game):
    seed_test(lambda: make(game))
    render_test(lambda render_mode=None: make(game, render_mode=render_mode))


@pytest.mark.tools
@for_each(HOUSE)
def test_it_plays_as_a_state_does_and_pays_each_agent_at_the_end(game):
    env, state, ends = pettingzoo.make("aec", f"hustings/{game.name}", players=3), game.new_state(7), {}
    env.reset(seed=7)
    for agent in env.agent_iter():
        seen, reward, over, _, info = env.last()
        if over:
            ends[agent] = reward, info["score"], info["rank"]
            env.step(None)
            continue
        assert (agent, reward) == (f"player_{state.seat}", 0)
        assert np.array_equal(seen["observation"], env.observer.observe(state))
        assert np.flatnonzero(seen["action_mask"]).tolist() == state.legal_moves()
        assert not env.observe(f"player_{(state.seat + 1) % 3}")["action_mask"].any()
        move = state.suggest()
        state.apply(move)
        env.step(move)
    outcome = state.outcome
    wanted = zip(payoffs(outcome), outcome.scores, outcome.ranks, strict=True)
    assert ends == dict(zip(env.possible_agents, wanted, strict=True))
    assert env.state_space.contains(env.state())
    assert np.array_equal(env.state().reshape(3, -1)[2], env.observer.observe(state, 2))


def test_a_seed_fixes_the_deals_of_later_resets_and_a_deal_can_be_given():
    env, deals = make("election"), []
    for seed in (0, None, None, 0, None):
        env.reset(seed=seed)
        deals.append(env.match.deal)
    assert deals[3:] == deals[:2]
    assert deals[0] != deals[1] != deals[2]
    env.reset(options={"deal": deals[2]})
    assert env.match.deal == deals[2]


def test_an_illegal_move_raises_and_changes_nothing_and_a_copy_is_independent():
    env = make("london")
    env.reset(seed=1)
    with pytest.raises(hustings.IllegalMoveError):
        env.step(0)
    twins = [copy.deepcopy(env), pickle.loads(pickle.dumps(env.unwrapped))]
    env.step("draw")
    assert [it.match.move_number for it in (env, *twins)] == [1, 0, 0]


def test_it_renders_what_a_spectator_sees(capsys):
    quiet, loud = make("election", render_mode="ansi"), make("election", render_mode="human")
    quiet.reset(seed=1)
    loud.reset(seed=1)
    assert quiet.render() == capsys.readouterr().out.strip() == str(quiet.match.view(None))
    with pytest.raises(ValueError, match="no render mode 'rgb_array'"):
        make("election", render_mode="rgb_array")
    with pytest.raises(ValueError, match="leave them out"):
        make(HOUSE[0], players=2)

import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import hustings
from hustings.learning.gymnasium import HustingsEnv, HustingsVectorEnv
from tests.engine.learning.games import VILLAGE, for_each
from tests.engine.learning.test_batch import DICE, SHORT
from tests.engine.learning.test_opponents import highest, lowest


@pytest.mark.parametrize("options", [{"players": 4}, {"opponents": highest, "seat": 1}])
@pytest.mark.parametrize("name", ["london", "election"])
def test_a_registered_environment_passes_gymnasiums_checks_with_no_warning(name, options):
    with warnings.catch_warnings(action="error"):
        check_env(gymnasium.make(f"hustings/{name}-v1", render_mode="ansi", **options).unwrapped)


@for_each([SHORT, DICE])
def test_an_episode_is_one_seats_match_and_ends_with_that_seats_last_view(game):
    env, seats = HustingsEnv(game, opponents=lowest), []
    for seed in (7, None, None):
        observation, info = env.reset(seed=seed)
        state, seat, over = game.new_state(deal=env._row._batch.deal(0)), info["seat"], False
        seats.append(seat)
        while True:
            while state.seat not in (seat, None):
                state.apply(state.legal_moves()[0])
            assert np.array_equal(observation, env.observer.observe(state, seat))
            assert over == state.over
            if over:
                break
            assert (
                info["action_mask"].nonzero()[0].tolist()
                == env.action_masks().nonzero()[0].tolist()
                == state.legal_moves()
            )
            state.apply(move := state.legal_moves()[-1])
            observation, reward, over, truncated, info = env.step(move)
        assert (reward, truncated) == (pytest.approx(hustings.learning.payoffs(state.outcome)[seat]), False)
        assert (tuple(info["scores"]), info["illegal_move"]) == (state.outcome.scores, False)
    assert len(set(seats)) > 1


def test_a_move_that_the_mask_forbids_loses_and_one_that_is_no_move_raises():
    env = HustingsEnv(SHORT)
    first = env.reset(seed=1)[1]["seat"]
    with pytest.raises(hustings.MalformedMoveError, match="not -3"):
        env.step(-3)
    _, reward, over, _, info = env.step(env.action_masks().argmin())
    assert (reward, over, info["illegal_move"], "scores" in info) == (-1, True, True, False)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    assert env.reset()[1]["seat"] == 1 - first


def test_a_loop_that_seeds_each_match_meets_every_seat():
    env = HustingsEnv("election", 3)
    assert {env.reset(seed=seed)[1]["seat"] for seed in range(12)} == {0, 1, 2}


def test_a_row_of_the_vector_environment_plays_as_gymnasiums_own_vector_of_one_does():
    options = {"edition": VILLAGE, "opponents": "random"}
    own = gymnasium.make_vec("hustings/election-v1", 5, **options)
    theirs = gymnasium.make_vec("hustings/election-v1", 1, "sync", **options)
    assert (type(own), own.metadata["autoreset_mode"]) == (HustingsVectorEnv, theirs.metadata["autoreset_mode"])
    ours, other, ends = own.reset(seed=3), theirs.reset(seed=3), 0
    for number in range(150):
        assert ours[0] in own.observation_space
        assert all(np.array_equal(one[0], two[0]) for one, two in zip(ours[:-1], other[:-1], strict=True))
        assert all(np.array_equal(ours[-1][key][0], rows[0]) for key, rows in other[-1].items())
        masks = ours[-1]["action_mask"]
        moves = masks.argmin(axis=1) if number == 70 else highest(None, masks)
        ours, other = own.step(moves), theirs.step(moves[:1])
        ends += ours[2][0]
    assert ends >= 2


def test_gymnasiums_vector_wrappers_and_a_partial_reset_work():
    env = gymnasium.wrappers.vector.RecordEpisodeStatistics(HustingsVectorEnv(SHORT, 3))
    _, info = env.reset(seed=0)
    while "episode" not in info:
        observations, rewards, ended, _, info = env.step(highest(None, info["action_mask"]))
    assert np.array_equal(info["episode"]["r"][ended], rewards[ended])
    after, _ = env.reset(options={"reset_mask": ended})
    assert (after != observations).any(axis=1).tolist() == ended.tolist()


@pytest.mark.tools
def test_maskable_ppo_trains_on_the_registered_environment_with_no_adapter(library):
    library("torch").set_num_threads(1)
    contrib, envs = library("sb3_contrib"), library("stable_baselines3.common.env_util")
    evaluate = library("sb3_contrib.common.maskable.evaluation").evaluate_policy
    options = {"edition": VILLAGE, "opponents": "random"}
    library("stable_baselines3.common.env_checker").check_env(gymnasium.make("hustings/election-v1", **options))
    env = envs.make_vec_env("hustings/election-v1", 16, seed=0, env_kwargs=options)
    model = contrib.MaskablePPO("MlpPolicy", env, n_steps=64, batch_size=256, n_epochs=4, learning_rate=3e-3, seed=0)
    before = evaluate(model, env, 200, deterministic=False)[0]
    assert evaluate(model.learn(20_000), env, 200)[0] > before + 0.15

    def earlier(observations, masks):
        return model.predict(observations, action_masks=masks)[0]

    contrib.MaskablePPO(
        "MlpPolicy", gymnasium.make("hustings/election-v1", edition=VILLAGE, opponents=earlier), n_steps=64
    ).learn(64)

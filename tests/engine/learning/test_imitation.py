import dataclasses

import numpy as np
import pytest

import hustings
from hustings import Replay, ReplayError
from hustings.learning import Observer, examples_of_policy, examples_of_replays, imitation, payoffs
from tests.engine.learning.games import HOUSE, for_each
from tests.engine.learning.test_batch import DICE, SHORT, same
from tests.engine.networks.random_networks import random_network


def played(game, seed, **keys):
    state = game.new_state(seed)
    state.playout(seed)
    return dataclasses.replace(Replay.of(state), **keys)


@for_each([HOUSE[0], DICE])
def test_each_row_is_one_move_as_its_mover_saw_it(game):
    replays, observer = [played(game, seed) for seed in range(2)], Observer(game)
    found = examples_of_replays(game, replays)
    assert np.bincount(found.matches).tolist() == [len(it.moves) for it in replays]
    for row, state in zip(np.flatnonzero(found.matches == 1), replays[1].states(), strict=False):
        assert np.array_equal(found.observations[row], observer.observe(state))
        assert found.masks[row].nonzero()[0].tolist() == state.legal_moves()
        assert (game.moves[found.moves[row]].text, found.seats[row]) == (
            replays[1].moves[state.move_number],
            state.seat,
        )
        assert found.payoffs[row] == pytest.approx(payoffs(replays[1].outcome)[state.seat])


def test_a_policys_examples_are_the_moves_that_it_makes():
    found = examples_of_policy(SHORT, "greedy", 3, seed=1)
    assert same(found, examples_of_policy(SHORT, "greedy", 3, seed=1))
    state = SHORT.new_state(hustings.Chance(1).below(1 << 64))
    state.playout(0, "greedy")
    assert tuple(found.moves[found.matches == 0]) == state.moves


@pytest.mark.parametrize("policy", ["search", random_network(SHORT)], ids=["search", "a network"])
def test_search_and_a_network_give_examples_of_whole_matches(policy):
    found = examples_of_policy(SHORT, policy, 2, seed=1)
    assert found.masks[np.arange(len(found.moves)), found.moves].all()
    assert (set(found.matches), np.isfinite(found.payoffs).all()) == ({0, 1}, True)


@pytest.mark.parametrize("below", ["", "replays/000"], ids=["a download", "an export"])
def test_a_folder_gives_the_chosen_bots_own_moves_in_the_order_of_its_matches(below, tmp_path):
    (tmp_path / below).mkdir(parents=True, exist_ok=True)
    replays = {
        2: played(SHORT, 1, names=("ann", "bob"), referee_moves=(0,)),
        10: played(SHORT, 2, names=("bob", "ann")),
    }
    for number, replay in replays.items():
        replay.save(tmp_path / below / f"match-{number}.json")
    (tmp_path / below / "._match-2.json").write_bytes(b"\0\5\26\7")
    (tmp_path / ("export.json" if below else "index.csv")).write_text("{}")
    (tmp_path / below / "result.json").write_text("{}")
    every, anns = examples_of_replays(SHORT, tmp_path), examples_of_replays(SHORT, str(tmp_path), bots="ann")
    assert np.bincount(every.matches).tolist() == [len(replays[2].moves) - 1, len(replays[10].moves)]
    assert same(anns, [rows[every.seats == every.matches] for rows in every])


def test_a_match_that_is_not_over_has_no_payoff():
    state = SHORT.new_state(1)
    state.playout(1, moves=3)
    assert np.isnan(examples_of_replays(SHORT, [Replay.of(state)]).payoffs).tolist() == [True] * 3


def test_what_cannot_be_learnt_from_is_refused_by_name(tmp_path, monkeypatch):
    good = played(SHORT, 1, names=("ann", "bob"))
    with pytest.raises(ReplayError, match="holds no replay"):
        examples_of_replays(SHORT, tmp_path)
    played(HOUSE[1], 1).save(tmp_path / "other.json")
    with pytest.raises(ReplayError, match=r"other\.json is of <Game election for 3>"):
        examples_of_replays(SHORT, tmp_path)
    with pytest.raises(ReplayError, match="replay 1: move 0 of the replay is wrong"):
        examples_of_replays(SHORT, [good, dataclasses.replace(good, moves=("send inn",))])
    with pytest.raises(ReplayError, match="no replay has a bot named 'anne'; did you mean 'ann'"):
        examples_of_replays(SHORT, [good], bots=["anne"])
    with pytest.raises(ValueError, match="did you mean 'quick'"):
        examples_of_policy(SHORT, "quik", 1)
    monkeypatch.setattr(imitation, "MOST_BYTES", 1 << 16)
    with pytest.raises(ValueError, match=r"take at most \d+ matches at a time"):
        examples_of_policy(SHORT, "random", 1 << 20)

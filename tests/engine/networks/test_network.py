import json
import pickle
import zipfile
from itertools import pairwise

import numpy as np
import pytest

import hustings
from hustings import NetworkError
from hustings.networks import Network, files
from tests.engine.learning.games import HOUSE, VILLAGE, LiarsDice, SeenDice, for_each
from tests.engine.networks.random_networks import random_network, random_weights, saved
from tests.engine.networks.test_features import live, read

SHORT, DICE = hustings.load("election", 2, VILLAGE), SeenDice.load(3)


def some_states(game):
    if game is DICE:
        state = game.new_state(1)
        state.playout(1, moves=1)
        return [game.new_state(0), state]
    return live(game, 150)[:12]


def by_the_drawing(weights, state):
    """The network as `weights.py` draws it, in dense numpy."""

    def sums(table, bags):
        indices, amounts, starts = bags.to_arrays()
        return [amounts[a:b] @ table[indices[a:b]] for a, b in pairwise(starts)]

    def layer(units, table):
        return np.maximum(units, 0) @ table[:-1] + table[-1]

    inputs = read(state)
    seen, secrets = sums(weights.facts, inputs.facts)
    odds = np.exp(np.array(sums(weights.cues, inputs.cues)) @ layer(layer(seen, weights.policy), weights.query))
    values = layer(layer(seen + secrets, weights.value), weights.outcome)[: state.game.players]
    return odds / odds.sum(), np.roll(values, state.seat).clip(-1, 1)


@for_each([*HOUSE, DICE])
def test_a_network_gives_what_its_drawing_says(game):
    weights, states = random_weights(game, width=192), some_states(game)
    for state, priors, values in zip(states, *Network(game, weights)(states), strict=True):
        odds, by_seat = by_the_drawing(weights, state)
        assert priors[state.legal_moves()] == pytest.approx(odds, abs=1e-4)
        assert priors.sum() == pytest.approx(1, abs=1e-4)
        assert values == pytest.approx(by_seat, abs=1e-4)


def test_moves_are_chosen_by_their_sharpened_odds():
    network, state = random_network(HOUSE[1]), HOUSE[1].new_state(1)
    state.apply(state.legal_moves()[1])
    odds = network([state])[0][0] ** 4
    shares = np.bincount(network.choose([state] * 4000, seed=1), minlength=len(odds)) / 4000
    assert shares == pytest.approx(odds / odds.sum(), abs=0.03)
    assert np.count_nonzero(shares) > 1


@for_each([SHORT, DICE])
def test_playing_on_gives_an_outcome_by_seed_and_leaves_the_state_alone(game):
    network, state = random_network(game), game.new_state(1)
    outcomes = [network.outcome(state, seed) for seed in (*range(20), 0)]
    assert (outcomes[0], state.move_number) == (outcomes[-1], 0)
    assert len(set(outcomes)) > 1
    state.playout(1)
    assert network.outcome(state) == state.outcome


@for_each([SHORT, HOUSE[0], DICE])
def test_a_search_takes_its_priors_from_a_network_and_repeats_by_seed(game):
    network, state = random_network(game), game.new_state(1)
    found, again = (hustings.search(game, state.view(0), simulations=20, seed=1, evaluate=network) for _ in range(2))
    assert (found, found.simulations) == (again, 20)
    priors = network([state])[0][0]
    assert [it.prior for it in found.candidates] == pytest.approx(
        [priors[it.move] for it in found.candidates], abs=1e-3
    )
    assert hustings.search(game, state.view(0), simulations=0, evaluate=network).best == priors.argmax()


def test_a_file_and_a_pickle_give_back_the_same_network(tmp_path):
    states, network = some_states(SHORT), random_network(SHORT)
    for other in (Network.load(SHORT, saved(tmp_path / "n.npz", SHORT)), pickle.loads(pickle.dumps(network))):
        assert all(map(np.array_equal, other(states), network(states)))


def rewritten(path, **changes):
    with np.load(path) as old:
        parts = dict(old)
    label = json.loads(str(parts["label"])) | changes.pop("label", {})
    np.savez(path, **parts | {"label": json.dumps(label)} | changes)


def bomb(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("facts.npy", bytes(2 << 20))


DAMAGE = {
    "No such file": lambda path: path.unlink(),
    "it is damaged": lambda path: path.write_bytes(path.read_bytes()[:5000]),
    "is not a network": lambda path: path.write_text("version https://git-lfs.github.com/spec/v1"),
    "not a network that": lambda path: np.savez(path, weights=np.zeros(3)),
    "or is not a": lambda path: rewritten(path, cues=np.array([print], object)),
    "format 2, and this Hustings reads format 1": lambda path: rewritten(path, label={"format": 2}),
    "trained for 'london', not for election": lambda path: rewritten(path, label={"game": "london"}),
    "another edition": lambda path: rewritten(path, label={"edition": "0"}),
    "train it again": lambda path: rewritten(path, label={"features_version": 0}),
    "trained for 3, 4 players, not for 2": lambda path: rewritten(path, label={"players": [3, 4]}),
    "do not have the shapes": lambda path: rewritten(path, cues=np.zeros((3, 64))),
    "shapes of a network": lambda path: rewritten(path, facts=np.zeros(())),
    "not finite": lambda path: rewritten(path, query=np.full((65, 64), np.nan)),
    "unpacks to more than 1 MiB": bomb,
}


@pytest.mark.parametrize("complaint", DAMAGE)
def test_a_file_that_is_damaged_or_for_another_table_is_refused_with_its_name_and_the_cause(
    complaint, tmp_path, monkeypatch
):
    monkeypatch.setattr(files, "MOST_BYTES", 1 << 20)
    DAMAGE[complaint](path := saved(tmp_path / "n.npz", SHORT))
    with pytest.raises(NetworkError, match=f"n.npz: .*{complaint}"):
        Network.load(SHORT, path)


def test_mistakes_in_using_a_network_are_named():
    network, over = random_network(SHORT), SHORT.new_state(1)
    view, other = over.view(0), HOUSE[1].new_state(1)
    over.playout(1)
    for kind, complaint, mistake in [
        (TypeError, "game.sample", lambda: network([view])),
        (ValueError, "the match is over", lambda: network.choose([over])),
        (ValueError, "but the state is of", lambda: network.outcome(other)),
        (
            ValueError,
            "but the search is of",
            lambda: hustings.search(HOUSE[1], other.view(0), simulations=1, evaluate=network),
        ),
        (NetworkError, "define LiarsDice.encoding", lambda: random_network(LiarsDice.load(2))),
        (NetworkError, "hustings train election --players 2 --edition FILE", lambda: Network.load(SHORT)),
        (NetworkError, "--edition house-1", lambda: Network.load(hustings.load("election", 4, "house-1"))),
    ]:
        with pytest.raises(kind, match=complaint):
            mistake()

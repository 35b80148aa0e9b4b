"""`hustings train`, in miniature."""

import json
import os
import signal
import subprocess

import numpy as np
import pytest
from typer.testing import CliRunner

import hustings
from hustings.learning import payoffs
from hustings.networks import Network
from hustings_service.cli.app import app
from tests.engine.learning.games import HOUSE, VILLAGE, SeenDice
from tests.engine.networks.random_networks import random_weights, saved
from tests.engine.networks.test_features import live, read
from tests.service.command import HUSTINGS, wait_for, write_cup
from tests.service.command import hustings as command

SHORT = hustings.load("election", 2, VILLAGE)
TINY = ["election", "--edition", VILLAGE, "--width", 64]


def train(*words):
    return CliRunner().invoke(app, ["train", *map(str, words)])


@pytest.fixture
def training(library):
    return library("hustings.training")


@pytest.mark.tools
def test_self_play_learns_to_beat_quick_and_its_folder_enters_a_tournament_as_it_is(training, tmp_path):
    done = train(*TINY, "--moves", 400_000, "--out", tmp_path / "mine", "--json")
    report = json.loads(done.stdout)
    assert sorted(report) == ["against", "folder", "matches", "moves", "results", "seconds"]
    assert (report["against"], report["results"]["2"] > 0.6) == ("quick", True)
    assert len(list((tmp_path / "mine" / "checkpoints").glob("*.npz"))) == 10 == done.stderr.count("against quick") + 1

    (tmp_path / "no-torch" / "torch").mkdir(parents=True)
    (tmp_path / "no-torch" / "torch" / "__init__.py").write_text("raise ModuleNotFoundError('no torch', name='torch')")
    without_torch = os.environ | {"PYTHONPATH": str(tmp_path / "no-torch")}
    mine = {"folder": "mine", "params": {"simulations": 16}, "env": ["PYTHONPATH"]}
    bots = {"mine": mine, "random": {"builtin": "random"}}
    cup = write_cup(tmp_path, bots, game="election", edition=str(VILLAGE), deals=8, seed=1)
    first = json.loads(command("run", cup, "--json", env=without_torch).stdout)["standings"][0]
    assert (first["bot"], first["strikes"], first["wins"] >= 0.8 * first["matches"]) == ("mine", 0, True)
    refused = command("train", "london", "--out", tmp_path / "other", env=without_torch)
    assert (refused.returncode, "pip install 'hustings[train]'" in refused.stderr) == (1, True)


@pytest.mark.tools
def test_the_same_moves_and_seed_give_the_same_network_and_more_moves_go_on_from_it(training, tmp_path):
    def weights(name, moves, *words):
        assert train(*TINY, "--moves", moves, "--out", tmp_path / name, *words).exit_code == 0
        return Network.load(SHORT, tmp_path / name / "network.npz")._weights.policy

    first = weights("a", 80_000)
    assert np.array_equal(first, weights("b", 80_000))
    assert np.array_equal(first, weights("a", 80_000))
    assert not np.array_equal(first, weights("c", 80_000, "--seed", 1))
    assert 0 < abs(weights("a", 88_000) - first).max() < 0.02
    other = train(*TINY, "--out", tmp_path / "a", "--seed", 1)
    assert (other.exit_code, "holds a run with another --seed, 0" in other.stderr) == (2, True)
    (tmp_path / "a" / "checkpoints" / "state.pt").write_bytes(b"PK")
    assert "is damaged; train into another folder, with --start" in train(*TINY, "--out", tmp_path / "a").stderr
    (tmp_path / "a" / "checkpoints" / "state.pt").unlink()
    assert "has a network, but no run to resume" in train(*TINY, "--out", tmp_path / "a").stderr


@pytest.mark.tools
def test_a_new_network_for_london_does_not_fall_far_below_the_policy_that_it_begins_as(training, tmp_path):
    run, results = training.Run(training.Plan((HOUSE[0].load(2),), None, None, 64, 0), tmp_path), []
    while run.spent.moves < 650_000:
        run.update(0)
        if run.spent.moves % (10 * 8192) == 0:
            results += run.results(100)
    assert len(results) > 5
    assert min(results) > 0.25


@pytest.mark.tools
def test_training_against_a_fixed_network_finds_how_to_beat_it(training, tmp_path):
    rival = saved(tmp_path / "rival.npz", SHORT)
    done = train(*TINY, "--start", rival, "--against", rival, "--moves", 120_000, "--out", tmp_path / "mine", "--json")
    assert json.loads(done.stdout)["results"]["2"] > 0.7


@pytest.mark.tools
def test_ctrl_c_saves_what_has_been_learnt(library, tmp_path):
    library("torch")
    words = ["train", *TINY, "--minutes", 2, "--out", tmp_path]
    with subprocess.Popen([*HUSTINGS, *map(str, words)], stderr=subprocess.PIPE, text=True) as process:
        wait_for((tmp_path / ".gitignore").exists)
        assert "is using" in train(*TINY, "--out", tmp_path).stderr
        process.send_signal(signal.SIGINT)
        assert "The same command resumes" in process.stderr.read()
    assert process.returncode == 130
    assert Network.load(SHORT, tmp_path / "network.npz").game == SHORT


@pytest.mark.tools
def test_a_game_in_plain_python_is_trained_from_its_observations(training, tmp_path):
    run = training.Run(training.Plan((SeenDice.load(2),), "random", None, 64, 0), tmp_path)
    before = run.results(600)[0]
    for update in range(6):
        run.update(update / 6)
    assert run.results(600)[0] > before + 0.1
    with pytest.raises(hustings.NetworkError, match="plays at one size of table"):
        training.Run(training.Plan((SeenDice.load(2), SeenDice.load(3)), None, None, 64, 0), tmp_path)


@pytest.mark.tools
@pytest.mark.parametrize("game", HOUSE, ids=str)
def test_the_model_that_learns_is_the_network_that_plays_and_its_gradients_are_true(training, library, game):
    weights, state = random_weights(game), live(game, 60)[4]
    model, torch = training.model.Model(weights), library("torch")
    (logs, values), (priors, by_seat) = model(read(state)), Network(game, weights)([state])
    assert logs.exp().tolist() == pytest.approx(priors[0, state.legal_moves()], abs=1e-4)
    assert values[0, : game.players].roll(state.seat).clamp(-1, 1).tolist() == pytest.approx(by_seat[0], abs=1e-4)

    bags, table = read(state).facts, torch.tensor(weights.facts, requires_grad=True)
    indices, amounts, starts = map(torch.from_numpy, bags.to_arrays())
    theirs = torch.nn.functional.embedding_bag(indices, table, starts[:-1], mode="sum", per_sample_weights=amounts)
    ours, pull = training.model._BagSums.apply(table, bags), torch.rand(theirs.shape)
    assert torch.allclose(*(torch.autograd.grad(sums, table, pull)[0] for sums in (ours, theirs)), atol=1e-5)


@pytest.mark.tools
def test_training_rewards_an_end_as_a_search_does(training):
    game = HOUSE[0]
    (ended := game.new_state(1)).playout(1, "quick")
    before = hustings.Replay.of(ended).at(ended.move_number - 1)
    found = hustings.search(game, before.view(before.seat), simulations=200, seed=1, policy="random")
    (last,) = [it for it in found.candidates if it.move == ended.moves[-1]]
    scores, shares = np.array([ended.outcome.scores]), np.array([payoffs(ended.outcome)])
    assert training.experience.rewards(scores, shares, game.usual_lead)[0, before.seat] == pytest.approx(
        last.value, abs=1e-3
    )


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["--minutes", 1, "--moves", 5], "not both"),
        (["--minutes", "nan"], "above 0"),
        (["--width", 100], "multiple of 64"),
        (["--players", 7], "2 to 4 players"),
        (["--against", "quik"], "did you mean 'quick'"),
        (["--start", "quick"], "champion or a network's .npz file"),
        ([], "is not an empty folder"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(words, complaint, tmp_path):
    (tmp_path / "bot.py").write_text("mine")
    (tmp_path / "checkpoints").mkdir()
    done = train("london", "--out", tmp_path, *words)
    assert (done.exit_code, complaint in done.stderr) == (2, True), done.stderr
    assert [path.read_text() for path in tmp_path.rglob("*.*")] == ["mine"]

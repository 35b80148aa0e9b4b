"""Networks of random weights, which need no training library."""

import numpy as np
import pytest

import hustings
from hustings.networks import Network, files, network
from hustings.networks.reading import features_of
from hustings.networks.weights import Weights, shapes


def random_weights(game, width=64, seed=0):
    features, dice = features_of(game), np.random.default_rng(seed)
    sizes = shapes(features.fact_count, features.cue_count, features.places, width)
    # At half precision, so that a file holds them exactly.
    return Weights(**{name: dice.normal(0, 0.12, size).astype("f2").astype("f4") for name, size in sizes.items()})


def random_network(game, width=64, seed=0):
    return Network(game, random_weights(game, width, seed))


def saved(path, *games, seed=0):
    files.write(path, games, random_weights(games[0], seed=seed), moves=0)
    return path


@pytest.fixture
def champions(tmp_path, monkeypatch):
    """Gives both games a champion, whose network mostly takes `quick`'s advice, as a new one does."""
    for name in ("london", "election"):
        games = [hustings.load(name, players) for players in hustings.load(name).player_counts]
        weights = Weights._make(table / 4 for table in random_weights(games[0]))
        weights.query[-1, 0], hints = 1, features_of(games[0]).hints
        weights.cues[:hints, 0] = -np.arange(hints)
        files.write(tmp_path / f"{name}.npz", games, weights, moves=0)
        monkeypatch.setattr(type(games[0]), "champion", str(tmp_path / f"{name}.npz"))
    network._shipped.cache_clear()
    yield
    network._shipped.cache_clear()

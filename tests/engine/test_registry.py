import importlib.metadata
import os
import subprocess
import sys
from pathlib import Path

import pytest

import hustings
from hustings import registry
from tests.engine.matches import recorded


@pytest.mark.parametrize("name", registry._BUILT_IN)
def test_every_built_in_game_has_playthroughs_at_every_table_size(name):
    assert {match["players"] for match in recorded(name)} == set(hustings.load(name).player_counts)


def test_the_compiled_rules_are_loaded():
    assert hustings.compiled


@pytest.mark.parametrize("name", registry._BUILT_IN)
def test_a_game_is_loaded_played_and_searched_with_only_the_standard_library(name):
    program = f"""
import hustings
state = hustings.load({name!r}).new_state(seed=1)
state.apply(hustings.search(state.game, state.view(state.seat), simulations=2).best)
list(hustings.Replay.of(state).tell())
"""
    # Without `site`, only the standard library can be found.
    environment = os.environ | {"PYTHONPATH": str(Path(hustings.__file__).parents[1])}
    subprocess.run([sys.executable, "-S", "-c", program], env=environment, check=True)


def test_the_version_is_the_distributions():
    assert hustings.__version__ == importlib.metadata.version("hustings")


def test_a_game_is_for_its_fewest_players_unless_told():
    assert "london" in hustings.games()
    assert (hustings.load("london").players, hustings.load("london", 4).players) == (2, 4)


def test_an_unknown_game_is_refused_with_the_nearest_name():
    with pytest.raises(hustings.UnknownGameError, match="there is no game 'Londres'; did you mean 'london'"):
        hustings.load("Londres")


@pytest.mark.parametrize("players", [1, 5, 2.0, "3", True])
def test_a_wrong_number_of_players_is_refused_with_the_range(players):
    with pytest.raises(hustings.PlayerCountError, match="london is for 2 to 4 players"):
        hustings.load("london", players)


@pytest.mark.parametrize(
    ("target", "complaint"),
    [
        ("no_such_module:Game", "which fails: No module named"),
        ("json:JSONDecoder", "must be a subclass of hustings.Game"),
        ("hustings.london:London", "whose name is 'third'"),
    ],
)
def test_a_broken_entry_point_is_reported(tmp_path, monkeypatch, target, complaint):
    info = tmp_path / "third-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: third\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[hustings.games]\nthird = {target}\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert "third" in hustings.games()
    with pytest.raises(hustings.UnknownGameError, match=complaint):
        hustings.load("third")

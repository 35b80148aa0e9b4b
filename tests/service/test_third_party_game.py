import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.service.command import hustings, write_cup

EXAMPLE = Path(__file__).parents[2] / "examples/liars-dice"
CAUTIOUS = """
from hustings_bots import Bot, run

class Cautious(Bot):
    def move(self, turn):
        def wins(move):
            states = [self.game.sample(turn.view, self.random.getrandbits(64)) for _ in range(8)]
            for state in states:
                state.apply(move)
                state.playout(self.random.getrandbits(64))
            return sum(state.outcome.ranks[self.seat] == 1 for state in states)

        return max(turn.moves[:6], key=wins)

run(Cautious)
"""


@pytest.mark.tools
def test_a_game_from_another_package_is_installed_played_over_grpc_rated_and_told(tmp_path):
    source, site = shutil.copytree(EXAMPLE, tmp_path / "source"), tmp_path / "site"
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "--target", site, source], check=True, capture_output=True)
    (tmp_path / "cautious.py").write_text(CAUTIOUS)
    bots = {"cautious": {"command": "python cautious.py"}, "random": {"builtin": "random"}}
    cup = write_cup(tmp_path, bots, game="liars-dice", deals=20, seed=1)
    assert "there is no game 'liars-dice'" in hustings("run", cup).stderr

    installed = os.environ | {"PYTHONPATH": str(site)}
    result = json.loads(hustings("run", cup, "--json", env=installed).stdout)
    best, worst = result["standings"]
    assert (result["matches"], best["bot"], best["strikes"], worst["strikes"]) == (40, "cautious", 0, 0)
    assert best["low"] > worst["high"]
    assert "wins." in hustings("replay", cup, "--match", 1, env=installed).stdout

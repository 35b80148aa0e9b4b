import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.engine.learning.games import EXAMPLES
from tests.service.command import hustings


@pytest.mark.tools
def test_the_example_learns_to_beat_random_in_a_tournament(tmp_path):
    folder = shutil.copytree(EXAMPLES / "learning", tmp_path / "learning", ignore=shutil.ignore_patterns("*.npz"))
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    subprocess.run([sys.executable, folder / "train.py", "--updates", "200"], env=one_thread, check=True)
    cup = folder / "cup.toml"
    without_greedy = cup.read_text(encoding="utf-8").rpartition("[[bots]]")[0]
    cup.write_text("seed = 1\n" + without_greedy.replace("deals = 20", "deals = 8"), encoding="utf-8")
    first = json.loads(hustings("run", cup, "--json").stdout)["standings"][0]
    # Untrained, it plays at random, and would win 13 of 16 once in a hundred tries.
    assert (first["bot"], first["matches"], first["strikes"]) == ("learner", 16, 0)
    assert first["wins"] >= 13

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from benchmarks.sealed_ray import SEALED, run_sealed


@pytest.mark.tools
@pytest.mark.timeout(420)
def test_on_a_real_cluster_of_two_nodes(tool, tmp_path):
    tool("bwrap")
    give_up = pytest.fail if "CI" in os.environ else pytest.skip
    if find_spec("ray") is None:
        give_up("Ray is not installed")
    trial = subprocess.run([*SEALED, "true"], capture_output=True, text=True, check=False)
    if trial.returncode:
        give_up(f"no network namespace can be made: {trial.stderr}")
    inner = [sys.executable, "-m", "pytest", "-q", "-x", "--timeout=0", f"--basetemp={tmp_path}"]
    result = run_sealed([*inner, Path(__file__).with_name("sealed_in.py")], capture_output=True, timeout=400)
    assert result.returncode == 0, result.stdout + result.stderr

"""Ray asks for clouds' metadata addresses as it starts, so its tests run in a namespace with nothing but loopback."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

SEALED = ["--dev-bind", "/", "/", "--unshare-net", "--unshare-pid", "--proc", "/proc", "--die-with-parent"]
"""With a namespace of processes too, so that none of Ray's outlives the test."""
QUIET = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0"}


@pytest.mark.tools
@pytest.mark.timeout(420)
def test_on_a_real_cluster_of_two_nodes(tool, tmp_path):
    sealed, give_up = [tool("bwrap"), *SEALED], pytest.fail if "CI" in os.environ else pytest.skip
    if find_spec("ray") is None:
        give_up("Ray is not installed")
    trial = subprocess.run([*sealed, "true"], capture_output=True, text=True, check=False)
    if trial.returncode:
        give_up(f"no network namespace can be made: {trial.stderr}")
    (tmp_path / "ray_bootstrap_config.yaml").write_text("{}\n")
    own = ("RAY_", "HUSTINGS_", "XDG_", "PYTEST_XDIST")
    kept = {
        name: value for name, value in os.environ.items() if not name.startswith(own) and "proxy" not in name.lower()
    }
    inner = [sys.executable, "-m", "pytest", "-q", "-x", "--timeout=0", f"--basetemp={tmp_path / 'inner'}"]
    result = subprocess.run(
        [*sealed, *inner, Path(__file__).with_name("sealed_in.py")],
        env=kept | QUIET | {"HOME": str(tmp_path)},
        capture_output=True,
        text=True,
        timeout=400,
        check=False,
    )
    assert result.returncode == 0, result.stdout + result.stderr

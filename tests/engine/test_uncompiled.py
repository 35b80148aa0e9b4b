"""C checks no index, so the same sources are run as Python, which checks every one."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import hustings
from hustings import registry
from tests.engine.traces import traces

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def run_uncompiled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("uncompiled")
    left_out = shutil.ignore_patterns("*.so", "*.pyd", "__pycache__")
    shutil.copytree(Path(hustings.__file__).parent, folder / "hustings", ignore=left_out)

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(folder)}
        command = [sys.executable, "-m", *arguments]
        done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout[-6000:] + done.stderr[-2000:]
        return done.stdout

    return run


@pytest.mark.tools
@pytest.mark.parametrize("name", registry._BUILT_IN)
def test_a_games_own_tests_pass_uncompiled_with_every_index_checked(run_uncompiled, name):
    # These repeat one path many times, and what they show follows from the next test.
    options = ["-qx", "-p", "no:cacheprovider", "-k", "not (beats_random or about_as_likely or test_secrets)"]
    report = run_uncompiled("tests.engine.uncompiled", f"tests/engine/{name}", *options)
    assert " passed" in report


def test_compiled_and_uncompiled_give_the_same_playouts_and_samples_by_seed(run_uncompiled):
    assert json.loads(run_uncompiled("tests.engine.traces")) == {"compiled": False, "traces": traces()}

import importlib
import os
import shutil
import sys

import pytest

pytest_plugins = ["tests.postgres"]
# The group `test` leaves OpenSpiel out where it has no wheel.
collect_ignore = ["engine/learning/test_openspiel.py"] if sys.version_info >= (3, 15) else []


@pytest.fixture
def tool(request):
    """Gives a program's path. Without it the test is skipped, but in CI, which must run every test, it fails."""
    assert request.node.get_closest_marker("tools"), "a test that needs another program must be marked `tools`"

    def find(name):
        path = shutil.which(name)
        if path is None:
            (pytest.fail if "CI" in os.environ else pytest.skip)(f"{name} is not installed")
        return path

    return find


@pytest.fixture
def library(request):
    """Gives a module that `make test` does without, on the same terms."""
    assert request.node.get_closest_marker("tools"), "a test that needs a large library must be marked `tools`"
    return importlib.import_module if "CI" in os.environ else pytest.importorskip

"""C checks no index, so features and networks are run as Python too, which checks every one."""

import pytest

from tests.engine.test_uncompiled import run_uncompiled  # noqa: F401


@pytest.mark.tools
def test_the_tests_of_features_and_networks_pass_uncompiled_with_every_index_checked(run_uncompiled):  # noqa: F811
    chosen = "drawing or priors or playing_on or transposed or (room and (6 or 4 or custom))"
    options = ["-qx", "-p", "no:cacheprovider", "-k", chosen]
    assert " passed" in run_uncompiled("tests.engine.uncompiled", "tests/engine/networks", *options)

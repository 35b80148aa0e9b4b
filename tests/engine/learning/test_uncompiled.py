"""C checks no index, so the observations and the batch are run as Python too, which checks every one."""

import json

import pytest

from tests.engine.learning.traces import traces
from tests.engine.test_uncompiled import run_uncompiled  # noqa: F401


@pytest.mark.tools
def test_compiled_and_uncompiled_batches_give_the_same_arrays_by_seed(run_uncompiled):  # noqa: F811
    assert json.loads(run_uncompiled("tests.engine.learning.traces")) == {"compiled": False, "traces": traces()}


@pytest.mark.tools
def test_the_observers_and_the_batchs_tests_pass_uncompiled_with_every_index_checked(run_uncompiled):  # noqa: F811
    files = [f"tests/engine/learning/test_{name}.py" for name in ("observer", "batch")]
    options = [
        "-qx",
        "-p",
        "no:cacheprovider",
        "-k",
        "(rebuilt or self_play or refused or buffer or kept) and not london-2",
    ]
    assert " passed" in run_uncompiled("tests.engine.uncompiled", *files, *options)

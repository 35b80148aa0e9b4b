"""Calls from Python in a process that was forked, as `multiprocessing` and notebooks' tools do."""

import json
import subprocess
import sys

import pytest

from tests.service.rig import PATIENT, short_edition

pytestmark = [pytest.mark.tools, pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks by default")]

SCRIPT = """
import json, multiprocessing, sys
import hustings_service
keys = json.loads(sys.argv[1])

def compare():
    try:
        return hustings_service.compare("london", "random", "greedy", deals=1, cores=1, **keys).decision
    except hustings_service.SetupError as error:
        return str(error)

def in_a_fork():
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply_async(compare).get(100)

print(json.dumps([in_a_fork(), compare(), in_a_fork(), compare()]))
"""


def test_a_fork_plays_unless_its_parent_has_and_is_then_told_at_once_what_to_do():
    keys = json.dumps({"edition": short_edition(), "clock": PATIENT})
    done = subprocess.run([sys.executable, "-c", SCRIPT, keys], capture_output=True, text=True, check=False)
    early, parent, late, parent_again = json.loads(done.stdout)
    assert early == parent == parent_again == "undecided"
    assert 'use threads, or start workers with multiprocessing.get_context("spawn")' in late

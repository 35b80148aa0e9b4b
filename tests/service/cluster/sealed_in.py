"""The tests that `test_ray` runs inside its namespace. They share one cluster, and go in order."""

import contextlib
import json
import os
import tempfile
from pathlib import Path
from unittest import mock

import psutil
import pytest

from tests.service.cluster.nearby import outcomes
from tests.service.cluster.test_ray import QUIET
from tests.service.command import hustings, started, stored_records, wait_for, write_cup
from tests.service.launch.scripts import counted, script


class Nodes:
    """Ray's own cluster for tests, which has a raylet for each node. Its token is made in the temporary home."""

    def __init__(self, folder):
        from ray.cluster_utils import Cluster

        self.ray, self._folder, self._nodes = Cluster(), folder, {}

    def start(self, name, **variables):
        with mock.patch.dict(os.environ, HUSTINGS_WORKER_DATA=str(self._folder / name), **variables):
            self._nodes[name] = self.ray.add_node(num_cpus=1, object_store_memory=100 << 20, include_dashboard=False)

    def kill(self, name):
        """As a loss of power would, with the bots first."""
        node = self._nodes.pop(name)
        for process in reversed(psutil.Process(node.all_processes["raylet"][0].process.pid).children(recursive=True)):
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        self.ray.remove_node(node, allow_graceful=False)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    assert [name for name, facts in psutil.net_if_stats().items() if facts.isup] == ["lo"]
    assert QUIET.items() <= os.environ.items()
    assert (Path.home() / "ray_bootstrap_config.yaml").read_text() == "{}\n"
    # The paths of Ray's sockets must be short.
    with (
        tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as scratch,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("RAY_TMPDIR", scratch)
        # By default it takes half a minute to be sure that a node is dead.
        patch.setenv("RAY_health_check_period_ms", "1000")
        nodes = Nodes(tmp_path_factory.mktemp("nodes"))
        try:
            nodes.start("first")
            yield nodes
        finally:
            nodes.ray.shutdown()


def test_a_tournament_that_loses_a_node_has_the_results_of_a_local_run(cluster, tmp_path):
    # On the second node it stops in the middle of a match, so that there is certain to be one to lose.
    move = f"""
        if "second" in os.getcwd() and self.moves == 2:
            count("{tmp_path}/stuck")
            time.sleep(100)
        if "first" in os.getcwd():
            wait_for(Path("{tmp_path}/stuck").exists)
        return turn.moves[int(Path("built").read_text()) % len(turn.moves)]
    """
    script(tmp_path, "ada", before=f"count('{tmp_path}/starts')", start="print('in', os.getcwd())", move=move)
    (tmp_path / "ada" / "bot.toml").write_text("command = 'python bot.py'\nbuild = ['sh', '-c', 'echo 7 > built']\n")
    bots = {"ada": {"folder": "ada"}, "greedy": {"builtin": "greedy"}}
    file = write_cup(tmp_path, bots, seed=3, deals=5, clock={"move": "90s"})
    cluster.start("second")
    with started(tmp_path, "run", file, "--ray", cluster.ray.address, "--json", "--data", tmp_path / "spread") as run:
        wait_for(
            lambda: (counted(tmp_path / "stuck") and run.logs("match finished")) or run.process.poll() is not None, 150
        )
        cluster.kill("second")
        assert run.process.wait(120) == 0, run.stderr
    # One to try it on the runner's machine, and one for all the matches of each node.
    assert len(counted(tmp_path / "starts")) == 3
    assert len(run.logs("node in use")) == 2
    assert [line["event"] for line in run.logs() if line["level"] != "info"] == [
        "worker lost, so its match is played again"
    ]
    assert all(line.startswith("{") for line in run.stderr.splitlines())
    assert sorted(line["match"] for line in run.logs("match finished") if "node" in line) == list(range(1, 11))
    for number in range(1, 11):
        assert "first/builds" in (tmp_path / f"spread/logs/Cup/ada/match-{number}.log").read_text()

    local = hustings("run", file, "--json", "--data", tmp_path / "local")
    assert outcomes(stored_records(tmp_path / "spread")) == outcomes(stored_records(tmp_path / "local"))
    standings = [
        [(it["bot"], it["elo"], it["matches"], it["strikes"], it["forfeits"]) for it in json.loads(text)["standings"]]
        for text in (run.stdout, local.stdout)
    ]
    assert standings[0] == standings[1]
    assert [row[2:] for row in standings[0]] == [(10, 0, 0)] * 2


def test_a_comparison_passes_over_a_node_that_has_no_hustings(cluster, tmp_path):
    (tmp_path / "hustings_service.py").write_text("raise ImportError('not here')")
    cluster.start("bare", PYTHONPATH=str(tmp_path))
    words = ["compare", "london", "greedy", "random", "--deals", 4, "--seed", 1, "--clock", "move=20s", "--json"]
    spread, local = hustings(*words, "--ray", "auto"), hustings(*words)
    (warning,) = [json.loads(line) for line in spread.stderr.splitlines() if "node set aside" in line]
    assert "no Hustings that works (ImportError: not here)" in warning["cause"]
    assert (spread.returncode, json.loads(spread.stdout)["elo"]) == (local.returncode, json.loads(local.stdout)["elo"])

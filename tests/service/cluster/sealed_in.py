"""The tests that `test_ray` runs inside its namespace. They share one cluster, and go in order."""

import json

import psutil
import pytest

from benchmarks.sealed_ray import nodes
from tests.service.cluster.nearby import outcomes
from tests.service.command import hustings, started, stored_records, wait_for, write_cup
from tests.service.launch.scripts import RANDOM, alive, counted, script


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with nodes(tmp_path_factory.mktemp("nodes")) as cluster:
        cluster.start("first")
        yield cluster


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
    with started(tmp_path, "run", file, "--ray", cluster.address, "--json", "--data", tmp_path / "spread") as run:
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


def test_a_runner_that_is_killed_leaves_no_bot_and_no_driver(cluster, tmp_path):
    bots = {"ada": script(tmp_path, "ada", move=f"count('{tmp_path}/asked'); time.sleep(200)"), "b": RANDOM}
    with started(tmp_path, "serve", write_cup(tmp_path, bots), "--ray", cluster.address) as run:
        bot = wait_for(lambda: counted(tmp_path / "asked"), 150)
        family = alive([*bot, *psutil.Process(run.process.pid).children()])
        assert any("hustings_service.cluster.driver" in process.cmdline() for process in family)
    wait_for(lambda: not alive(family))


def test_a_comparison_passes_over_a_node_that_has_no_hustings(cluster, tmp_path):
    (tmp_path / "hustings_service.py").write_text("raise ImportError('not here')")
    cluster.start("bare", PYTHONPATH=str(tmp_path))
    words = ["compare", "london", "greedy", "random", "--deals", 4, "--seed", 1, "--clock", "move=20s", "--json"]
    spread, local = hustings(*words, "--ray", "auto"), hustings(*words)
    (warning,) = [json.loads(line) for line in spread.stderr.splitlines() if "node set aside" in line]
    assert "no Hustings that works (ImportError: not here)" in warning["cause"]
    assert (spread.returncode, json.loads(spread.stdout)["elo"]) == (local.returncode, json.loads(local.stdout)["elo"])

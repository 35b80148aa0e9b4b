import asyncio
import os
import signal

import pytest

from hustings_service.cluster import link, pool, tournament_workers
from hustings_service.errors import PlayError, SetupError
from hustings_service.launch import launcher
from hustings_service.options import Options
from hustings_service.server import Server
from tests.service.cluster.nearby import metric, played, spread
from tests.service.launch.scripts import RANDOM, counted, events, kinds, script
from tests.service.rig import until

tools = pytest.mark.tools
PAIR = {"a": RANDOM, "b": RANDOM}


def stalling(folder, times=1):
    """A table with a bot that stops in the middle of its first matches, until there is a file `go`."""
    move = f"if self.moves == 2 and count('{folder}/turns') <= {times}: wait_for(Path('{folder}/go').exists)"
    return {"ada": script(folder, "ada", move=move), "b": RANDOM}


@tools
@pytest.mark.parametrize("duplicate", [False, True])
async def test_a_lost_match_is_played_again_once_on_new_cards_unless_play_is_duplicate(tmp_path, nearby, duplicate):
    nearby.add("one")
    async with spread(tmp_path, stalling(tmp_path), duplicate=duplicate) as rig:
        await until((tmp_path / "turns").exists)
        nearby.kill("one")
        nearby.add("two")
        records = await rig.finish()
    assert [(it.pairing.number, it.pairing.attempt > 0) for it in records] == [(1, not duplicate), (2, False)]
    assert kinds(rig, "ada") == kinds(rig, "b") == [[], []]
    assert (metric(rig, "cluster_workers_lost_total"), metric(rig, "referee_failures_total")) == (1, 0)


@tools
async def test_a_bot_that_dies_just_before_its_node_is_not_blamed(tmp_path, nearby, monkeypatch, logs):
    monkeypatch.setattr(launcher, "DOUBT", 3.0)
    nearby.add("one")
    async with spread(tmp_path, stalling(tmp_path), max_crashes=1) as rig:
        os.kill(*await until(lambda: counted(tmp_path / "turns")), signal.SIGKILL)
        await until(lambda: metric(rig, "faults_total", tournament="Cup", kind="crashed"))
        nearby.kill("one")
        nearby.add("two")
        await rig.finish()
    assert (kinds(rig, "ada"), events(logs, "bot ")) == ([[], []], [])


@tools
async def test_what_a_silent_worker_goes_on_to_play_is_not_counted(tmp_path, nearby, monkeypatch, logs):
    monkeypatch.setattr(pool, "SILENT_SECONDS", 3.0)
    one = nearby.add("one")
    async with spread(tmp_path, stalling(tmp_path)) as rig:
        await until((tmp_path / "turns").exists)
        one.is_frozen, one.cpus = True, 0
        (tmp_path / "go").touch()
        nearby.add("two")
        records = await rig.finish()
    assert [it.pairing.number for it in records] == [1, 2]
    assert [line["cause"] for line in events(logs, "worker lost")] == ["it said nothing for 3s"]


@tools
async def test_a_match_that_keeps_losing_its_worker_is_played_by_the_runner(tmp_path, nearby, monkeypatch, logs):
    monkeypatch.setattr(tournament_workers, "MOST_LOSSES", 2)
    nearby.add("0")
    async with spread(tmp_path, stalling(tmp_path, 2), cores=1, format="ladder", matches=1) as rig:
        lost = []
        while not any("this machine" in event for event in lost):
            await until(lambda: len(counted(tmp_path / "turns")) > len(lost))  # noqa: B023
            nearby.kill(str(len(lost)))
            nearby.add(str(len(lost) + 1))
            await until(lambda: len(events(logs, "worker lost")) > len(lost))  # noqa: B023
            lost = [line["event"] for line in events(logs, "worker lost")]
        await rig.finish()
    assert len(counted(tmp_path / "ada" / "matches")) == 1
    assert not rig.faults("ada")


@tools
async def test_play_waits_for_a_cluster_that_is_lost_and_goes_on_when_it_is_back(tmp_path, nearby, logs):
    nearby.add("one")
    async with spread(tmp_path, stalling(tmp_path)) as rig:
        await until((tmp_path / "turns").exists)
        nearby.go_down()
        await until(lambda: events(logs, "cluster lost"))
        nearby.is_down = False
        await rig.finish()
    assert kinds(rig, "ada") == [[], []]


async def test_a_cluster_on_which_no_node_can_play_stops_the_run_and_says_why_of_each(tmp_path, nearby):
    nearby.add("old", software="Hustings 0.0.1 (abc)")
    nearby.add("full").data.write_text("")
    with pytest.raises(PlayError, match="no node of the cluster can play this tournament") as caught:
        await played(tmp_path, PAIR)
    assert "host-old (old): it has Hustings 0.0.1 (abc), and the runner has Hustings" in str(caught.value)
    assert "host-full (full): cannot make the folder" in str(caught.value)
    assert "HUSTINGS_WORKER_DATA" in str(caught.value)


@tools
async def test_an_unfit_node_is_set_aside_and_the_others_play(tmp_path, nearby, logs):
    nearby.add("full").data.write_text("")
    nearby.add("good")
    rig = await played(tmp_path, PAIR, options={"cores": 1})
    assert [(it.pairing.attempt, it.seats[0].faults) for it in rig.records] == [(0, ())] * 2
    assert [line["node"] for line in events(logs, "node set aside")] == ["host-full (full)"]


async def test_a_cluster_with_no_whole_cpu_is_waited_for_with_a_warning(tmp_path, nearby, monkeypatch, logs):
    monkeypatch.setattr(pool, "PATIENCE_SECONDS", 0.0)
    node = nearby.add("one", cpus=0)
    async with spread(tmp_path, PAIR) as rig:
        (warning,) = await until(lambda: events(logs, "waiting for the cluster"))
        assert warning["cause"] == "none of its nodes has a whole CPU"
        node.cpus = 1
        await until(lambda: metric(rig, "cluster_workers"))


async def test_a_cluster_that_cannot_be_reached_is_a_mistake_and_nothing_is_stored(tmp_path, nearby):
    nearby.go_down()
    with pytest.raises(SetupError, match="cannot use the Ray cluster at auto: it is down"):
        await played(tmp_path, PAIR)
    assert not (tmp_path / "data" / "hustings.db").exists()


async def test_stopping_does_not_wait_for_a_cluster_to_answer(tmp_path, nearby, monkeypatch):
    service = Server(Options(data=tmp_path, tokens=tmp_path, ray="auto"), [], stays=True)

    async def never(address):
        asyncio.get_running_loop().call_soon(service.stop)
        await asyncio.Event().wait()

    monkeypatch.setattr(link, "connect", never)
    async with asyncio.timeout(30), service.open() as opened:
        await opened.manager.wait()
    assert opened.shared.pool is None


@pytest.mark.parametrize("address", ["", "local", "head", "http://head:8265", "ray://head", "head:port"])
def test_an_address_with_which_ray_would_start_a_cluster_or_guess_is_refused(address):
    with pytest.raises(SetupError, match="--ray must be auto, HOST:PORT or ray://HOST:PORT"):
        link.check_address(address)


def test_without_ray_the_extra_is_named(monkeypatch):
    monkeypatch.setattr(link, "find_spec", lambda name: None)
    with pytest.raises(SetupError, match=r"--ray needs Ray; install .* hustings\[ray\]"):
        link.check_address("auto")

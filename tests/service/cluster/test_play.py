import pickle

import pytest

from hustings_service.cluster import pool, tournament_workers
from hustings_service.cluster.worker import Session
from hustings_tournament.spec import parse_tournament
from tests.service.cluster.nearby import metric, outcomes, played, spread
from tests.service.command import stored_records
from tests.service.launch.scripts import RANDOM, counted, events, kinds, log_of, script, submission
from tests.service.rig import cup, running, serving, until
from tests.service.stdio.bots import piped

tools = pytest.mark.tools
PAIR = {"a": RANDOM, "b": {"builtin": "greedy"}}


def calls(nearby, method):
    requests = [(node, pickle.loads(request)) for node, request in nearby.sent]
    return [(node, it.arguments) for node, it in requests if getattr(it, "method", None) is method]


async def test_a_worker_gives_a_local_runs_records_logs_and_metrics_and_never_sees_the_secret(tmp_path, nearby):
    nearby.add("one")
    bots = {"ada": script(tmp_path, "ada", move="turn.note('hm')", end="print('done', flush=True)"), "b": RANDOM}
    rig = await played(tmp_path, bots, deals=2, seed=987654321)
    assert len(calls(nearby, Session.play)) == 4
    assert all("done" in log_of(tmp_path, "ada", f"match-{number}") for number in (1, 2, 3, 4))
    assert all(seat.notes for seat in rig.seats("ada"))
    assert not (tmp_path / "ada" / "matches").exists()
    (matches,) = nearby.machines["one"].data.glob("builds/*/bot/matches")
    assert len(set(counted(matches))) == 1
    secret, sent = rig.run.schedule.secret.reveal(), b"".join(request for _, request in nearby.sent)
    assert not any(
        it in sent for it in (secret.encode(), bytes.fromhex(secret), b"987654321", (987654321).to_bytes(4, "little"))
    )

    async with running(
        tmp_path, bots, deals=2, seed=987654321, options={"data": tmp_path / "local", "cores": 1}
    ) as local:
        assert outcomes(await local.finish()) == outcomes(rig.records)
    assert {record.node.split()[0] for record in stored_records(tmp_path / "data")} == {"host-one"}
    assert {record.node for record in local.records} == {None}
    moves = [metric(each, "moves_total", tournament="Cup", by="bot") for each in (rig, local)]
    assert moves[0] == moves[1] > 0


async def test_a_submission_on_standard_input_and_output_plays_on_a_worker(tmp_path, nearby):
    nearby.add("one")
    ada = piped(tmp_path, "ada", turn="say('thinking'); say(move)", copied=True)
    rig = await played(tmp_path, {"ada": ada, "b": RANDOM}, sandbox="none")
    assert (len(calls(nearby, Session.play)), kinds(rig, "ada")) == (2, [[], []])
    assert "thinking" in log_of(tmp_path, "ada", "match-2")


@tools
async def test_a_folder_is_sent_to_each_node_once_in_parts_and_built_there_once(tmp_path, nearby, monkeypatch):
    monkeypatch.setattr(tournament_workers, "CHUNK_BYTES", 200)
    monkeypatch.setenv("WORD", "swordfish")
    nearby.add("one", cpus=2)
    script(tmp_path, "ada", before="assert Path('built').read_text() == os.environ['WORD'] + '\\n'")
    build = f"['sh', '-c', 'echo $WORD > built; echo $$ >> {tmp_path}/builds']"
    (tmp_path / "ada" / "bot.toml").write_text(f"command = 'python bot.py'\nbuild = {build}\n")
    bots = {"ada": {"folder": "ada", "copied": True, "env": ["WORD"]}, "b": RANDOM}
    rig = await played(tmp_path, bots, sandbox="none")
    assert kinds(rig, "ada") == [[], []]
    assert [len(calls(nearby, method)) for method in (Session.open, Session.unpack, Session.play)] == [2, 1, 2]
    assert len(calls(nearby, Session.receive)) > 1
    assert len(counted(tmp_path / "builds")) == 2  # on the runner's machine, and on the node
    assert {seat.content_hash for seat in rig.seats("ada")} == {
        path.name for path in (tmp_path / "data/copies").iterdir()
    }
    assert {it.variables.get("WORD") for _, (it,) in calls(nearby, Session.prepare)} == {"swordfish", None}


@tools
@pytest.mark.parametrize("step", ["build", "start"])
async def test_a_bot_that_works_only_on_the_runners_machine_plays_there_unblamed(tmp_path, nearby, logs, step):
    nearby.add("one")
    check = "import os, sys; 'builds' in os.getcwd() and sys.exit('no compiler here')"
    script(tmp_path, "ada", before=check if step == "start" else "")
    build = f'build = ["python", "-c", "{check}"]' if step == "build" else ""
    (tmp_path / "ada" / "bot.toml").write_text(f"command = 'python bot.py'\n{build}\n")
    rig = await played(tmp_path, {"ada": {"folder": "ada"}, **PAIR}, max_crashes=1)
    assert kinds(rig, "ada") == [[]] * 4
    assert [set(order.pairing.bots) for _, (order,) in calls(nearby, Session.play)] == [{"a", "b"}] * 2
    (warning,) = events(logs, "bot cannot play on a worker")
    assert (warning["bot"], warning["node"]) == ("ada", "host-one (one)")
    assert "no compiler here" in warning["output"]
    assert "no compiler here" in log_of(tmp_path, "ada", "worker")


@tools
async def test_a_bots_crashes_on_workers_are_its_own_and_are_reported_by_the_runner(tmp_path, nearby, logs):
    nearby.add("one")
    bots = {"ada": script(tmp_path, "ada", move="print('oh no', flush=True); os._exit(3)"), "b": RANDOM}
    rig = await played(tmp_path, bots, deals=2)
    assert kinds(rig, "ada") == [["crashed"]] * 4
    assert [line["output"] for line in events(logs, "bot failed")] == ["oh no"] * 4
    assert metric(rig, "faults_total", tournament="Cup", kind="crashed") == 4
    assert "exited with status 3" in log_of(tmp_path, "ada", "match-2")


@tools
async def test_tables_with_a_remote_bot_stay_with_the_runner_and_the_rest_are_sent(tmp_path, nearby):
    nearby.add("one")
    async with spread(tmp_path, {**PAIR, "far": {"remote": True}}) as rig:
        rig.connect("far")
        records = await rig.finish()
    assert [seat.faults for record in records for seat in record.seats] == [()] * 12
    assert [set(order.pairing.bots) for _, (order,) in calls(nearby, Session.play)] == [{"a", "b"}] * 2


@tools
async def test_a_match_on_a_worker_can_be_watched_and_has_the_drain_to_end(tmp_path, nearby):
    nearby.add("one")
    bots = {
        "ada": script(tmp_path, "ada", move=f"self.moves == 3 and wait_for(Path('{tmp_path}/go').exists)"),
        "b": RANDOM,
    }
    async with spread(tmp_path, bots) as rig:
        live_matches = rig.service.shared.live_matches
        ((key, *_),) = await until(live_matches.matches)
        seen = live_matches.moves({key: 0})[key]
        assert metric(rig, "cluster_workers") == 1
        rig.server.stop()
        (tmp_path / "go").touch()
        (record,) = await rig.finish()
    assert (seen["deal"], live_matches.matches()) == (record.replay.deal, [])
    assert [record.replay.game.moves[move].text for move in seen["moves"]] == list(
        record.replay.moves[: len(seen["moves"])]
    )


@tools
async def test_a_match_that_is_called_off_ends_on_its_worker_and_counts_for_nothing(tmp_path, nearby):
    nearby.add("one")
    bots = {
        "ada": script(tmp_path, "ada", move=f"print('hm'); count('{tmp_path}/asked'); time.sleep(100)"),
        "b": RANDOM,
    }
    async with spread(tmp_path, bots) as rig:
        await until((tmp_path / "asked").exists)
        rig.server.stop(at_once=True)
        assert await rig.finish(15) == []
    assert "hm" in log_of(tmp_path, "ada", "match-1")


@tools
async def test_tournaments_take_turns_at_one_worker_and_it_is_let_go_when_idle(tmp_path, nearby, monkeypatch):
    monkeypatch.setattr(pool, "IDLE_SECONDS", 0.5)
    nearby.add("one", cpus=4)
    async with serving(tmp_path, ray="auto", cores=1) as rig:
        endless = parse_tournament(cup(tmp_path, PAIR, format="ladder", name="Ladder"), folder=tmp_path, source="")
        ladder = await rig.service.manager.create(endless)
        await until(lambda: ladder.schedule.played)
        short = await rig.service.manager.create(parse_tournament(cup(tmp_path, PAIR), folder=tmp_path, source=""))
        await until(lambda: short.is_over, 60)
        assert (short.schedule.played, len(nearby.workers)) == (2, 1)
        await ladder.pause(True)
        await until(lambda: not nearby.workers)
        before = ladder.schedule.played
        await ladder.pause(False)
        await until(lambda: ladder.schedule.played > before)


@tools
async def test_a_worker_confines_just_the_bots_that_the_runner_would_and_gives_them_turns(tmp_path, nearby, tool):
    tool("bwrap")
    data = nearby.add("one").data
    look = f"print('sees', os.getcwd(), os.path.exists('{data}/copies'), len(os.sched_getaffinity(0)))"
    submission(tmp_path, "ada", start=look)
    stopped = "print('paused', any(it.status() == 'stopped' for it in __import__('psutil').process_iter()))"
    rig = await played(tmp_path, {"own": script(tmp_path, "own", start=f"{look}; {stopped}")}, folders="in/*")
    assert kinds(rig, "ada") == kinds(rig, "own") == [[], []]
    assert f"sees {data}/builds/" in log_of(tmp_path, "ada", "match-2")
    assert "/bot False 1\n" in log_of(tmp_path, "ada", "match-2")
    assert "/bot True 1\npaused True" in log_of(tmp_path, "own", "match-2")
    assert None not in [seat.cpu_seconds for record in rig.records for seat in record.seats]

"""A machine that runs out of something blames no bot."""

import errno
import json
import os
import shutil
import subprocess

import psutil
import pytest

from hustings_service.errors import PlayError
from hustings_service.launch import bot_pool, shortage
from tests.service.command import HUSTINGS, stored_records, write_cup
from tests.service.launch.scripts import RANDOM, events, keepers, kinds, script, submission
from tests.service.rig import running

pytestmark = pytest.mark.tools

HOLD = "if matches == 1: subprocess.run('for _ in $(seq 95); do sleep 60 & done', shell=True)"


@pytest.fixture(autouse=True)
def _little_patience(monkeypatch):
    monkeypatch.setattr(bot_pool, "ROOM_PAUSE", 0.0)


def refuse_processes(monkeypatch, numbers, error=errno.EAGAIN):
    """Make those of the coming starts fail, counting from 1."""
    real, calls = subprocess.Popen, []

    def popen(*arguments, **settings):
        calls.append(arguments)
        if len(calls) in numbers:
            raise OSError(error, os.strerror(error))
        return real(*arguments, **settings)

    monkeypatch.setattr(subprocess, "Popen", popen)


async def test_a_start_that_the_machine_refuses_is_waited_out(tmp_path, monkeypatch, logs):
    async with running(tmp_path, {"ada": RANDOM, "bob": RANDOM}, cores=1, max_crashes=1) as rig:
        refuse_processes(monkeypatch, [2, 4])
        await rig.finish()
    assert kinds(rig, "ada") == kinds(rig, "bob") == [[], []]
    assert ["run out of processes" in line["cause"] for line in events(logs, "waiting for room")] == [True, True]


@pytest.mark.parametrize(
    ("error", "lack"), [(errno.EAGAIN, "processes"), (errno.ENOMEM, "memory"), (errno.EMFILE, "open files")]
)
async def test_a_machine_that_starts_nothing_more_stops_the_run_and_says_what_ran_out(
    tmp_path, monkeypatch, logs, error, lack
):
    bots = {name: script(tmp_path, name) for name in ("ada", "bob")}

    async def run(refusals):
        async with running(tmp_path, bots, cores=2, max_crashes=1) as rig:
            refuse_processes(monkeypatch, refusals, error)
            return await rig.finish()

    with pytest.raises(PlayError, match=f"this machine has run out of {lack}; "):
        await run(range(2, 99))
    assert not keepers()
    monkeypatch.undo()
    assert [seat.faults for record in await run([]) for seat in record.seats] == [()] * 4
    assert events(logs, "bot failed") == []


async def test_a_bot_that_linux_kills_for_want_of_memory_plays_that_match_again(tmp_path, monkeypatch, logs):
    mark = tmp_path / "ada" / "killed"
    monkeypatch.setattr(shortage, "count_killings", lambda: int(mark.exists()))
    ada = script(tmp_path, "ada", move="if self.match == 1: count('killed'); os.kill(os.getpid(), 9)")
    async with running(tmp_path, {"ada": ada, "bob": RANDOM}, cores=1, max_crashes=1) as rig:
        first, _ = await rig.finish()
    assert (kinds(rig, "ada"), first.pairing.attempt) == ([[], []], 1)
    assert "run out of memory" in events(logs, "waiting for room")[0]["cause"]


async def test_a_build_that_linux_kills_for_want_of_memory_stops_the_run_and_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setattr(shortage, "count_killings", lambda: int((tmp_path / "killed").exists()))
    submission(tmp_path, "ada", build=["sh", "-c", f"test -e {tmp_path}/killed || ! touch {tmp_path}/killed"])

    async def run():
        async with running(tmp_path, {"bob": RANDOM}, folders="in/*", sandbox="none") as rig:
            return await rig.finish()

    with pytest.raises(PlayError, match="run out of memory"):
        await run()
    assert len(await run()) == 2


@pytest.mark.parametrize("sandbox", ["bubblewrap", "none"])
def test_a_bot_that_holds_most_of_a_users_processes_costs_its_rivals_nothing(tmp_path, class_of, sandbox):
    if os.getuid() == 0:
        pytest.skip("root has no such limit, so CI runs this as another user")
    submission(tmp_path, "hog", start=HOLD)
    for name in ("ida", "joe"):
        submission(tmp_path, name, end="os._exit(0)")  # so that each match needs room for a new process
    cup = write_cup(tmp_path, {}, **class_of, sandbox=sandbox)
    mine = [it.info for it in psutil.process_iter(["uids", "num_threads"]) if it.info["uids"][0] == os.getuid()]
    limit = f"--nproc={130 + sum(it['num_threads'] for it in mine)}"
    done = subprocess.run(["prlimit", limit, *HUSTINGS, "run", cup], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    seats = [seat for record in stored_records(tmp_path / "hustings-data") for seat in record.seats]
    assert [seat.faults for seat in seats if seat.bot != "hog"] == [()] * 8


def test_builds_that_fill_the_disk_stop_the_run_which_goes_on_when_there_is_room(tmp_path, tool):
    for name in "abcd":
        write = f"echo {name}; head -c 60M /dev/zero > big || (rm big; false)"
        submission(tmp_path, name, build=["sh", "-c", write])
    cup, data = write_cup(tmp_path, {}, folders="in/*", matches_per_bot=2, sandbox="none"), tmp_path / "data"
    data.mkdir()
    # The data folder is a small disk for the first run, and what is on it is then moved to a large one.
    small = [tool("bwrap"), "--dev-bind", "/", "/", "--size", str(160 << 20), "--tmpfs", data]
    run = [*HUSTINGS, "run", cup, "--data", data, "--json"]
    keep = f'"$@"; status=$?; cp -a {data} {tmp_path}/kept; exit $status'
    first = subprocess.run([*small, "sh", "-c", keep, "-", *run], capture_output=True, text=True, check=False)
    assert (first.returncode, "has run out of disk space" in first.stderr) == (1, True), first.stderr
    assert "build failed" not in first.stderr
    data.rmdir()
    shutil.move(tmp_path / "kept", data)
    table = json.loads(subprocess.run(run, capture_output=True, check=True).stdout)["standings"]
    assert [(row["status"], row["forfeits"]) for row in table] == [("played", 0)] * 4

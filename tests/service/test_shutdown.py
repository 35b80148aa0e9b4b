"""Stopping `hustings run`, in every way, in the middle of a match."""

import contextlib
import json
import os
import signal
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from tests.service.command import hustings, started, stored_records, wait_for, write_cup
from tests.service.launch.scripts import FAMILY, RANDOM, alive, counted, script
from tests.service.rig import write_toml

pytestmark = [
    pytest.mark.tools,
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux can find a process that leaves its session"),
]

HOLD = "if self.match == 2 and self.moves == 1: count('held'); wait_for(Path('free').exists)"


class Event:
    """Four matches, of which the second stays open until `free`."""

    def __init__(self, folder, temporary):
        self.folder, self.temporary, self.processes = folder, temporary, []
        self.settings = {"env": os.environ | {"TMPDIR": str(temporary)}, "start_new_session": True}

    def write(self, before="", **keys):
        ada = script(self.folder, "ada", before=before, move=HOLD)
        self.cup = write_cup(self.folder, {"ada": ada, "bob": RANDOM}, deals=2, cores=1, clock={"move": "2m"}, **keys)

    @contextlib.contextmanager
    def run(self, *arguments, until=None):
        with started(self.folder, "run", self.cup, "--json", *arguments, **self.settings) as self.server:
            self.runner = self.server.process
            wait_for(until or (lambda: counted(self.folder / "ada" / "held") and self.server.logs("match finished")))
            self.processes = psutil.Process(self.runner.pid).children(recursive=True)
            yield self.server

    def free(self):
        (self.folder / "ada" / "free").touch()

    def free_when_called_off(self):
        """Or the bot would be given some seconds to leave."""
        self.server.wait_for_log("matches that had not ended were called off, and count for nothing")
        self.free()

    def status(self):
        """Wait for the runner to exit, which it must do tidily."""
        status = self.runner.wait(60)
        assert "Traceback" not in self.server.stderr
        assert (alive(self.processes), list(self.temporary.iterdir())) == ([], [])
        return status

    def stored(self):
        """The numbers of the stored matches, none of which may have a fault."""
        records = stored_records(self.folder / "hustings-data")
        assert [fault for record in records for seat in record.seats for fault in seat.faults] == []
        return [record.pairing.number for record in records]

    def resume(self):
        self.free()
        done = hustings("run", self.cup, "--json", **self.settings)
        assert done.returncode == 0, done.stderr
        return self.stored()


@pytest.fixture
def event(tmp_path):
    # Short, so that the socket's folder is made in it.
    with tempfile.TemporaryDirectory(dir="/tmp") as temporary:
        event = Event(tmp_path, Path(temporary))
        yield event
        for process in alive(event.processes):
            process.kill()


def test_after_a_normal_end_no_process_is_left(event):
    event.write(FAMILY)
    with event.run():
        assert len(alive(counted(event.folder / "ada" / "family"))) == 4
        assert set(counted(event.folder / "ada" / "family")) < {process.pid for process in event.processes}
        event.free()
        assert event.status() == 0
    assert event.stored() == [1, 2, 3, 4]


def test_ctrl_c_calls_off_the_running_match_and_leaves_no_process(event):
    event.write(FAMILY)
    with event.run("--drain", "1h") as server:
        os.killpg(event.runner.pid, signal.SIGINT)
        event.free_when_called_off()
        assert event.status() == 130
    assert (json.loads(server.stdout)["matches"], event.stored()) == (1, [1])


def test_after_kill_9_no_process_is_left_and_the_next_run_resumes_and_tidies_up(event):
    event.write(FAMILY)
    with event.run():
        children = psutil.Process(event.runner.pid).children
        event.processes += wait_for(
            lambda: [it for it in children() if "hustings_service.ratings.worker" in it.cmdline()]
        )
        event.runner.kill()
        wait_for(lambda: not alive(event.processes))
    assert len(list(event.temporary.iterdir())) == 1
    assert event.resume() == [1, 2, 3, 4]
    assert list(event.temporary.iterdir()) == []


def test_sigterm_lets_the_running_match_end_and_starts_no_other(event):
    event.write()
    with event.run() as server:
        event.runner.terminate()
        stopping = server.wait_for_log("stopping")
        event.free()
        assert event.status() == 143
    assert (stopping["running"], stopping["limit"], event.stored()) == (1, "30s", [1, 2])
    assert len(counted(event.folder / "ada" / "matches")) == 2


def test_a_match_that_outlasts_the_drain_counts_for_nothing_and_is_played_on_a_new_deal(event):
    event.write()
    with event.run("--drain", "200ms"):
        event.runner.terminate()
        event.free_when_called_off()
        assert event.status() == 143
    assert event.stored() == [1]
    assert event.resume() == [1, 2, 3, 4]
    assert [record.pairing.attempt for record in stored_records(event.folder / "hustings-data")] == [0, 1, 1, 1]


def test_a_second_signal_ends_the_drain(event):
    event.write()
    with event.run("--drain", "1h") as server:
        event.runner.terminate()
        server.wait_for_log("stopping")
        event.runner.terminate()
        event.free_when_called_off()
        assert event.status() == 143
    assert event.stored() == [1]


@pytest.mark.parametrize("first", ["runner", "bots"])
def test_sigterm_to_every_process_of_the_service_blames_no_bot(event, first):
    event.write()
    with event.run() as server:
        runner = psutil.Process(event.runner.pid)
        for process in [runner, *event.processes] if first == "runner" else event.processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.terminate()
        if first == "bots":
            server.wait_for_log("bot failed")
            runner.terminate()
        assert event.status() == 143
    assert 2 not in event.stored()
    assert {seat.faults for record in stored_records(event.folder / "hustings-data") for seat in record.seats} == {()}


def test_a_signal_during_a_build_ends_it_at_once(event):
    event.cup = write_cup(event.folder, {"ada": {"folder": "."}, "bob": RANDOM})
    write_toml(event.folder / "bot.toml", {"command": "true", "build": ["sh", "-c", "echo $$ > builds; sleep 100"]})
    with event.run("--drain", "1h", until=lambda: counted(event.folder / "builds")) as server:
        event.runner.terminate()
        assert event.status() == 143
    assert (server.logs("build failed"), event.stored()) == ([], [])


def test_after_kill_9_nothing_is_left_in_a_sandbox(event, tool):
    tool("bwrap")
    ada = script(event.folder, "ada", before=f"os.chdir('/tmp')\n{FAMILY}", move="print('held'); time.sleep(100)")
    event.cup = write_cup(event.folder, {"ada": ada, "bob": RANDOM}, cores=1, sandbox="bubblewrap")
    with event.run(until=(event.folder / "hustings-data/logs/Cup/ada/match-1.log").exists):
        assert [process.name() for process in event.processes].count("sleep") == 3
        event.runner.kill()
        assert wait_for(lambda: not alive(event.processes))

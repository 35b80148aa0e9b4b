import itertools
import resource
import signal
import subprocess
import sys

import pytest

from hustings_bots import Bot
from hustings_service import store_thread
from hustings_tournament.store import Store, StoreError
from tests.postgres import _cluster, postgres  # noqa: F401 - fixtures
from tests.service.command import hustings, started, stored_records, wait_for, write_cup
from tests.service.rig import running, until

BUILT_INS = {"greedy": {"builtin": "greedy"}, "random": {"builtin": "random"}}
FAILING = "the store is failing, so play is paused until it works; no result is lost"
WORKING = "the store works again, and play goes on"


def after_its_first_match_waiting_for(condition):
    matches = itertools.count()

    class Waiting(Bot):
        def start(self):
            if next(matches):
                wait_for(condition)

        def move(self, turn):
            return turn.suggest("random")

    return Waiting


async def test_no_match_starts_while_the_store_fails_and_no_result_is_lost(tmp_path, monkeypatch):
    add_match, refused, working = Store.add_match, [], []

    def add_if_working(self, tournament_id, record):
        if not working:
            refused.append(record)
            raise StoreError("the disk is full")
        return add_match(self, tournament_id, record)

    monkeypatch.setattr(Store, "add_match", add_if_working)
    monkeypatch.setattr(store_thread, "RETRY_SECONDS", 0.02)
    async with running(tmp_path, ["ada", "bob"], deals=2) as rig:
        lobby = rig.service.shared.lobby
        # The second match may begin before the store has answered for the first.
        rig.connect("ada", after_its_first_match_waiting_for(lambda: lobby.is_held or working))
        rig.connect("bob")
        await until(
            lambda: len(refused) > 20 and not any(stream.seat for stream in rig.service.shared.lobby.arena.streams)
        )
        working.append(True)
        records = await rig.finish()
    waited = {record.pairing.number: record for record in refused}
    assert len(waited) <= 2
    assert (stored_records(tmp_path / "data"), len(records)) == (records, 4)
    assert all(record in records for record in waited.values())


@pytest.mark.tools
@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux, to change another process's limits")
def test_a_disk_that_takes_no_more_pauses_play_until_it_does(tmp_path):
    # The logs go through a pipe, which the limit on files does not touch.
    command = [sys.executable, "-m", "hustings_service", "run", write_cup(tmp_path, BUILT_INS, deals=30)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as server:
        try:
            next(line for line in server.stderr if "tournament started" in line)
            _, unlimited = resource.prlimit(server.pid, resource.RLIMIT_FSIZE)
            resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (1, unlimited))
            message = next(line for line in server.stderr if FAILING in line)
            resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
            assert WORKING in server.stderr.read()
            assert server.wait(60) == 0
        finally:
            server.kill()
    assert "free space" in message
    assert len(stored_records(tmp_path / "hustings-data")) == 60


@pytest.mark.tools
def test_a_lost_database_pauses_play_and_two_runners_cannot_share_a_tournament_in_it(tmp_path, postgres):  # noqa: F811
    url, cup = postgres.new_store(), write_cup(tmp_path, BUILT_INS, deals=8, cards=None)
    with started(tmp_path, "run", cup, "--store", url) as server:
        server.wait_for_log("match finished")
        server.process.send_signal(signal.SIGSTOP)
        second = hustings("run", cup, "--store", url, "--data", tmp_path / "elsewhere")
        postgres.stop()
        server.process.send_signal(signal.SIGCONT)
        server.wait_for_log(FAILING)
        postgres.start()
        wait_for(lambda: server.process.poll() is not None, 120)
    assert (second.returncode, "already being run" in second.stderr) == (2, True)
    assert (server.process.returncode, len(server.logs(WORKING))) == (0, 1)
    with Store.open(url) as store:
        assert [it.number for it in store.summaries(store.find_tournament("Cup").id)] == list(range(1, 17))
    assert not (tmp_path / "hustings-data" / "hustings.db").exists()

"""What `/healthz`, `/readyz` and gRPC's health service say, through a failing store and a stop."""

import asyncio
import threading

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from hustings_service import store_thread
from hustings_service.monitor import readiness
from hustings_service.options import Address
from hustings_tournament.store import Store, StoreError
from tests.service.command import fetch, started, stored_records, wait_for, write_cup
from tests.service.launch.scripts import RANDOM, counted, script
from tests.service.rig import running, serving, until

READY, ALIVE = (200, "ready\n"), (200, "alive\n")
PROBES = {"probes": Address()}


def health(address, service=""):
    with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
        answer = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(service=service), timeout=30)
    return health_pb2.HealthCheckResponse.ServingStatus.Name(answer.status)


def answers(url, address):
    """Readiness by HTTP and by gRPC. Liveness is asserted, since nothing but a hang may fail it."""
    assert (fetch(f"{url}/healthz"), health(address, "liveness")) == (ALIVE, "SERVING")
    return fetch(f"{url}/readyz"), health(address)


def not_ready(why):
    return (503, f"not ready: {why}\n"), "NOT_SERVING"


async def answers_once(rig, *, is_ready):
    await until(lambda: rig.service.readiness.is_ready is is_ready)
    assert rig.service.shared.metrics.registry.get_sample_value("hustings_store_up") == is_ready
    return await asyncio.to_thread(answers, rig.service.probes_url, rig.address)


@pytest.mark.parametrize("trouble", ["fails", "hangs"])
async def test_an_idle_server_is_not_ready_while_its_store_does_not_answer(tmp_path, monkeypatch, trouble):
    monkeypatch.setattr(readiness, "LOOK_SECONDS", 0.01)
    mended = threading.Event()

    def read(self, key):
        if not mended.wait(60 if trouble == "hangs" else 0):
            raise StoreError("the database is gone")

    async with serving(tmp_path, **PROBES) as rig:
        assert await answers_once(rig, is_ready=True) == (READY, "SERVING")
        monkeypatch.setattr(Store, "setting", read)
        monkeypatch.setattr(readiness, "PATIENCE_SECONDS", 0.2)
        assert await answers_once(rig, is_ready=False) == not_ready("the store does not answer")
        mended.set()
        assert await answers_once(rig, is_ready=True) == (READY, "SERVING")


async def test_a_store_that_can_be_read_but_takes_no_result_fails_readiness_too(tmp_path, monkeypatch):
    def refuse(*_):
        raise StoreError("the disk is full")

    monkeypatch.setattr(store_thread, "RETRY_SECONDS", 0.02)
    async with running(tmp_path, ["ada", "bob"], deals=500, options=PROBES) as rig:
        with monkeypatch.context() as full:
            full.setattr(Store, "add_match", refuse)
            rig.connect("ada", patience=0)
            rig.connect("bob", patience=0)
            assert await answers_once(rig, is_ready=False) == not_ready("the store takes no results")
        assert await answers_once(rig, is_ready=True) == (READY, "SERVING")


@pytest.mark.tools
def test_readiness_follows_a_real_database_down_and_up(tmp_path, postgres):
    with started(tmp_path, "serve", "--store", postgres.new_store(), cwd=tmp_path) as server:
        where = server.wait_for_log("listening")
        assert answers(where["url"], where["address"]) == (READY, "SERVING")
        postgres.stop()
        server.wait_for_log("the store does not answer, so the server is not ready")
        assert answers(where["url"], where["address"]) == not_ready("the store does not answer")
        assert "\nhustings_store_up 0.0\n" in fetch(f"{where['url']}/metrics")[1]
        postgres.start()
        server.wait_for_log("the store answers again")
        assert answers(where["url"], where["address"]) == (READY, "SERVING")


@pytest.mark.tools
def test_after_sigterm_it_is_alive_but_not_ready_until_the_last_match_is_stored(tmp_path):
    ada = script(tmp_path, "ada", move="count('held'); wait_for(Path('free').exists)")
    cup = write_cup(tmp_path, {"ada": ada, "bob": RANDOM}, cores=1, clock={"move": "2m"})
    with started(tmp_path, "serve", cup, "--probes", "0") as server:
        where, probes = server.wait_for_log("listening"), server.wait_for_log("answering probes")["url"]
        wait_for(lambda: counted(tmp_path / "ada" / "held"))
        assert answers(probes, where["address"]) == (READY, "SERVING")
        server.process.terminate()
        server.wait_for_log("stopping")
        for url in (probes, where["url"]):
            assert answers(url, where["address"]) == not_ready("draining")
        (tmp_path / "ada" / "free").touch()
        assert server.process.wait(60) == 0
    (record,) = stored_records(tmp_path / "hustings-data")
    assert [seat.faults for seat in record.seats] == [(), ()]

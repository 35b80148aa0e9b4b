"""Every kind of bad bot in one tournament with good ones. The seed decides the deals, the crashes and the drops."""

import asyncio
import contextlib
import gc
import os
import threading
from collections import Counter

import grpc
import psutil
import pytest

from hustings_api.v1.arena_pb2 import Hello, Ready
from hustings_bots import Bot
from hustings_tournament.formats import History, next_round
from tests.service.command import stored_records
from tests.service.launch.scripts import RANDOM, script
from tests.service.proxy import Proxy
from tests.service.raw_bot import RawBot
from tests.service.rig import running, until

SEEDS = [int(seed) for seed in os.environ.get("CHAOS_SEEDS", "1").split()]
REMOTE = {"remote": True}
HURRIED = REMOTE | {"clock": {"move": "10ms", "grace": "0s", "reconnect": "0s"}}
GONE = REMOTE | {"clock": {"absent": "100ms", "ready": "100ms"}}


async def late(bot, turn):
    turns = [message.turn for message in bot.heard if message.HasField("turn")]
    if len(turns) > 1:
        await bot.answer(turns[-2])


async def illegal(bot, turn):
    await bot.answer(turn, move=2**31)


async def silent(bot, turn):
    await asyncio.sleep(0)


async def flooding(bot, turn):
    for _ in range(40):
        await bot.send(ready=Ready(handle=bot.start.handle))


async def disorderly(bot, turn):
    await bot.send(hello=Hello())


async def oversized(bot, turn):
    await bot.send(raw=b"\0" * 100_000)


# What each does at its turn, its table, and the faults that it may have, of which it must have the first.
ROGUES = {
    late: (HURRIED, ["late"]),
    illegal: (REMOTE, ["illegal"]),
    silent: (HURRIED, ["late"]),
    flooding: (REMOTE, ["protocol"]),
    disorderly: (REMOTE, ["protocol"]),
    oversized: (REMOTE, ["protocol"]),
}
FAULTS = {rogue.__name__: faults for rogue, (_, faults) in ROGUES.items()} | {
    "deaf": ["not_ready", "absent"],
    "mute": ["absent"],
    "absent": ["absent"],
    "crashing": ["crashed"],
}
GOOD = ["near", "far", "farther", "built in", "launched", "noisy"]


def field(folder):
    crash = "if self.moves == 2 and (self.match == 1 or self.random.random() < 0.1): os._exit(1)"
    return {rogue.__name__: table for rogue, (table, _) in ROGUES.items()} | {
        **dict.fromkeys(["deaf", "mute", "absent"], GONE),
        **dict.fromkeys(["near", "far", "farther"], REMOTE),
        "typo": {"command": "pyhton bot.py"},
        "crashing": script(folder, "crashing", move=crash),
        "noisy": script(folder, "noisy", move=r"sys.stdout.buffer.write(b'\xff' * 200_000)"),
        "built in": RANDOM,
        # No match begins until this one has connected, which gives the rest all the time that they need to.
        "launched": script(folder, "launched", before="wait_for(Path('go').exists)"),
    }


async def misbehave(rig, rogue):
    """Come back after each time that it is cut off."""
    while True:
        async with RawBot(rig.address, rig.token(rogue.__name__)) as bot:
            with contextlib.suppress(grpc.RpcError, asyncio.InvalidStateError):
                await bot.hello()
                while True:
                    kind, message = await bot.read()
                    if kind == "match_start":
                        await bot.send(ready=Ready(handle=message.handle))
                    elif kind == "turn":
                        await rogue(bot, message)


def behind(proxy):
    loop = asyncio.get_running_loop()

    class Unlucky(Bot):
        def move(self, turn):
            if self.random.random() < 0.05:
                loop.call_soon_threadsafe(proxy.cut)
            return turn.suggest("random")

    return Unlucky


def connected(rig):
    return Counter(
        stream.peer.bot for stream in rig.service.shared.lobby.arena.streams if stream in stream.peer.streams
    )


async def play(folder, seed):
    keys = {"seed": seed, "cores": 2, "clock": {"reconnect": "60s"}}
    async with (
        contextlib.AsyncExitStack() as network,
        running(folder, field(folder), limits={"spare_messages": 32, "hello": 3}, **keys) as rig,
        RawBot(rig.address, rig.token("deaf")) as deaf,
        RawBot(rig.address, rig.token("mute")) as mute,
        asyncio.TaskGroup() as tasks,
    ):
        proxy = await network.enter_async_context(Proxy(rig.service.address.port, delay=0.001))
        rogues = [tasks.create_task(misbehave(rig, rogue)) for rogue in ROGUES]
        await deaf.send(hello=Hello())
        rig.connect("near", patience=60)
        for name in ("far", "farther"):
            rig.connect(name, behind(proxy), address=proxy.address, patience=60, streams=2)
        await until(lambda: connected(rig)["deaf"])
        (folder / "launched" / "go").touch()
        await rig.finish(150)
        assert (await mute.status())[0] is grpc.StatusCode.DEADLINE_EXCEEDED
        # A stream that was cut at the last moment must be back to hear Goodbye.
        await until(lambda: connected(rig) >= Counter(far=2, farther=2))
        for rogue in rogues:
            rogue.cancel()
    return rig.run.schedule.tournament, rig.records, rig.exits


def resources():
    gc.collect()
    process = psutil.Process()
    return {
        *asyncio.all_tasks(),
        *threading.enumerate(),
        *process.net_connections("all"),
        *process.children(recursive=True),
        *(file.path for file in process.open_files()),
    }


@pytest.mark.tools
@pytest.mark.parametrize("seed", SEEDS)
async def test_among_bad_bots_each_match_counts_once_good_bots_have_no_fault_and_nothing_leaks(tmp_path, seed):
    before = resources()
    tournament, announced, exits = await play(tmp_path, seed)
    records = stored_records(tmp_path / "data")

    assert [record.pairing for record in records] == next_round(tournament, History((), (), frozenset()))
    assert sorted(announced, key=lambda record: record.pairing.number) == records
    seats = [seat for record in records for seat in record.seats]
    assert [seat for seat in seats if seat.bot in GOOD and (seat.faults or seat.forfeited)] == []
    for bot, allowed in FAULTS.items():
        found = {fault.kind for seat in seats if seat.bot == bot for fault in seat.faults}
        assert {allowed[0]} <= found <= set(allowed), bot
    assert any(seat.outages for seat in seats if seat.bot in GOOD)
    for record in filter(lambda record: record.replay, records):
        record.replay.verify()
        assert record.replay.outcome.ranks == tuple(seat.rank for seat in record.seats)
    assert exits == dict.fromkeys(["near", "far", "farther"])

    await asyncio.get_running_loop().shutdown_default_executor()
    with contextlib.suppress(TimeoutError):
        await until(lambda: resources() <= before, 15)
    assert resources() - before == set()

"""Bots that cost as little as Python allows, so that it is the server that is measured."""

import asyncio
import contextlib
import random
import time
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field
from typing import Any

import grpc

from benchmarks.referee.servers import Server
from hustings_api.v1.arena_pb2 import Hello, Move, PlayRequest, PlayResponse, Ready

TURNS_KEPT = 4000


@dataclass
class Tally:
    """What all the bots have been sent."""

    arrivals: list[float] = field(default_factory=list)
    """When each turn came. Clear it to begin a measurement."""
    turns: list[bytes] = field(default_factory=list)
    """The first few thousand."""
    seats_ended: int = 0
    faults: int = 0
    connected: int = 0
    tasks: list[asyncio.Task[None]] = field(default_factory=list)

    async def until(self, is_done: Callable[[], bool], limit: float) -> None:
        """Wait for at most so many seconds, and raise whatever stops a bot meanwhile."""
        async with asyncio.timeout(limit):
            while not is_done():
                for task in self.tasks:
                    if task.done():
                        task.result()
                await asyncio.sleep(0.1)


@contextlib.asynccontextmanager
async def playing(server: Server, streams: int, thinking: float = 0.0) -> AsyncIterator[Tally]:
    """Have each bot play random moves on so many streams of a connection of its own."""
    tally = Tally()
    async with contextlib.AsyncExitStack() as stack:
        for token in server.tokens:
            channel = grpc.aio.insecure_channel(server.address, [("grpc.use_local_subchannel_pool", 1)])
            await stack.enter_async_context(channel)
            method: Any = channel.stream_stream("/hustings_api.v1.Arena/Play", PlayRequest.SerializeToString)
            for _ in range(streams):
                call = method(metadata=[("authorization", f"Bearer {token}")])
                await call.write(PlayRequest(hello=Hello()))
                tally.tasks.append(asyncio.create_task(_play(call, tally, thinking)))
                tally.connected += 1
        try:
            yield tally
        finally:
            for task in tally.tasks:
                task.cancel()
            await asyncio.gather(*tally.tasks, return_exceptions=True)


async def _play(call: Any, tally: Tally, thinking: float) -> None:
    dice = random.Random(0)
    while isinstance(data := await call.read(), bytes):
        message = PlayResponse.FromString(data)
        kind = message.WhichOneof("message")
        if kind == "turn":
            tally.arrivals.append(time.perf_counter())
            if len(tally.turns) < TURNS_KEPT:
                tally.turns.append(data)
            if thinking:
                await asyncio.sleep(thinking)
            turn = message.turn
            await call.write(PlayRequest(move=Move(turn_id=turn.turn_id, move=dice.choice(turn.legal_moves))))
        elif kind == "match_start":
            await call.write(PlayRequest(ready=Ready(handle=message.match_start.handle)))
        elif kind == "match_end":
            tally.seats_ended += 1
            tally.faults += len(message.match_end.faults)

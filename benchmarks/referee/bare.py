"""The peer: a `grpc.aio` server on the same kind of loop, which answers each message with a turn that is ready made."""

import asyncio
import itertools
import pickle
import sys
from pathlib import Path
from typing import Any

import grpc

from hustings_api.v1.arena_pb2 import PlayRequest, PlayResponse
from hustings_api.v1.arena_pb2_grpc import ArenaServicer, add_ArenaServicer_to_server
from hustings_service.concurrency import new_loop


class PingPong(ArenaServicer):
    """Sends the turns round and round, and looks at no answer."""

    def __init__(self, turns: list[PlayResponse]) -> None:
        self._turns = itertools.cycle(turns)

    async def Play(self, requests: Any, context: Any) -> None:  # noqa: N802 - named by the protocol
        while isinstance(await context.read(), PlayRequest):
            await context.write(next(self._turns))


async def serve(turns: list[PlayResponse]) -> None:
    """Print the address, and serve until this process is ended."""
    server = grpc.aio.server(options=[("grpc.http2.bdp_probe", 0)])
    add_ArenaServicer_to_server(PingPong(turns), server)  # type: ignore[no-untyped-call]
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    print(f"127.0.0.1:{port}", flush=True)
    await server.wait_for_termination()


if __name__ == "__main__":
    with asyncio.Runner(loop_factory=new_loop) as runner:
        runner.run(serve([PlayResponse.FromString(it) for it in pickle.loads(Path(sys.argv[1]).read_bytes())]))

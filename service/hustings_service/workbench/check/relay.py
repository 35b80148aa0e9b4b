"""A go-between whose connections can be cut, as a network's are: with no word to either end."""

import asyncio
import contextlib
import sys
from collections.abc import AsyncIterator, Callable
from dataclasses import replace

from hustings_api.channel import split_address
from hustings_service.launch.jobs import Jobs
from hustings_service.workbench.hall import Hall
from hustings_tournament.tournament import Entrant

_CHUNK = 1 << 16


@contextlib.asynccontextmanager
async def relay_to(hall: Hall, bot: Entrant) -> AsyncIterator[tuple[Jobs, Callable[[], None]]]:
    """Yield how to launch the bot so that it connects through the relay, and what cuts every open connection."""
    writers: list[asyncio.StreamWriter] = []

    async def connect(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        writers.append(writer)
        far_reader, far_writer = await asyncio.open_connection(*split_address(hall.tcp_address))
        writers.append(far_writer)
        await asyncio.gather(_pump(reader, far_writer), _pump(far_reader, writer))

    def cut() -> None:
        while writers:
            writers.pop().transport.abort()

    if hall.jobs.tournament.confines(bot) and hall.jobs.socket and sys.platform == "linux":  # It has no network.
        server = await asyncio.start_unix_server(connect, socket := hall.jobs.socket.with_name("relay.sock"))
        socket.chmod(0o666)
        jobs = replace(hall.jobs, socket=socket)
    else:
        server = await asyncio.start_server(connect, "127.0.0.1", 0)
        jobs = replace(hall.jobs, address=f"127.0.0.1:{server.sockets[0].getsockname()[1]}")
    async with server:
        try:
            yield jobs, cut
        finally:
            cut()


async def _pump(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with contextlib.suppress(OSError):
        while (data := await reader.read(_CHUNK)) and not writer.is_closing():
            writer.write(data)
            await writer.drain()
    writer.close()

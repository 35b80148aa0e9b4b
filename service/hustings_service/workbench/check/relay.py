"""A go-between on loopback whose connections can be cut, as a network's are: with no word to either end."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable

from hustings_api.channel import split_address

_CHUNK = 1 << 16


@contextlib.asynccontextmanager
async def relay_to(target: str) -> AsyncIterator[tuple[str, Callable[[], None]]]:
    """Yield an address that leads to the target, and what cuts every connection that is open."""
    writers: list[asyncio.StreamWriter] = []

    async def connect(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        writers.append(writer)
        far_reader, far_writer = await asyncio.open_connection(*split_address(target))
        writers.append(far_writer)
        await asyncio.gather(_pump(reader, far_writer), _pump(far_reader, writer))

    def cut() -> None:
        while writers:
            writers.pop().transport.abort()

    async with await asyncio.start_server(connect, "127.0.0.1", 0) as server:
        try:
            yield f"127.0.0.1:{server.sockets[0].getsockname()[1]}", cut
        finally:
            cut()


async def _pump(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with contextlib.suppress(OSError):
        while (data := await reader.read(_CHUNK)) and not writer.is_closing():
            writer.write(data)
            await writer.drain()
    writer.close()

"""The pages' connections: their limits, and TLS on the same port as plain HTTP."""

import asyncio
import contextlib
import socket
import ssl
from collections.abc import Callable

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol

from hustings_service.arena.certificates import Certificate
from hustings_service.web.site.tracker import MOST_STREAMS

MOST_CONNECTIONS = 4 * MOST_STREAMS
"""A browser with a stream open keeps a few more."""
LARGEST_HEAD = 16 << 10
PATIENCE_SECONDS = 15
LEAST_PROGRESS = 64 << 10
"""The bytes that an upload must gain in that time."""
_TLS_HANDSHAKE = b"\x16"
_FIRST_PAUSE, _LONGEST_PAUSE = 0.001, 0.1


async def answer_requests(app: ASGIApp, listener: socket.socket, certificate: Certificate | None) -> None:
    """Answer until this process is ended."""
    config = uvicorn.Config(
        app,
        http=_Connection,
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        server_header=False,
        h11_max_incomplete_event_size=LARGEST_HEAD,
        timeout_graceful_shutdown=1,
    )
    server = uvicorn.Server(config)
    if certificate is None:
        await server.serve([listener])
        return
    config.load()
    door = _EitherWay(certificate, lambda: _Connection(config, server.server_state, {}))
    accepting = asyncio.create_task(door.accept(listener))
    await server.serve([])
    accepting.cancel()


class _EitherWay:
    """A way in that speaks TLS to those who begin with it. So a scraper or a proxy on this machine needs none."""

    def __init__(self, certificate: Certificate, connection: Callable[[], asyncio.Protocol]) -> None:
        self._certificate, self._connection = certificate, connection
        self._pair: tuple[bytes, bytes] | None = None
        self._context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._greeting: set[asyncio.Task[None]] = set()

    async def accept(self, listener: socket.socket) -> None:
        listener.setblocking(False)
        while True:
            try:
                client, _ = await asyncio.get_running_loop().sock_accept(listener)
            except OSError:
                await asyncio.sleep(_LONGEST_PAUSE)
                continue
            if len(self._greeting) >= MOST_STREAMS:
                client.close()
            else:
                self._greeting.add(task := asyncio.create_task(self._greet(client)))
                task.add_done_callback(self._greeting.discard)

    async def _greet(self, client: socket.socket) -> None:
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                context = self._renewed() if await _first_byte(client) == _TLS_HANDSHAKE else None
                await asyncio.get_running_loop().connect_accepted_socket(self._connection, client, ssl=context)
        except OSError:
            client.close()

    def _renewed(self) -> ssl.SSLContext:
        """Return the context for what the files hold now, or else the last that they held and could be used."""
        with contextlib.suppress(OSError):
            if (pair := self._certificate.read()) != self._pair:
                self._context, self._pair = self._certificate.context(), pair
        return self._context


async def _first_byte(client: socket.socket) -> bytes:
    """Look at it, and leave it to be read. Not every event loop can wait for a socket without reading it."""
    pause = _FIRST_PAUSE
    while True:
        with contextlib.suppress(BlockingIOError):
            return client.recv(1, socket.MSG_PEEK)
        await asyncio.sleep(pause)
        pause = min(1.5 * pause, _LONGEST_PAUSE)


class _Connection(H11Protocol):
    """A connection with the limits that uvicorn lacks: on how many there are, and how long a request may take."""

    _gained = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        if len(self.connections) > MOST_CONNECTIONS:
            transport.abort()
        else:
            self._drop_if_stuck(None, was_waiting=False)

    def data_received(self, data: bytes) -> None:
        # A body that has been refused is no progress.
        if self.cycle is not None and not self.cycle.response_complete:
            self._gained += len(data)
        super().data_received(data)

    def _drop_if_stuck(self, before: object, was_waiting: bool) -> None:
        """A client is stuck if two looks find the same request waiting for it to send or to read."""
        cycle, gained, self._gained = self.cycle, self._gained, 0
        is_sending = cycle is not None and cycle.more_body and gained < LEAST_PROGRESS
        is_waiting = cycle is None or cycle.response_complete or is_sending or self.flow.write_paused
        if was_waiting and is_waiting and cycle is before:
            self.transport.abort()
        elif self in self.connections:
            self.loop.call_later(PATIENCE_SECONDS, self._drop_if_stuck, cycle, is_waiting)

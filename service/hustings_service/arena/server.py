"""The gRPC servers: one on the network, and one that only launched bots can reach."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import grpc
import structlog
from google.protobuf.message import DecodeError
from grpc import StatusCode
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection, reflection_pb2_grpc

from hustings_api.channel import keepalive_options
from hustings_api.v1 import (
    arena_pb2,
    arena_pb2_grpc,
    records_pb2,
    records_pb2_grpc,
    tournaments_pb2,
    tournaments_pb2_grpc,
)
from hustings_api.v1.arena_pb2 import PlayRequest, PlayResponse
from hustings_api.v1.arena_pb2_grpc import ArenaServicer
from hustings_service.arena.arena import Arena, RefusedError
from hustings_service.arena.certificates import Certificate
from hustings_service.arena.limits import Limits
from hustings_service.arena.stream import Stream
from hustings_service.errors import SetupError

LAST_WORDS = 1.0
"""Seconds to get the queued messages out before a stream's status."""


Context = grpc.aio.ServicerContext[PlayRequest, PlayResponse]

SERVICES = (
    arena_pb2.DESCRIPTOR.services_by_name["Arena"].full_name,
    records_pb2.DESCRIPTOR.services_by_name["Records"].full_name,
    tournaments_pb2.DESCRIPTOR.services_by_name["Tournaments"].full_name,
)
LIVENESS = "liveness"
"""The name in the health service that is SERVING for as long as anything answers."""
_SHORTEST_PING_MS = 5000
"""Half of what clients are told that they may use, so that jitter never costs one its connection."""

log = structlog.get_logger()


class PlayServicer(ArenaServicer):
    """One reader and one writer for each stream, so that a bot that will not read can hold up only its own writer."""

    def __init__(self, arena: Arena, *, may_ping: bool = True) -> None:
        self._arena, self._may_ping = arena, may_ping

    async def Play(self, requests: Any, context: Context) -> None:  # noqa: N802 - named by the protocol
        try:
            stream = self._arena.admit(context.invocation_metadata(), may_ping=self._may_ping)
        except RefusedError as refusal:
            await context.abort(refusal.code, refusal.detail)
        # Until gRPC lets go, a stream whose bot will not even read its status still counts against that bot.
        context.add_done_callback(lambda _: _let_go(stream))  # type: ignore[arg-type]
        reader = asyncio.create_task(self._read(stream, context))
        writer = asyncio.create_task(_write(stream, context))
        try:
            code, detail = await asyncio.shield(stream.status)
            await asyncio.wait([writer], timeout=LAST_WORDS)
        finally:
            stream.close(StatusCode.UNAVAILABLE, "the connection was lost")
            reader.cancel()
            writer.cancel()
        if code is not StatusCode.OK:
            if code is not StatusCode.UNAVAILABLE:
                log.warning("stream cut off", bot=stream.peer.bot, status=code.name, detail=detail)
            await context.abort(code, detail)

    async def _read(self, stream: Stream, context: Context) -> None:
        limit = self._arena.limits.hello
        try:
            try:
                async with asyncio.timeout(limit):
                    request = await context.read()
            except TimeoutError:
                stream.close(StatusCode.DEADLINE_EXCEEDED, f"sent no Hello within {limit:g} seconds")
                return
            while isinstance(request, PlayRequest):
                stream.receive(request)
                if not stream.is_open:
                    return
                request = await context.read()
        except DecodeError:
            stream.close(StatusCode.INVALID_ARGUMENT, "sent bytes that are not a PlayRequest")
        except grpc.aio.BaseError:
            pass
        except Exception:
            log.exception("a message could not be handled", bot=stream.peer.bot)
        stream.close(StatusCode.UNAVAILABLE, "the bot ended the stream")


async def _write(stream: Stream, context: Context) -> None:
    try:
        while stream.is_open or stream.outbox:
            if stream.outbox:
                await context.write(stream.outbox.popleft())
            else:
                stream.has_news.clear()
                await stream.has_news.wait()
    except grpc.aio.BaseError:
        stream.close(StatusCode.UNAVAILABLE, "the connection was lost")


def _let_go(stream: Stream) -> None:
    stream.peer.calls -= 1


class PrivateServer:
    """For the bots on this machine. It has only `Arena/Play`."""

    def __init__(self, arena: Arena) -> None:
        # A launched bot's death is seen directly, and one that is thinking, or paused, could not answer a ping.
        no_pings = [("grpc.keepalive_permit_without_calls", 1), ("grpc.keepalive_time_ms", 2**31 - 1)]
        self._server = grpc.aio.server(options=_options(arena.limits) + no_pings)
        play = PlayServicer(arena, may_ping=False)
        arena_pb2_grpc.add_ArenaServicer_to_server(play, self._server)  # type: ignore[no-untyped-call]

    def listen(self, socket: Path | None) -> str:
        """Bind a unix socket, or loopback if there is none, and return its address."""
        if socket is None:
            return f"127.0.0.1:{self._server.add_insecure_port('127.0.0.1:0')}"
        self._server.add_insecure_port(f"unix://{socket}")
        socket.chmod(0o666)  # Under root a confined bot is another user. It is the socket's folder that is private.
        return f"unix://{socket}"

    async def start(self) -> None:
        """Take calls."""
        await self._server.start()

    async def stop(self) -> None:
        """Let closed streams have their last word, and stop."""
        await self._server.stop(LAST_WORDS)


class Servers:
    """Both servers of one arena."""

    def __init__(
        self,
        arena: Arena,
        play: PlayServicer,
        records: records_pb2_grpc.RecordsServicer,
        admin: tournaments_pb2_grpc.TournamentsServicer,
    ) -> None:
        limits = arena.limits
        keepalive = keepalive_options(limits.keepalive, limits.keepalive_patience)
        self._public = grpc.aio.server(options=_options(limits) + keepalive)
        self.private = PrivateServer(arena)
        gate = _Gate(limits)
        self._health, self._is_ready = _Health(gate), False
        self._showing: asyncio.Task[None] | None = None
        names = (*SERVICES, health.SERVICE_NAME, reflection.SERVICE_NAME)
        add: Sequence[tuple[Any, object]] = (
            (arena_pb2_grpc.add_ArenaServicer_to_server, play),
            (records_pb2_grpc.add_RecordsServicer_to_server, records),
            (tournaments_pb2_grpc.add_TournamentsServicer_to_server, admin),
            (health_pb2_grpc.add_HealthServicer_to_server, self._health),
            (reflection_pb2_grpc.add_ServerReflectionServicer_to_server, _Reflection(gate, names)),
        )
        for add_to, servicer in add:
            add_to(servicer, self._public)

    def listen(self, address: str, certificate: Certificate | None) -> int:
        """Bind the public server, and return its port."""
        try:
            if certificate is None:
                return self._public.add_insecure_port(address)
            return self._public.add_secure_port(address, certificate.credentials())
        except RuntimeError:
            raise SetupError(f"cannot listen on {address}; choose another address with --listen") from None

    async def start(self) -> None:
        """Take calls."""
        await self._health.set(LIVENESS, health_pb2.HealthCheckResponse.SERVING)
        await self._show_readiness()
        await self._public.start()
        await self.private.start()

    def set_ready(self, is_ready: bool) -> None:
        """Say how health checks are to be answered."""
        self._is_ready = is_ready
        if self._showing is None or self._showing.done():
            self._showing = asyncio.create_task(self._show_readiness())

    async def stop(self) -> None:
        """Let closed streams have their last word, and stop."""
        await self._public.stop(LAST_WORDS)
        await self.private.stop()

    async def _show_readiness(self) -> None:
        shown, statuses = None, health_pb2.HealthCheckResponse
        while shown != self._is_ready:
            shown = self._is_ready
            for name in ("", *SERVICES):
                await self._health.set(name, statuses.SERVING if shown else statuses.NOT_SERVING)


def _options(limits: Limits) -> list[tuple[str, int]]:
    return [
        # Or a second server would bind the same port in silence, and take half of the bots.
        ("grpc.so_reuseport", 0),
        # This is one limit for all services, so `Stream` checks a bot's smaller one.
        ("grpc.max_receive_message_length", limits.admin_message_bytes),
        ("grpc.max_concurrent_streams", 2 * limits.streams_per_bot),
        ("grpc.max_allowed_incoming_connections", limits.connections),
        ("grpc.server_handshake_timeout_ms", round(limits.handshake * 1000)),
        ("grpc.max_connection_idle_ms", 60_000),
        ("grpc.http2.min_ping_interval_without_data_ms", _SHORTEST_PING_MS),
        # Left to grow, the window would let a flood queue megabytes on each stream.
        ("grpc.http2.bdp_probe", 0),
    ]


class _Gate:
    """Limits the streams that need no token."""

    def __init__(self, limits: Limits) -> None:
        self._room = limits.anonymous_streams

    @asynccontextmanager
    async def entered(self, context: grpc.aio.ServicerContext[Any, Any]) -> AsyncIterator[None]:
        if not self._room:
            await context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, "too many health and reflection streams are open")
        self._room -= 1
        try:
            yield
        finally:
            self._room += 1


class _Health(health.aio.HealthServicer):
    def __init__(self, gate: _Gate) -> None:
        super().__init__()
        self._gate = gate

    async def Watch(self, request: Any, context: Any) -> None:  # noqa: N802 - named by the protocol
        async with self._gate.entered(context):
            await super().Watch(request, context)


class _Reflection(reflection.aio.ReflectionServicer):
    def __init__(self, gate: _Gate, names: Sequence[str]) -> None:
        super().__init__(names)
        self._gate = gate

    async def ServerReflectionInfo(self, requests: Any, context: Any) -> None:  # type: ignore[override]  # noqa: N802
        async with self._gate.entered(context):
            async for response in super().ServerReflectionInfo(requests, context):  # type: ignore[attr-defined]
                await context.write(response)

"""`Arena/Play`: the pumps between gRPC and a `Stream`."""

import asyncio
from typing import Any

import grpc
import structlog
from google.protobuf.message import DecodeError
from grpc import StatusCode

from hustings_api.v1.arena_pb2 import PlayRequest, PlayResponse
from hustings_api.v1.arena_pb2_grpc import ArenaServicer
from hustings_service.arena.arena import Arena, RefusedError
from hustings_service.arena.stream import Stream

LAST_WORDS = 1.0
"""Seconds to get the queued messages out before a stream's status."""

log = structlog.get_logger()

Context = grpc.aio.ServicerContext[PlayRequest, PlayResponse]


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

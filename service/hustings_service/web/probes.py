"""`/healthz` and `/readyz`, for whatever restarts the server or sends it work."""

import socket
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route, Router

from hustings_service.web.hosting import hosted

_FRESH = {"cache-control": "no-store"}


def probe_routes(reasons_not_ready: Callable[[], Awaitable[Sequence[str]]]) -> list[Route]:
    """Return them. The question must pass through the referee's event loop, since a turn of that is being alive."""

    async def alive(_: Request) -> Response:
        await reasons_not_ready()
        return PlainTextResponse("alive\n", headers=_FRESH)

    async def ready(_: Request) -> Response:
        if found := await reasons_not_ready():
            return PlainTextResponse(f"not ready: {'; '.join(found)}\n", 503, _FRESH)
        return PlainTextResponse("ready\n", headers=_FRESH)

    return [Route("/healthz", alive), Route("/readyz", ready)]


def answering(
    listener: socket.socket, reasons_not_ready: Callable[[], Sequence[str]]
) -> AbstractAsyncContextManager[None]:
    """Answer them on the running loop itself, where no crowd at the pages can delay them."""

    async def ask() -> Sequence[str]:
        return reasons_not_ready()

    return hosted(Router(probe_routes(ask)), listener)

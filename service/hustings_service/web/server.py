"""`/metrics` for Prometheus, and a line of status for whoever opens the address."""

import asyncio
import contextlib
import socket
from collections.abc import AsyncIterator, Callable, Iterator

import uvicorn
from prometheus_client import disable_created_metrics
from prometheus_client.exposition import choose_encoder
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from hustings_service.monitor.metrics import Metrics

MOST_CONNECTIONS = 256


@contextlib.asynccontextmanager
async def serve_pages(listener: socket.socket, metrics: Metrics, status: Callable[[], str]) -> AsyncIterator[None]:
    """Answer on a socket that is already listening, while this is open."""

    async def scrape(request: Request) -> Response:
        encode, content_type = choose_encoder(request.headers.get("accept", ""))
        return Response(encode(metrics.registry), headers={"content-type": content_type})

    async def home(request: Request) -> Response:
        return PlainTextResponse(
            f"{status()}\nMetrics are at /metrics.\n", headers={"x-content-type-options": "nosniff"}
        )

    disable_created_metrics()  # type: ignore[no-untyped-call]
    config = uvicorn.Config(
        Starlette(routes=[Route("/", home), Route("/metrics", scrape)]),
        log_config=None,
        access_log=False,
        lifespan="off",
        ws="none",
        limit_concurrency=MOST_CONNECTIONS,
        timeout_graceful_shutdown=1,
    )
    server = _Server(config)
    task = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        server.should_exit = True
        await task


class _Server(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Leave them to the tournament."""
        yield

"""All that the pages' process answers."""

import asyncio
import logging
import socket
import time
import traceback
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Mount, Route, Router
from starlette.types import ASGIApp

from hustings_service.arena.certificates import Certificate
from hustings_service.concurrency import new_loop
from hustings_service.errors import RefusedError
from hustings_service.launch.child import Parent
from hustings_service.rate_limit import RateLimiter
from hustings_service.web.probes import probe_routes
from hustings_service.web.rendering import SecurityHeaders, render, static_files
from hustings_service.web.site.bot_routes import BotRoutes
from hustings_service.web.site.connections import answer_requests
from hustings_service.web.site.owners import FormGuard, Owners
from hustings_service.web.site.page_cache import PageCache
from hustings_service.web.site.routes import PublicRoutes, add_slash
from hustings_service.web.site.runner import Runner
from hustings_service.web.site.team_routes import HTTP_STATUSES, TeamRoutes
from hustings_service.web.site.tracker import SnapshotTracker
from hustings_service.web.site.wording import sentence
from hustings_tournament.store import StoreError

PAUSE = 0.1
PAUSE_FOR_EACH_SECOND = 20
"""So that, however many ask, the runner spends at most a twentieth of its time on it."""
_OPEN_METRICS = "application/openmetrics-text"

COMPLAINTS = 5, 60.0
"""How many go to the runner's log at once, and the seconds that earn one more."""


class Scrapes:
    """What machines ask for."""

    def __init__(self, runner: Runner) -> None:
        self._metrics, self._reasons = _Question(runner, "metrics"), _Question(runner, "reasons_not_ready")

    async def answer(self, request: Request) -> Response:
        """Return the metrics in Prometheus's text, or in OpenMetrics if that is asked for."""
        accept = f"{_OPEN_METRICS}; version=1.0.0" if _OPEN_METRICS in request.headers.get("accept", "") else ""
        text, kind, seconds = await self._metrics.ask(accept=accept)
        self._metrics.pause = max(PAUSE, PAUSE_FOR_EACH_SECOND * seconds)
        return Response(text, headers={"content-type": kind})

    async def reasons_not_ready(self) -> list[str]:
        """Return why the runner is not ready."""
        return list(await self._reasons.ask())


class _Question:
    """A question for the runner. Those who ask at about the same time share one answer, made after they all asked."""

    def __init__(self, runner: Runner, name: str) -> None:
        self.pause = PAUSE
        self._runner, self._name, self._lock, self._answered = runner, name, asyncio.Lock(), 0.0
        self._latest: dict[tuple[str, ...], tuple[float, Any]] = {}

    async def ask(self, **arguments: str) -> Any:
        asked, key = time.monotonic(), tuple(arguments.values())
        async with self._lock:
            if key not in self._latest or self._latest[key][0] <= asked:
                await asyncio.sleep(max(0.0, self._answered + self.pause - time.monotonic()))
                began = time.monotonic()
                self._latest[key] = began, await self._runner.ask(self._name, **arguments)
                self._answered = time.monotonic()
        return self._latest[key][1]


def serve(
    listener: socket.socket, parent: Parent, store: str, data: str, only: str | None, certificate: Certificate | None
) -> None:
    """Show the store's tournaments, or `only` the one of that name, until this process is ended."""
    runner = Runner(parent)
    logging.basicConfig(level=logging.ERROR, handlers=[_Complaints(runner)])
    app = application(SnapshotTracker(store, runner, only), runner, Path(data), certificate)
    with asyncio.Runner(loop_factory=new_loop) as loop:
        loop.run(answer_requests(app, listener, certificate))


def application(
    tracker: SnapshotTracker, runner: Runner, data: Path, certificate: Certificate | None = None
) -> ASGIApp:
    """Return all that is answered."""
    cache, scrapes, owners = PageCache(), Scrapes(runner), Owners(tracker, certificate)
    public, bots = PublicRoutes(tracker, cache), BotRoutes(tracker, cache, owners, data)
    routes = [
        Route("/", public.home),
        Route("/metrics", scrapes.answer),
        *probe_routes(scrapes.reasons_not_ready),
        Route("/events", public.home_events),
        *TeamRoutes(tracker, cache, owners, runner, data).routes(),
        Mount("/static", GZipMiddleware(static_files())),
        Route("/t/{tournament}", add_slash),
        Mount("/t/{tournament}", Router([*public.routes(), *bots.routes()], redirect_slashes=False)),
    ]
    site = Starlette(
        routes=routes, exception_handlers={HTTPException: _sorry, StoreError: _sorry, RefusedError: _sorry}
    )
    site.router.redirect_slashes = False
    return SecurityHeaders(FormGuard(site, certificate))


def _sorry(request: Request, error: Exception) -> Response:
    if isinstance(error, RefusedError):
        error = HTTPException(HTTP_STATUSES.get(error.code, 400), sentence(error.detail))
    elif not isinstance(error, HTTPException):
        # Its own words name the store, which is the organiser's business.
        logging.getLogger(__name__).error("%s", error)
        error = HTTPException(503, "The results cannot be read just now.")
    root = "../" * (request.scope["raw_path"].count(b"/") - 1)
    wait = (error.headers or {}).get("retry-after", "5") if error.status_code in (202, 503) else None
    title = "One moment" if wait else "Nothing here" if error.status_code == 404 else "That cannot be done"
    page = render("site/sorry.html", root=root, title=title, detail=error.detail, wait=wait)
    return HTMLResponse(page, error.status_code, {"cache-control": "no-store", **(error.headers or {})})


class _Complaints(logging.Handler):
    """A handler that passes errors to the runner's log. They have no request in them, and so no token."""

    def __init__(self, runner: Runner) -> None:
        super().__init__()
        self._runner, self._limit = runner, RateLimiter(*COMPLAINTS)

    def emit(self, record: logging.LogRecord) -> None:
        if not self._limit.wait():
            self._limit.spend()
            error = record.exc_info[1] if record.exc_info else None
            cause = "".join(traceback.format_exception(error, limit=-8)) if error else record.getMessage()
            self._runner.send("complaint", cause=cause)

"""`/metrics` and the probes' answers, which the runner has."""

import asyncio
import time
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from hustings_service.web.site.runner import Runner

PAUSE = 0.1
PAUSE_FOR_EACH_SECOND = 20
"""So that, however many ask, the runner spends at most a twentieth of its time on it."""
_OPEN_METRICS = "application/openmetrics-text"


class Scrapes:
    """What machines ask for."""

    def __init__(self, runner: Runner) -> None:
        self._metrics, self._hindrances = _Question(runner, "metrics"), _Question(runner, "hindrances")

    async def answer(self, request: Request) -> Response:
        """In Prometheus's text, or in OpenMetrics if that is asked for."""
        accept = f"{_OPEN_METRICS}; version=1.0.0" if _OPEN_METRICS in request.headers.get("accept", "") else ""
        text, kind, seconds = await self._metrics.ask(accept=accept)
        self._metrics.pause = max(PAUSE, PAUSE_FOR_EACH_SECOND * seconds)
        return Response(text, headers={"content-type": kind})

    async def hindrances(self) -> list[str]:
        """Return why the runner is not ready."""
        return list(await self._hindrances.ask())


class _Question:
    """Those who ask at about the same time share one answer, which is made after each of them asked."""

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
                self._latest[key] = began, await asyncio.to_thread(self._runner.ask, self._name, **arguments)
                self._answered = time.monotonic()
        return self._latest[key][1]

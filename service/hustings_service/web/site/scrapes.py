"""`/metrics`, which the runner has."""

import asyncio
import time

from starlette.requests import Request
from starlette.responses import Response

from hustings_service.web.site.runner import Runner

PAUSE = 0.1
PAUSE_FOR_EACH_SECOND = 20
"""So that, however many ask, the runner spends at most a twentieth of its time on it."""
_OPEN_METRICS = "application/openmetrics-text"


class Scrapes:
    """Those who ask at about the same time share one answer, which is made after each of them asked."""

    def __init__(self, runner: Runner) -> None:
        self._runner, self._lock, self._free_at = runner, asyncio.Lock(), 0.0
        self._latest: dict[str, tuple[float, str, str]] = {}

    async def answer(self, request: Request) -> Response:
        """In Prometheus's text, or in OpenMetrics if that is asked for."""
        accept = f"{_OPEN_METRICS}; version=1.0.0" if _OPEN_METRICS in request.headers.get("accept", "") else ""
        asked = time.monotonic()
        async with self._lock:
            if accept not in self._latest or self._latest[accept][0] <= asked:
                await asyncio.sleep(max(0.0, self._free_at - time.monotonic()))
                began = time.monotonic()
                text, kind, seconds = await asyncio.to_thread(self._runner.ask, "metrics", accept=accept)
                self._latest[accept] = began, text, kind
                self._free_at = time.monotonic() + max(PAUSE, PAUSE_FOR_EACH_SECOND * seconds)
        _, text, kind = self._latest[accept]
        return Response(text, headers={"content-type": kind})

"""Keeping ratings fresh while a tournament runs, by asking the rater's process now and then."""

import asyncio
import contextlib
import json
import os
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Callable, Sequence
from pathlib import Path
from typing import Any

import structlog

from hustings_service.launch import system
from hustings_tournament.elo import Anchor

SHORTEST_PAUSE = 1.0
PAUSE_FOR_EACH_SECOND = 4
"""So that fitting takes at most a fifth of one core, however long the tournament."""

log = structlog.get_logger()


@contextlib.asynccontextmanager
async def live_ratings(
    store: Path,
    tournament_id: int,
    bots: Sequence[str],
    anchor: Anchor | None,
    count_matches: Callable[[], int],
    on_rows: Callable[[list[dict[str, Any]]], None],
) -> AsyncIterator[None]:
    """While this is open, hand the standings to `on_rows` some time after each change in the number of matches."""
    fixed = anchor and (anchor.bot, anchor.elo)
    request = json.dumps({"store": str(store), "tournament": tournament_id, "bots": list(bots), "anchor": fixed}) + "\n"
    rater: subprocess.Popen[bytes] = subprocess.Popen(  # noqa: ASYNC220 - the loop's own spawn would fork the referee
        [sys.executable, "-P", "-m", "hustings_service.monitor.rater"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        **system.OWN_SESSION,
    )

    def ask() -> bytes:
        assert rater.stdin is not None
        assert rater.stdout is not None
        with contextlib.suppress(OSError, ValueError):
            rater.stdin.write(request.encode())
            rater.stdin.flush()
            return rater.stdout.readline()
        return b""

    async def keep_fresh() -> None:
        rated, pause, warm = 0, SHORTEST_PAUSE, False
        while True:
            await asyncio.sleep(pause)
            if (count := count_matches()) != rated:
                rated, began = count, time.monotonic()
                if not (answer := await asyncio.to_thread(ask)):
                    log.warning("live ratings have stopped; the final table does not depend on them")
                    return
                on_rows(json.loads(answer))
                pause, warm = max(SHORTEST_PAUSE, warm * PAUSE_FOR_EACH_SECOND * (time.monotonic() - began)), True

    task = asyncio.create_task(keep_fresh())
    try:
        yield
    finally:
        task.cancel()
        rater.kill()
        await asyncio.gather(task, return_exceptions=True)
        with contextlib.suppress(OSError):
            rater.__exit__(None, None, None)

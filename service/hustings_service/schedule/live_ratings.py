"""A tournament's ratings while it is played, which the metrics show and a ladder pairs by."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from typing import Any

from hustings_service.monitor.refits import LOOK_SECONDS, Fit
from hustings_service.schedule.facilities import Facilities
from hustings_service.schedule.ledger import Ledger
from hustings_tournament.store import StoreError


class LiveRatings:
    """They are always a little out of date."""

    def __init__(self, ledger: Ledger, facilities: Facilities) -> None:
        self.by_bot: dict[str, tuple[float, float, float] | None] = {}
        """Each one's Elo and interval."""
        self._ledger, self._rater, self._metrics = ledger, facilities.rater, facilities.metrics

    def take(self, rows: Sequence[Mapping[str, Any]]) -> None:
        """Go by this table from now on."""
        self._metrics.rated(self._ledger.tournament, rows)
        self.by_bot = {it["bot"]: None if it["elo"] is None else (it["elo"], it["low"], it["high"]) for it in rows}

    async def keep_fresh(self) -> None:
        """Fit them again whenever that is worth it, until cancelled."""
        fit = Fit()
        while True:
            await asyncio.sleep(LOOK_SECONDS)
            if fit.is_stale(count := self._ledger.played, began := time.monotonic()):
                try:
                    self.take((await self._rater.rate(self._ledger.id)).rows)
                except StoreError:
                    continue
                # The first includes the rater's start.
                fit = Fit(count, time.monotonic(), time.monotonic() - began if fit.matches else 0.0)

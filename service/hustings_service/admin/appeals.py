"""Rulings on a running server, which may or may not be playing the tournament."""

import asyncio
import contextlib
import dataclasses
from functools import partial
from typing import TYPE_CHECKING

import structlog

from hustings_service.admin import archive
from hustings_service.errors import SetupError
from hustings_tournament.appeals.decisions import Decision
from hustings_tournament.store import State, StoredTournament, StoreError

if TYPE_CHECKING:
    from hustings_service.server.service import Service

TO_PLAY = "To play the rematches, give the same `hustings run` or `hustings serve` command again."

log = structlog.get_logger()


class Appeals:
    """Makes one ruling at a time, has its rematches played, and rates the table again."""

    def __init__(self, service: "Service") -> None:
        self._service = service
        self._lock = asyncio.Lock()

    async def rule(self, request: archive.RulingRequest) -> Decision:
        """Return once the ruling is stored, and the live ratings follow it."""
        service, name = self._service, request.tournament
        async with self._lock:
            decision = await self._while_playing(request) or await self._unattended(request)
        if not decision.repeated:
            log.info("ruling made", tournament=name, ruling=str(decision.ruling))
        # The ruling stands even if the fit fails, and the next one will take it in.
        with contextlib.suppress(StoreError):
            stored = await service.store_thread.call(partial(archive.find, name=name))
            rows = (await service.rater.rate(stored.id)).rows
            if run := service.roster.runs.get(name):
                run.ratings.take(rows)
            else:
                service.metrics.rated(stored.tournament, rows)
        return decision

    async def _while_playing(self, request: archive.RulingRequest) -> Decision | None:
        run = self._service.roster.runs.get(request.tournament)
        if run is None:
            return None
        decision = await run.rule(partial(archive.rule, request=request))
        # Without one it has just ended, and is about to give up its claim.
        while decision is None and not run.is_over:
            await run.ledger.change()
        return decision

    async def _unattended(self, request: archive.RulingRequest) -> Decision:
        store_thread = self._service.store_thread
        decision = await store_thread.call(partial(archive.rule_unattended, request=request))
        stored = await store_thread.call(partial(archive.find, name=request.tournament))
        if decision.ruling.rematches and not stored.state.has_ended and (advice := await self._take_up(stored)):
            return dataclasses.replace(decision, notes=(*decision.notes, advice))
        return decision

    async def _take_up(self, stored: StoredTournament) -> str | None:
        """Begin to play its rematches, or return what the organiser must do about them."""
        service = self._service
        if not service.stays or service.is_stopping:
            return TO_PLAY
        if stored.state is not State.REOPENED:
            return "The rematches will be played when the tournament is resumed."
        try:
            await service.roster.take_up(stored)
        except (SetupError, StoreError) as error:
            return f"This server cannot play them: {error}. {TO_PLAY}"
        return None

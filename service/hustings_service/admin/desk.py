"""What the organiser can ask of a running server. A request that cannot be met raises `RefusedError`."""

import asyncio
import dataclasses
from collections.abc import AsyncIterator, Mapping, Sequence
from functools import partial
from operator import methodcaller
from pathlib import Path
from typing import TYPE_CHECKING, Any

import structlog
from grpc import StatusCode

from hustings.errors import quote
from hustings_service.admin import archive
from hustings_service.arena.arena import RefusedError
from hustings_service.schedule import claims
from hustings_tournament.rulings import Verdict
from hustings_tournament.spec import final_of, parse_tournament_text, with_bot
from hustings_tournament.store import State, Store, StoredTournament
from hustings_tournament.summary import MatchSummary
from hustings_tournament.tournament import Tournament

if TYPE_CHECKING:
    from hustings_service.schedule.tournament_run import TournamentRun
    from hustings_service.server.service import Service

_PAGE = 1000

log = structlog.get_logger()


class Desk:
    """Knows the service, and nothing of messages."""

    def __init__(self, service: "Service") -> None:
        self._service = service

    async def find(self, name: str) -> StoredTournament:
        """Return a tournament as the store has it."""
        return await self._service.store_thread.call(lambda store: archive.find(store, name))

    async def create(self, text: str, edition: Mapping[str, Any] | None, folder: str) -> tuple[str, dict[str, str]]:
        """Start a tournament. Return its name, and a token for each of its remote bots that had none."""
        self._check_takes_more()
        allowed = self._service.options.allow_commands
        tournament = await asyncio.to_thread(
            parse_tournament_text, text, folder=Path(folder), source="the file", edition=edition, allow_commands=allowed
        )
        run = await self._service.roster.create(tournament)
        return run.name, await self._first_tokens(run.ledger.tournament)

    async def start_final(
        self, name: str, keys: Mapping[str, Any], least: int, without: Sequence[str]
    ) -> tuple[Tournament, list[str]]:
        """Start a knockout of a tournament's best, ending a ladder for it. Return it, and its provisional seeds."""
        self._check_takes_more()
        service, earlier = self._service, await self.find(name)
        if earlier.tournament.format != "ladder" and not earlier.state.has_ended:
            raise RefusedError(StatusCode.FAILED_PRECONDITION, f"{quote(name)} has not ended; let it, or cancel it")
        for bot in without:
            archive.check_bot(earlier.tournament, bot)
        rated = await service.rater.rate(earlier.id)
        eligible = {row["bot"] for row in rated.rows if row["matches"] >= max(least, 1)}.intersection(rated.ranking)
        final = await asyncio.to_thread(final_of, earlier.tournament, eligible.difference(without), keys)
        # Ending the ladder cannot be undone, so all that could refuse the final is asked first.
        service.roster.check_commands(earlier)
        await service.store_thread.call(lambda store: claims.check_name_is_free(store, final.name))
        await service.roster.check(final)
        if not earlier.state.has_ended:
            await self.cancel(name)
        final = (await service.roster.create(final)).ledger.tournament
        by_elo = () if earlier.tournament.format in ("swiss", "knockout") else final.seeds
        return final, [row["bot"] for row in rated.rows if row["provisional"] and row["bot"] in by_elo]

    async def pause(self, name: str) -> None:
        """Start no more of its matches."""
        await (await self._playing(name)).pause(True)
        log.info("tournament paused", tournament=name)

    async def resume(self, name: str) -> None:
        """Go on with it."""
        await (await self._taken_up(name)).pause(False)
        log.info("tournament goes on", tournament=name)

    async def cancel(self, name: str) -> None:
        """End it for good, and return once it has."""
        if (await self.find(name)).state is State.REOPENED:
            raise _reopened(name)
        if name not in self._service.roster.runs:
            await self._unended(name)
            await self._service.store_thread.call(lambda store: claims.cancel(store, name))
            log.info("tournament cancelled", tournament=name)
            return
        run = self._service.roster.runs[name]
        run.cancel()
        while not run.is_over:
            await run.ledger.change()

    async def add_bot(self, name: str, table: Mapping[str, Any], folder: str) -> dict[str, str]:
        """Enter a bot. Return its token, if it is remote and had none."""
        service, run = self._service, await self._playing(name)
        async with run.field_lock:
            tournament = await asyncio.to_thread(
                with_bot,
                run.ledger.tournament,
                table,
                folder=Path(folder),
                allow_commands=service.options.allow_commands,
            )
            service.access.check_names(tournament)
            bot = next(bot for bot in tournament.bots if bot.name == table["name"])
            if ruling := run.ledger.verdict.disqualified.get(bot.name):
                detail = f"{quote(bot.name)} is disqualified; reverse ruling {ruling} first"
                raise RefusedError(StatusCode.FAILED_PRECONDITION, detail)
            await run.enter(tournament, bot, await service.roster.check(tournament))
        log.info("bot added", tournament=name, bot=bot.name)
        return await self._first_tokens(dataclasses.replace(tournament, bots=(bot,)))

    async def withdraw(self, name: str, bot: str) -> None:
        """Take a bot out."""
        if (await self.find(name)).state.has_ended:
            detail = f"{quote(name)} has ended; to keep a bot out of its final, give `hustings admin final` --without"
            raise RefusedError(StatusCode.FAILED_PRECONDITION, detail)
        run = await self._playing(name)
        async with run.field_lock:
            archive.check_bot(run.ledger.tournament, bot)
            await run.withdraw(bot)
        log.info("bot withdrawn by the organiser", tournament=name, bot=bot)

    async def results(self, name: str, *, from_start: bool) -> AsyncIterator[tuple[MatchSummary, Verdict]]:
        """Yield each result once, with what is ruled by then, until the end. A slow reader holds nothing up."""
        store_thread = self._service.store_thread
        if run := self._service.roster.runs.get(name):
            ledger, sent, since = run.ledger, 0, 0
            if not from_start:
                sent, since = await store_thread.call(
                    lambda store: (store.count_matches(ledger.id), store.results_end())
                )
            while sent < ledger.played or not run.is_over:
                if sent >= ledger.played:
                    await ledger.change()
                    continue
                results, since = await store_thread.call(methodcaller("results", ledger.id, since=since, most=_PAGE))
                sent += len(results)
                for result in results:
                    yield result.summary, ledger.verdict
            if not ledger.has_ended:
                raise RefusedError(StatusCode.UNAVAILABLE, f"{quote(name)} has stopped before its end")
            return
        stored, after = await self.find(name), 0
        verdict = Verdict(await store_thread.call(lambda store: store.rulings(stored.id)))
        read = partial(Store.page, tournament_id=stored.id, limit=_PAGE)
        while from_start and (page := await store_thread.call(partial(read, after=after))):
            after = page[-1].number
            for summary in page:
                yield summary, verdict
        if not stored.state.has_ended:
            raise _not_playing(name)

    async def _first_tokens(self, tournament: Tournament) -> dict[str, str]:
        access = self._service.access
        remote = [bot.name for bot in tournament.bots if bot.kind == "remote"]
        return {bot: await access.issue(bot) for bot in remote if not access.has_token(bot)}

    async def _unended(self, name: str) -> StoredTournament:
        stored = await self.find(name)
        if stored.state.has_ended:
            raise RefusedError(StatusCode.FAILED_PRECONDITION, f"{quote(name)} is {stored.state}")
        return stored

    async def _playing(self, name: str) -> "TournamentRun":
        if (await self._unended(name)).state is State.REOPENED:
            raise _reopened(name)
        if name not in self._service.roster.runs:
            raise _not_playing(name)
        return self._service.roster.runs[name]

    async def _taken_up(self, name: str) -> "TournamentRun":
        stored = await self._unended(name)
        if name in self._service.roster.runs:
            return self._service.roster.runs[name]
        self._check_takes_more()
        return await self._service.roster.take_up(stored)

    def _check_takes_more(self) -> None:
        if not self._service.stays:
            raise RefusedError(
                StatusCode.FAILED_PRECONDITION, "`hustings run` plays one tournament; use `hustings serve`"
            )
        if self._service.is_stopping:
            raise RefusedError(StatusCode.UNAVAILABLE, "the server is stopping")


def _reopened(name: str) -> RefusedError:
    detail = f"{quote(name)} has ended but for its rematches; to call one off, reverse its ruling"
    return RefusedError(StatusCode.FAILED_PRECONDITION, detail)


def _not_playing(name: str) -> RefusedError:
    return RefusedError(StatusCode.FAILED_PRECONDITION, f"this server is not playing {quote(name)}; resume it first")

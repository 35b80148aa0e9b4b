"""What the organiser can ask of a running server. A request that cannot be met raises `RefusedError`."""

import asyncio
import dataclasses
from collections.abc import AsyncIterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import structlog
from grpc import StatusCode

from hustings.errors import hint, quote
from hustings_service.arena.arena import RefusedError
from hustings_service.schedule import intake
from hustings_tournament.spec import parse_tournament_text, with_bot
from hustings_tournament.store import Store, StoredTournament
from hustings_tournament.summary import MatchSummary
from hustings_tournament.tournament import Tournament

if TYPE_CHECKING:
    from hustings_service.schedule.contest import Contest
    from hustings_service.schedule.service import Service

_PAGE = 1000

log = structlog.get_logger()


class Desk:
    """Knows the service, and nothing of messages."""

    def __init__(self, service: "Service") -> None:
        self._service = service

    async def find(self, name: str) -> StoredTournament:
        """Return a tournament as the store has it."""
        clerk = self._service.clerk
        stored = await clerk.call(lambda store: store.find_tournament(name)) if name.isprintable() else None
        if stored is None:
            names = [stored.name for stored in await clerk.call(Store.tournaments)]
            advice = hint(name, names) if names else "this server has none"
            raise RefusedError(StatusCode.NOT_FOUND, f"there is no tournament {quote(name)}; {advice}")
        return stored

    async def create(self, text: str, edition: Mapping[str, Any] | None, folder: str) -> tuple[str, dict[str, str]]:
        """Start a tournament. Return its name, and a token for each of its remote bots that had none."""
        self._check_takes_more()
        allowed = self._service.options.allow_commands
        tournament = await asyncio.to_thread(
            parse_tournament_text, text, folder=Path(folder), source="file", edition=edition, allow_commands=allowed
        )
        contest = await self._service.create(tournament)
        return contest.name, await self._first_tokens(contest.ledger.tournament)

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
        if name not in self._service.contests:
            await self._unended(name)
            await self._service.clerk.call(lambda store: intake.cancel(store, name))
            log.info("tournament cancelled", tournament=name)
            return
        contest = self._service.contests[name]
        contest.cancel()
        while not contest.is_over:
            await contest.ledger.change()

    async def add_bot(self, name: str, table: Mapping[str, Any], folder: str) -> dict[str, str]:
        """Enter a bot. Return its token, if it is remote and had none."""
        service, contest = self._service, await self._playing(name)
        async with contest.field_lock:
            tournament = await asyncio.to_thread(
                with_bot,
                contest.ledger.tournament,
                table,
                folder=Path(folder),
                allow_commands=service.options.allow_commands,
            )
            service.access.check_names(tournament)
            bot = next(bot for bot in tournament.bots if bot.name == table["name"])
            await contest.enter(tournament, bot, await service.check(tournament))
        log.info("bot added", tournament=name, bot=bot.name)
        return await self._first_tokens(dataclasses.replace(tournament, bots=(bot,)))

    async def withdraw(self, name: str, bot: str) -> None:
        """Take a bot out."""
        contest = await self._playing(name)
        async with contest.field_lock:
            _check_bot(contest.ledger.tournament, bot)
            await contest.withdraw(bot)
        log.info("bot withdrawn by the organiser", tournament=name, bot=bot)

    async def replay(self, name: str, number: int) -> str:
        """Return a match's replay, as JSON."""
        clerk, stored = self._service.clerk, await self.find(name)
        record = await clerk.call(lambda store: store.match(stored.id, number))
        if await clerk.call(lambda store: store.is_sealed(stored.id, number)):
            detail = f"match {number} is sealed until every match on its deal has ended"
            raise RefusedError(StatusCode.FAILED_PRECONDITION, detail)
        if record.replay is None:
            detail = f"match {number} has no replay, since forfeits settled it before a card was dealt"
            raise RefusedError(StatusCode.NOT_FOUND, detail)
        return record.replay.to_json()

    async def results(self, name: str, *, from_start: bool) -> AsyncIterator[MatchSummary]:
        """Yield each result once, until the tournament ends. One that is slow to be read holds nothing up."""
        if contest := self._service.contests.get(name):
            ledger = contest.ledger
            sent = 0 if from_start else len(ledger.summaries)
            while sent < len(ledger.summaries) or not contest.is_over:
                if sent == len(ledger.summaries):
                    await ledger.change()
                else:
                    sent += 1
                    yield ledger.summaries[sent - 1]
            if not ledger.has_ended:
                raise RefusedError(StatusCode.UNAVAILABLE, f"{quote(name)} has stopped before its end")
            return
        stored, after = await self.find(name), 0
        while from_start and (page := await self.page(stored, after, _PAGE)):
            after = page[-1].number
            for summary in page:
                yield summary
        if not stored.state.has_ended:
            raise _not_playing(name)

    async def page(self, stored: StoredTournament, after: int, limit: int, bot: str = "") -> list[MatchSummary]:
        """Return some of its matches, by number."""
        if bot:
            _check_bot(stored.tournament, bot)
        return await self._service.clerk.call(lambda it: it.page(stored.id, after=after, limit=limit, bot=bot or None))

    async def _first_tokens(self, tournament: Tournament) -> dict[str, str]:
        access = self._service.access
        remote = [bot.name for bot in tournament.bots if bot.kind == "remote"]
        return {bot: await access.issue(bot) for bot in remote if not access.has_token(bot)}

    async def _unended(self, name: str) -> StoredTournament:
        stored = await self.find(name)
        if stored.state.has_ended:
            raise RefusedError(StatusCode.FAILED_PRECONDITION, f"{quote(name)} is {stored.state}")
        return stored

    async def _playing(self, name: str) -> "Contest":
        await self._unended(name)
        if name not in self._service.contests:
            raise _not_playing(name)
        return self._service.contests[name]

    async def _taken_up(self, name: str) -> "Contest":
        stored = await self._unended(name)
        if name in self._service.contests:
            return self._service.contests[name]
        self._check_takes_more()
        return await self._service.take_up(stored)

    def _check_takes_more(self) -> None:
        if not self._service.stays:
            raise RefusedError(
                StatusCode.FAILED_PRECONDITION, "`hustings run` plays one tournament; use `hustings serve`"
            )
        if self._service.is_stopping:
            raise RefusedError(StatusCode.UNAVAILABLE, "the server is stopping")


def _check_bot(tournament: Tournament, bot: str) -> None:
    """Refuse a name that is not in the tournament."""
    names = [it.name for it in tournament.bots]
    if bot not in names:
        raise RefusedError(
            StatusCode.NOT_FOUND, f"{quote(tournament.name)} has no bot {quote(bot)}; {hint(bot, names)}"
        )


def _not_playing(name: str) -> RefusedError:
    return RefusedError(StatusCode.FAILED_PRECONDITION, f"this server is not playing {quote(name)}; resume it first")

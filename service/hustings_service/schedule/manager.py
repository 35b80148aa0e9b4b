"""The tournaments that a service is playing: taking each on, and seeing it through."""

import asyncio
import contextlib
import dataclasses
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from functools import partial
from operator import methodcaller
from pathlib import Path
from typing import TYPE_CHECKING, Any

import structlog
from grpc import StatusCode

from hustings.errors import quote
from hustings_service.access import addresses
from hustings_service.api import store_calls
from hustings_service.arena.arena import RefusedError
from hustings_service.errors import PlayError, SetupError
from hustings_service.launch.sandbox import Sandbox
from hustings_service.schedule import claims, preparation
from hustings_service.schedule.plans import Plan
from hustings_service.schedule.run import TournamentRun
from hustings_service.schedule.stored_schedule import Ledger
from hustings_tournament.appeals.decisions import Decision
from hustings_tournament.formats import count_matches, seeded
from hustings_tournament.provenance import facts
from hustings_tournament.rulings import Verdict
from hustings_tournament.spec import final_of, parse_tournament_text, with_bot
from hustings_tournament.store import State, Store, StoredTournament, StoreError
from hustings_tournament.summary import MatchSummary
from hustings_tournament.tournament import Tournament

if TYPE_CHECKING:
    from hustings_service.schedule.run import TournamentRun
    from hustings_service.server import Service

_PAGE = 1000

TO_PLAY = "To play the rematches, give the same `hustings run` or `hustings serve` command again."

log = structlog.get_logger()


class Roster:
    """Each tournament is claimed in the store before it is played, and released afterwards."""

    def __init__(self, service: "Service", given: Sequence[Tournament], plan: Plan | None) -> None:
        """`given` are those whose files were on the command line."""
        self._service, self._given, self._plan = service, given, plan
        self.runs: dict[str, TournamentRun] = {}
        """Those being played, by name."""
        self.failed: set[str] = set()
        """Those that could not go on, until they are taken up again."""
        self.last_has_ended = False
        """Whether the one that was last put down is over, and not just stopped."""
        self._tasks: set[asyncio.Task[None]] = set()
        self._changed = asyncio.Event()
        self._failure: BaseException | None = None

    async def create(self, tournament: Tournament) -> TournamentRun:
        """Begin a new tournament."""
        sandbox = await self.check(tournament)
        return self.launch(await self.enter(tournament, new=True), sandbox)

    async def take_up(self, stored: StoredTournament) -> TournamentRun:
        """Go on with a tournament just as the store has it."""
        self.check_commands(stored)
        sandbox = await self.check(stored.tournament)
        return self.launch(await self._open_ledger(lambda store: claims.claim(store, stored.name)), sandbox)

    def check_commands(self, stored: StoredTournament) -> None:
        """Raise `SetupError` if it would launch a command that no file on the command line, and no flag, allows."""
        given = {tournament.name for tournament in self._given}
        is_given = stored.name in given or stored.tournament.bots_from in given
        if not (self._service.options.allow_commands or is_given) and claims.launches_commands(stored.tournament):
            raise SetupError(
                f"{quote(stored.name)} launches commands; give `hustings serve` its file, or --allow-commands"
            )

    async def check(self, tournament: Tournament) -> Sandbox | None:
        """Raise `SetupError` if this server cannot play it. Return its sandbox."""
        others = [run.ledger.tournament for run in self.runs.values()]
        return await asyncio.to_thread(preparation.check, tournament, self._service.options, others)

    async def restore(self) -> None:
        """Take up each of the store's unfinished tournaments that can be."""
        for stored in await self._service.store_thread.call(Store.tournaments):
            if not stored.state.has_ended and stored.name not in self.runs:
                try:
                    await self.take_up(stored)
                except (SetupError, StoreError, ValueError) as error:
                    log.warning("tournament not resumed", tournament=stored.name, cause=str(error))

    async def enter(self, tournament: Tournament, *, new: bool) -> Ledger:
        """Seed it and put it in the store, or unless it must be `new`, find it there."""
        if tournament.seeds_from is not None:
            seeding = await self._service.store_thread.call(partial(claims.find_seeding, tournament=tournament))
            ranking = seeding.ranking or (await self._service.rater.rate(seeding.tournament_id)).ranking
            tournament = seeded(tournament, ranking, seeding.barred)
        self._service.access.check_names(tournament)
        paused = self._service.options.paused and not new
        return await self._open_ledger(partial(claims.enter, tournament=tournament, new=new, begin_paused=paused))

    def launch(self, ledger: Ledger, sandbox: Sandbox | None) -> TournamentRun:
        """Play one that has been entered."""
        tournament = ledger.tournament
        self.failed.discard(tournament.name)
        with structlog.contextvars.bound_contextvars(tournament=tournament.name):
            run = self.runs[tournament.name] = TournamentRun(ledger, self._service.facilities, sandbox, self._plan)
            if self._service.is_stopping:
                run.stop(0)
            elif not ledger.has_ended:
                log.info(
                    "tournament resumed" if ledger.drawn else "tournament started",
                    matches=count_matches(tournament),
                    url=self._service.url,
                    address=str(self._service.address),
                    secret_hash=ledger.secret.commitment,
                )
                if ledger.state is State.PAUSED:
                    log.warning("it is paused, and waits for `hustings admin resume`")
            elif not self._service.stays:
                log.warning("it has been played already; to play it afresh, give it another name or another --data")
            task = asyncio.create_task(self._see_through(run))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: self._changed.set())
        return run

    async def wait(self) -> None:
        """Return once none is being played and no more can come. Raises what made a service's only one fail."""
        while self._tasks or (self._service.stays and not self._service.is_stopping):
            self._changed.clear()
            await self._changed.wait()
        if self._failure is not None:
            raise self._failure

    def stop(self, drain: float) -> None:
        """Start no more matches, and give those under way so many seconds."""
        self._changed.set()
        for run in self.runs.values():
            run.stop(drain)

    async def stopped(self) -> None:
        """Return once each has been put down, however it went."""
        await asyncio.gather(*self._tasks)

    async def _open_ledger(self, claim: Callable[[Store], StoredTournament]) -> Ledger:
        def read(store: Store) -> Ledger:
            stored = claim(store)
            with claims.released_on_failure(store, stored.name):
                if not stored.state.has_ended:
                    addresses.settle(store, stored, self._service.options, self._service.address)
                    store.add_run(stored.id, facts())
                    # `run` asks for it to be played, but a restart of `serve` is not meant to undo a pause.
                    stored = stored if self._service.stays else claims.set_state(store, stored, State.RUNNING)
                return Ledger(store, stored, self._service.store_thread)

        return await self._service.store_thread.call(read)

    async def _see_through(self, run: TournamentRun) -> None:
        try:
            await run.play()
        except Exception as error:
            if self._service.stays:
                self.failed.add(run.name)
                expected = isinstance(error, PlayError | StoreError)
                log.error("tournament stopped; resume it to try again", cause=str(error), exc_info=not expected)
            else:
                self._failure = error
        finally:
            self.last_has_ended = run.ledger.has_ended
            del self.runs[run.name]
            with contextlib.suppress(StoreError):
                await self._service.store_thread.call(lambda store: store.release(run.name))


class Desk:
    """Knows the service, and nothing of messages."""

    def __init__(self, service: "Service") -> None:
        self._service = service

    async def find(self, name: str) -> StoredTournament:
        """Return a tournament as the store has it."""
        return await self._service.store_thread.call(lambda store: store_calls.find(store, name))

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
            store_calls.check_bot(earlier.tournament, bot)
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
            store_calls.check_bot(run.ledger.tournament, bot)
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


class Appeals:
    """Makes one ruling at a time, has its rematches played, and rates the table again."""

    def __init__(self, service: "Service") -> None:
        self._service = service
        self._lock = asyncio.Lock()

    async def rule(self, request: store_calls.RulingRequest) -> Decision:
        """Return once the ruling is stored, and the live ratings follow it."""
        service, name = self._service, request.tournament
        async with self._lock:
            decision = await self._while_playing(request) or await self._unattended(request)
        if not decision.repeated:
            log.info("ruling made", tournament=name, ruling=str(decision.ruling))
        # The ruling stands even if the fit fails, and the next one will take it in.
        with contextlib.suppress(StoreError):
            stored = await service.store_thread.call(partial(store_calls.find, name=name))
            rows = (await service.rater.rate(stored.id)).rows
            if run := service.roster.runs.get(name):
                run.ratings.take(rows)
            else:
                service.metrics.rated(stored.tournament, rows)
        return decision

    async def _while_playing(self, request: store_calls.RulingRequest) -> Decision | None:
        run = self._service.roster.runs.get(request.tournament)
        if run is None:
            return None
        decision = await run.rule(partial(store_calls.rule, request=request))
        # Without one it has just ended, and is about to give up its claim.
        while decision is None and not run.is_over:
            await run.ledger.change()
        return decision

    async def _unattended(self, request: store_calls.RulingRequest) -> Decision:
        store_thread = self._service.store_thread
        decision = await store_thread.call(partial(store_calls.rule_unattended, request=request))
        stored = await store_thread.call(partial(store_calls.find, name=request.tournament))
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

"""One run of a tournament: the service, started for it and stopped after it."""

import asyncio
import dataclasses
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager

import structlog

from hustings_service.admin.access import Access
from hustings_service.admin.servicer import AdminServicer
from hustings_service.arena.arena import Arena
from hustings_service.arena.lobby import Lobby
from hustings_service.arena.server import Servers
from hustings_service.launch import system
from hustings_service.launch.jobs import Jobs
from hustings_service.launch.launcher import Launcher
from hustings_service.launch.sandbox import Sandbox
from hustings_service.launch.socket_folder import socket_path
from hustings_service.monitor.live_ratings import live_ratings
from hustings_service.monitor.metrics import Metrics
from hustings_service.referee.fair_time import FairTime
from hustings_service.referee.match import Referee
from hustings_service.schedule import premises
from hustings_service.schedule.clerk import Clerk
from hustings_service.schedule.folders import logs_folder, store_file
from hustings_service.schedule.options import Address, Options
from hustings_service.schedule.scheduler import Scheduler
from hustings_service.schedule.venue import Venue
from hustings_service.web.server import serve_pages
from hustings_tournament.durations import format_duration
from hustings_tournament.formats import History, count_matches, next_round
from hustings_tournament.records import MatchRecord, Pairing
from hustings_tournament.store import Store, StoredTournament
from hustings_tournament.summary import MatchSummary
from hustings_tournament.tournament import Tournament

WINDOW = 512
"""Matches in hand at once, playing or waiting for a table, besides one for each bot."""

log = structlog.get_logger()


class Run:
    """Plays whatever of a tournament is still to play. Use it as `async with run.open(): await run.play()`."""

    address: Address
    """Where bots connect, once it is open."""
    url: str
    arena: Arena
    access: Access

    def __init__(self, tournament: Tournament, options: Options) -> None:
        self.tournament, self.options = tournament, options
        self.total = count_matches(tournament) or 0
        self.on_match: Callable[[MatchRecord], None] = lambda record: None
        """Called when a match has been stored."""
        self.summaries: list[MatchSummary] = []
        """Of all the stored matches, those of earlier runs included."""
        self.metrics = Metrics(tournament.name)
        self._deadline: asyncio.Timeout | None = None
        self._stopping = False

    @property
    def finished(self) -> bool:
        """Whether every match is stored."""
        return len(self.summaries) == self.total

    @asynccontextmanager
    async def open(self) -> AsyncIterator[None]:
        """Start the service, unless nothing is left to play. A mistake raises `SetupError`, with nothing stored."""
        tournament, options = self.tournament, self.options
        premises.check_bots(tournament, options)
        sandbox = premises.find_sandbox(tournament, options)
        if options.listen is not None:
            options.listen.bind("--listen").close()
        async with AsyncExitStack() as stack:
            stack.enter_context(structlog.contextvars.bound_contextvars(tournament=tournament.name))
            http = stack.enter_context(options.http.bind("--http"))
            if any(bot.kind == "remote" for bot in tournament.bots):
                premises.private_folder(options.tokens, "--tokens")
            stack.enter_context(premises.claim(tournament, options))
            store = stack.enter_context(Store.open(store_file(options.data)))
            self._stored = stored = premises.enter(store, tournament, options)
            self.summaries = store.summaries(stored.id)
            # A match that ends as the run is cut short is stored without having been counted here.
            stack.callback(lambda: self._recount(store))
            if not self.finished:
                self._clerk = stack.enter_context(Clerk(store, self.metrics.store_failed))
                await self._start_service(stack, store, stored, sandbox)
                self.url = f"http://{Address(options.http.host, http.getsockname()[1])}"
                await stack.enter_async_context(serve_pages(http, self.metrics, self._status))
                names = [bot.name for bot in tournament.bots]
                rater = live_ratings(
                    store_file(options.data),
                    stored.id,
                    names,
                    tournament.anchor,
                    lambda: len(self.summaries),
                    self.metrics.rated,
                )
                await stack.enter_async_context(rater)
            yield

    async def play(self) -> None:
        """Return when the tournament has ended, or has stopped after `stop`. Raises `PlayError` if it cannot go on."""
        if not self.finished and not self._stopping:
            await self._play_the_rest()
        if self.finished:
            log.info("tournament finished", secret=self._stored.secret.reveal())

    async def _play_the_rest(self) -> None:
        for warning in self.tournament.warnings:
            log.warning(warning)
        commitment, done = self._stored.secret.commitment, len(self.summaries)
        event = "tournament resumed" if done else "tournament started"
        log.info(event, matches=self.total, url=self.url, address=str(self.address), secret_hash=commitment)
        try:
            async with asyncio.timeout(None) as self._deadline:
                await self._launcher.prepare()
                await self._scheduler.run()
        except TimeoutError:
            log.warning("matches that had not ended were called off, and count for nothing")
        finally:
            self._deadline = None

    def stop(self, *, at_once: bool = False) -> None:
        """Start no more matches. Those under way have `options.drain` to end, or with `at_once` no time."""
        first, self._stopping = not self._stopping, True
        if self._deadline is None or self._deadline.expired():
            return
        wait = 0.0 if at_once or not self._venue.running else self.options.drain
        if first:
            log.warning("stopping", running=self._venue.running, limit=format_duration(wait))
            self._scheduler.drain()
            self._lobby.close()
            self._servers.drain()
        if first or at_once:
            self._deadline.reschedule(asyncio.get_running_loop().time() + wait)

    async def _start_service(
        self, stack: AsyncExitStack, store: Store, stored: StoredTournament, sandbox: Sandbox | None
    ) -> None:
        """The store is called directly here, since no clock runs yet."""
        tournament, options = self.tournament, self.options
        system.raise_file_limit()
        cores = tournament.cores or system.count_cores()
        self.arena = arena = Arena([tournament.game], options.limits)
        patience = {bot.name: bot.absent for bot in tournament.bots if bot.kind == "remote"}
        self._lobby = Lobby(arena, patience, cores, _log_absence)
        self.access = Access(arena, self._lobby.entrances, self._clerk, store.tokens())
        self._servers = servers = Servers(arena, AdminServicer(arena, self.access))
        wanted = premises.choose_address(options, stored)
        self.address = Address(wanted.host, servers.listen(str(wanted), options.certificate))
        socket = stack.enter_context(socket_path())
        jobs = Jobs(
            servers.listen_privately(socket), socket, logs_folder(options.data, tournament.name).resolve(), sandbox
        )
        store.set_address(stored.id, str(self.address))
        await self.access.hand_out(options.tokens, self.address.public, secure=options.certificate is not None)
        pending = self._pending(store.next_attempt(stored.id))

        time = stack.enter_context(FairTime(on_beat=self.metrics.lagged))
        self._launcher = Launcher(tournament, cores, arena, jobs, time)
        referee = Referee(tournament.load_game(), stored.secret, tournament.max_strikes, time, self.metrics)
        self._venue = venue = Venue(tournament, self._lobby, self._launcher, referee)
        self._scheduler = Scheduler(pending, venue.play, self._keep, self._again, WINDOW + len(tournament.bots))
        self.metrics.watch(
            bots=lambda: len({stream.entrance.bot for stream in arena.streams}),
            streams=lambda: len(arena.streams),
            running=lambda: venue.running,
            queued=lambda: self._scheduler.remaining - venue.running,
        )
        await servers.start()
        stack.push_async_callback(self._stop_service)

    async def _stop_service(self) -> None:
        self._lobby.close()
        await self._launcher.close()
        self.arena.shut(goodbye="the tournament has ended" if self.finished else None)
        await self._servers.stop()

    def _pending(self, attempt: int) -> list[Pairing]:
        """Bots have seen the deals that an earlier run began, so each run has its own, unless play is duplicate."""
        done = {summary.number for summary in self.summaries}
        waiting = [pairing for pairing in next_round(self.tournament, History()) if pairing.number not in done]
        if self.tournament.duplicate or not attempt:
            return waiting
        return [dataclasses.replace(pairing, attempt=attempt) for pairing in waiting]

    async def _again(self, pairing: Pairing) -> Pairing:
        self.metrics.referee_failed()
        if self.tournament.duplicate:
            return pairing
        attempt = await self._clerk.insist(lambda store: store.next_attempt(self._stored.id))
        return dataclasses.replace(pairing, attempt=attempt)

    async def _keep(self, record: MatchRecord) -> None:
        await self._clerk.insist(lambda store: store.add_match(self._stored.id, record))
        self.summaries.append(MatchSummary.of(record))
        self.metrics.match_kept(record)
        ranks = [seat.rank for seat in record.seats]
        log.info("match finished", bots=record.pairing.bots, ranks=ranks, done=len(self.summaries), routine=True)
        self.on_match(record)

    def _recount(self, store: Store) -> None:
        if not self.finished:
            self.summaries = store.summaries(self._stored.id)
        if self.finished:
            store.finish(self._stored.id)

    def _status(self) -> str:
        return f"{self.tournament.name}: {len(self.summaries):,} of {self.total:,} matches played."


def _log_absence(bot: str, seconds: float) -> None:
    log.warning("waiting for a remote bot to connect", bot=bot, forfeits_in=format_duration(round(seconds, 1)))

"""The service: starting and stopping one store, one arena, the pages, and a roster of tournaments."""

import asyncio
import contextlib
import socket
import sys
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack
from functools import partial
from typing import Any

import structlog

import hustings
from hustings_service.access import addresses
from hustings_service.access.tokens import Access, hand_out, honour_presets, revoke_replaced, watch_presets
from hustings_service.api.entrants import OwnRecordsServicer, PublicArenaServicer
from hustings_service.api.organiser import AdminServicer
from hustings_service.api.practice import Practice
from hustings_service.api.sign_ups import SignUps
from hustings_service.arena.arena import Arena
from hustings_service.arena.certificates import Certificate
from hustings_service.arena.lobby import Lobby
from hustings_service.arena.server import Servers
from hustings_service.cluster.pool import Pool
from hustings_service.errors import SetupError
from hustings_service.folders import private_folder, set_aside
from hustings_service.launch import system
from hustings_service.launch.cores import count_cores
from hustings_service.monitor.metrics import Metrics
from hustings_service.monitor.readiness import Hindrance, Readiness
from hustings_service.options import Address, Options
from hustings_service.ratings.client import Rater
from hustings_service.referee.clocks import FairTime
from hustings_service.schedule import claims, preparation
from hustings_service.schedule.manager import Roster
from hustings_service.schedule.plans import Plan
from hustings_service.schedule.run import Facilities, TournamentRun
from hustings_service.scratch import socket_path
from hustings_service.store_thread import StoreThread
from hustings_service.web.process import Pages
from hustings_tournament.store import Store, Witness
from hustings_tournament.tournament import Tournament

log = structlog.get_logger()


class Service:
    """Use it as `async with service.open(): await service.wait()`."""

    address: Address
    """Where bots and the organiser connect."""
    url: str
    probes_url: str
    arena: Arena
    access: Access
    store_thread: StoreThread
    rater: Rater
    certificate: Certificate | None
    facilities: Facilities
    sign_ups: SignUps
    practice: Practice
    pages: Pages

    def __init__(
        self, options: Options, tournaments: Sequence[Tournament], *, stays: bool = False, plan: Plan | None = None
    ) -> None:
        """If it `stays`, it also resumes the store's unfinished tournaments, and takes new ones until it is stopped.

        Otherwise it is there for one tournament, whose format `plan` can stand in for, and says goodbye at its end.
        """
        self.options, self.stays = options, stays
        self.roster = Roster(self, tournaments, plan)
        self.is_stopping = False
        self.on_open: Callable[[], None] = lambda: None
        """Called once it is listening, and its tournaments have started."""
        self._given = tournaments
        self._only = None if stays else tournaments[0]
        self.metrics, self.readiness = Metrics(), Readiness()
        self._joining: asyncio.Timeout | None = None

    @contextlib.asynccontextmanager
    async def open(self) -> AsyncIterator[list[TournamentRun]]:
        """Listen, start the given tournaments, and yield them. A mistake raises `SetupError`, with nothing stored."""
        options = self.options
        sandboxes = [preparation.check(tournament, options, self._given) for tournament in self._given]
        claims.check_seeding(options.store_location, self._given)
        if options.listen is not None:
            options.listen.bind("--listen").close()
        async with AsyncExitStack() as stack:
            http = stack.enter_context(options.http.bind("--http"))
            self.url = f"http://{Address(options.http.host, http.getsockname()[1])}"
            await self._answer_probes(stack)
            if needs_tokens := self.stays or options.self_signed or preparation.needs_tokens(self._given[0]):
                private_folder(options.tokens, "--tokens")
            self.certificate = Certificate.self_signed(options.tokens) if options.self_signed else options.certificate
            private_folder(options.data, "--data")
            pool = await self._join_cluster(stack)
            own = [options.data, options.tokens] if needs_tokens else [options.data]
            witness = Witness(own, [options.tokens, *set_aside(options.data)], log.warning)
            # On a thread, since checking or upgrading a large store is slow, and the probes must answer meanwhile.
            store = await asyncio.to_thread(Store.open, options.store_location, witness=witness, warn=log.warning)
            await self._listen(stack, stack.enter_context(store), pool)
            await self._show_pages(stack, http)
            stack.push_async_callback(self._end_runs)
            stack.push_async_callback(self.practice.close)
            ledgers = [await self.roster.enter(tournament, new=False) for tournament in self._given]
            if needs_tokens and (self.stays or not ledgers[0].has_ended):
                bots = [bot.name for it in ledgers for bot in it.tournament.bots if bot.kind == "remote"]
                await self._hand_out_tokens(stack, [None, *bots])
            runs = [self.roster.launch(*each) for each in zip(ledgers, sandboxes, strict=True)]
            if self.stays:
                await self.roster.restore()
                log.info("listening", url=self.url, address=str(self.address))
            self.readiness.note(Hindrance.STARTING, False)
            self.on_open()
            yield runs

    async def wait(self) -> None:
        """Return once it has stopped, or its only tournament is over. Raises what made that one fail."""
        await self.roster.wait()

    def stop(self, *, at_once: bool = False) -> None:
        """Start no more matches. Those under way have `options.drain` to end, or with `at_once` no time."""
        self.readiness.note(Hindrance.DRAINING, True)
        if self._joining is not None and not self.is_stopping:
            self._joining.reschedule(0)
        self.is_stopping = True
        self.roster.stop(0.0 if at_once else self.options.drain)

    async def _join_cluster(self, stack: AsyncExitStack) -> Pool | None:
        """A cluster may be long in answering, so `stop` does not wait for it."""
        options = self.options
        if options.ray is None or self.is_stopping:
            return None
        pool = Pool(options.ray, options.cores, options.private)
        self.metrics.watch_workers(pool.workers)
        try:
            async with asyncio.timeout(None) as self._joining:
                return await stack.enter_async_context(pool.open())
        except TimeoutError:
            return None
        finally:
            self._joining = None

    async def _listen(self, stack: AsyncExitStack, store: Store, pool: Pool | None) -> None:
        """The store is called directly here, since no clock runs yet."""
        options, only = self.options, self._only
        system.raise_file_limit()
        cores = min(options.cores or (only and only.cores) or sys.maxsize, count_cores())
        self.arena = arena = Arena([only.game] if only else hustings.games(), options.limits)
        lobby = Lobby(arena, cores)
        if pool is not None:
            pool.on_change = lobby.look_soon

        def hold_play(held: bool) -> None:
            lobby.hold(held)
            self.readiness.note(Hindrance.UNWRITABLE, held)

        self.metrics.watch(arena.streams, self.readiness, self.roster.failed)
        await stack.enter_async_context(self.readiness.watching(store))
        self.store_thread = stack.enter_context(StoreThread(store, self.metrics.store_failed, hold_play))
        self.rater = stack.enter_context(Rater(options.store_location))
        self.access = Access(lobby, self.store_thread, store.tokens())
        await revoke_replaced(self.access, options.presets)
        self.sign_ups, self.practice = SignUps(self, store), Practice(self)
        self._servers = Servers(arena, PublicArenaServicer(self), OwnRecordsServicer(self), AdminServicer(self))
        stack.push_async_callback(self._stop_servers)
        self.readiness.on_change = self._servers.set_ready
        wanted = options.listen or addresses.default_address(store, [it.name for it in self._given], stays=self.stays)
        self.address = Address(wanted.host, self._servers.listen(str(wanted), self.certificate), options.public_address)
        if only is None:
            store.set_setting(addresses.SERVICE, str(self.address))
        try:
            path = stack.enter_context(socket_path())
        except OSError as error:
            raise SetupError(
                f"cannot make a temporary folder: {error.strerror}; set TMPDIR to one that can be written"
            ) from None
        time = stack.enter_context(FairTime(on_beat=self.metrics.lagged))
        private = self._servers.private.listen(path)
        self.facilities = Facilities(
            lobby, time, self.metrics, self.rater, cores, options.data.resolve(), private, path, pool=pool
        )
        await self._servers.start()

    async def _hand_out_tokens(self, stack: AsyncExitStack, everyone: Sequence[str | None]) -> None:
        options = self.options
        await hand_out(self.access, everyone, options, self.address, self.certificate)
        if options.preset_folder is not None:
            renew = partial(honour_presets, self.access, everyone, options.tokens)
            stack.callback(asyncio.create_task(watch_presets(options.preset_folder, options.presets, renew)).cancel)

    async def _answer_probes(self, stack: AsyncExitStack) -> None:
        if (address := self.options.probes) is not None:
            # Only here, since the runner is otherwise spared the web server's libraries.
            from hustings_service.web.probes import answering

            listener = stack.enter_context(address.bind("--probes"))
            self.probes_url = f"http://{Address(address.host, listener.getsockname()[1])}"
            await stack.enter_async_context(answering(listener, self.readiness.hindrances))
            log.info("answering probes", url=self.probes_url)

    async def _show_pages(self, stack: AsyncExitStack, listener: socket.socket) -> None:
        options, only = self.options, self._only and self._only.name
        settings = {"store": str(options.store_location), "data": str(options.data.resolve()), "only": only}
        hindrances = self.readiness.hindrances
        self.pages = Pages(
            listener, settings, {"metrics": self.metrics.scrape, "hindrances": hindrances, "news": self._news}
        )
        await stack.enter_async_context(self.pages.open())
        stack.push_async_callback(self._take_leave_of_pages)

    async def _take_leave_of_pages(self) -> None:
        if self.roster.last_has_ended and not self.stays and self.pages.was_visited:
            await self.pages.linger()
            advice = "`hustings serve` shows them again, and `hustings export --site` writes them out"
            log.info(f"the pages end with this run; {advice}", tournament=self._given[0].name)

    async def _end_runs(self) -> None:
        self.stop(at_once=True)
        await self.roster.stopped()

    async def _stop_servers(self) -> None:
        self.arena.shut(goodbye="the tournament has ended" if self.roster.last_has_ended and not self.stays else None)
        await self._servers.stop()

    def _news(self, known: Sequence[tuple[int, int]]) -> dict[str, Any]:
        """What the pages cannot read in the store."""
        live_matches = self.facilities.live_matches
        return {
            "played": [run.ledger.id for run in self.roster.runs.values()],
            "connected": [bot for bot, it in self.facilities.lobby.peers.items() if it.streams],
            "matches": live_matches.matches(),
            "moves": list(live_matches.moves(dict(known)).items()),
        }

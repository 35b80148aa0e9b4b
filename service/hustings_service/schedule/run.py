"""One tournament while a server plays it."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import structlog

from hustings.errors import quote
from hustings_service.arena.lobby import Lobby, TableQueue
from hustings_service.cluster.pool import Pool
from hustings_service.cluster.tournament_workers import TournamentWorkers
from hustings_service.errors import SetupError
from hustings_service.folders import logs_folder
from hustings_service.launch.builder import Progress
from hustings_service.launch.host import LocalMatch, Showing
from hustings_service.launch.jobs import Jobs
from hustings_service.launch.launcher import Launcher
from hustings_service.launch.sandbox import Sandbox
from hustings_service.monitor.live_matches import LiveMatches
from hustings_service.monitor.metrics import Activity, Metrics, Status
from hustings_service.ratings.client import LOOK_SECONDS, Fit, Rater
from hustings_service.referee.clocks import FairTime
from hustings_service.referee.match import Referee
from hustings_service.schedule import preparation
from hustings_service.schedule.plans import Plan, plan_for
from hustings_service.schedule.scheduler import Scheduler
from hustings_service.schedule.stored_schedule import Ledger
from hustings_tournament.appeals.decisions import Decision
from hustings_tournament.durations import format_duration
from hustings_tournament.records import Fault, MatchRecord, Pairing
from hustings_tournament.store import State, Store, StoreError
from hustings_tournament.tournament import Entrant, Tournament

_MOST_LOOKED_AT = 10_000
"""Of the matches to come, for one whose bots are all there."""

WINDOW = 512
"""Matches in hand at once, playing or waiting for a table, besides one for each bot."""

log = structlog.get_logger()


@dataclass(frozen=True, slots=True)
class Facilities:
    """They last as long as the server."""

    lobby: Lobby
    time: FairTime
    metrics: Metrics
    rater: Rater
    cores: int
    """Of this machine."""
    data: Path
    bot_address: str
    socket: Path | None
    live_matches: LiveMatches = field(default_factory=LiveMatches)
    pool: Pool | None = None

    def jobs(self, tournament: Tournament, sandbox: Sandbox | None) -> Jobs:
        """Return how that tournament's bots are launched here."""
        return Jobs(
            tournament, self.bot_address, self.socket, logs_folder(self.data, tournament.name), self.data, sandbox
        )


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


def status(ledger: Ledger, queue: TableQueue, facilities: Facilities, *, is_prepared: bool) -> Status:
    """Return it as it is at this moment."""
    if facilities.lobby.is_held:
        activity = Activity.STORE_DOWN
    elif ledger.state is State.PAUSED:
        activity = Activity.PAUSED
    elif not is_prepared:
        activity = Activity.PREPARING
    elif not queue.running and _has_to_wait(ledger, queue, facilities):
        activity = Activity.WAITING
    else:
        activity = Activity.PLAYING
    return Status(activity, queue.running, len(ledger.pending) - queue.running)


def _has_to_wait(ledger: Ledger, queue: TableQueue, facilities: Facilities) -> bool:
    """With no match running: whether that is for want of bots, or of the cores that other tournaments have."""
    if not ledger.pending:
        return ledger.tournament.format == "ladder"
    remote = {bot.name for bot in ledger.tournament.bots if bot.kind == "remote"} - ledger.kept_out
    away = {bot for bot in remote if not queue.streams(bot)}
    has_core = facilities.lobby.free_cores > 0 and not (facilities.pool and facilities.pool.is_busy)
    coming = islice(ledger.pending.values(), _MOST_LOOKED_AT)
    return not any(away.isdisjoint(it.bots) and (has_core or remote.issuperset(it.bots)) for it in coming)


class Dispatcher:
    """All that the scheduler needs is `play`."""

    def __init__(
        self,
        tournament: Callable[[], Tournament],
        queue: TableQueue,
        launcher: Launcher,
        referee: Referee,
        showing: Showing = lambda *_: nullcontext(),
        workers: TournamentWorkers | None = None,
    ) -> None:
        """The tournament is asked for afresh, since bots may join it. `workers` are those that the queue has."""
        self._showing, self._workers = showing, workers
        self._tournament, self._queue, self._launcher, self._referee = tournament, queue, launcher, referee

    async def play(self, pairing: Pairing) -> MatchRecord:
        """Wait for the table, and play. Raises `PostponedError` if one of its bots is away, and `LostError`."""
        local = LocalMatch(pairing, self._launcher, self._referee, self._showing)
        workers, record = self._workers, None
        while record is None:
            may_travel = workers is not None and workers.may_travel(pairing)
            seating = await self._queue.seat(pairing.number, pairing.bots, may_travel=may_travel)
            try:
                by_name = {bot.name: bot for bot in self._tournament().bots}
                entrants = [by_name[name] for name in pairing.bots]
                if workers is not None and seating.worker is not None:
                    forfeits = [seat if isinstance(seat, Fault) else None for seat in seating.seats]
                    record = await workers.play(seating.worker, pairing, entrants, forfeits)
                else:
                    record = await local.play(entrants, seating.seats)
            finally:
                self._queue.leave(seating)
        if seating.worker is None:  # A worker has outwaited its own.
            await self._launcher.outwait_doubt(record)
        return record


class TournamentRun:
    """Make it with the tournament bound in the log's context, and then await `play`."""

    def __init__(self, ledger: Ledger, facilities: Facilities, sandbox: Sandbox | None, plan: Plan | None) -> None:
        tournament = ledger.tournament
        self.ledger = ledger
        most = facilities.cores + (facilities.pool.most if facilities.pool else 0)
        self._most_cores = min(tournament.cores or most, most)
        self.ratings = LiveRatings(ledger, facilities)
        self.on_match: Callable[[MatchRecord], None] = lambda record: None
        """Called when a match has been stored."""
        self.is_over = False
        """Whether `play` has returned."""
        self.field_lock = asyncio.Lock()
        """Hold it from reading who is in the tournament until `enter` or `withdraw` has changed that."""
        self._admitting: asyncio.Task[Entrant] | None = None
        self._facilities = facilities
        self._plan = plan or plan_for(ledger)
        self._is_rated = plan is None
        """A plan that stands in for the format judges its own results, so the rater's process is not started."""
        self._metrics = facilities.metrics.enter(
            tournament.name, lambda: status(ledger, self._queue, facilities, is_prepared=self._is_prepared)
        )
        arena, fair_time = facilities.lobby.arena, facilities.time
        own_cores = min(self._most_cores, facilities.cores)
        self._launcher = Launcher(facilities.jobs(tournament, sandbox), own_cores, arena, fair_time)
        referee = Referee(tournament.load_game(), ledger.secrets, tournament.max_strikes, fair_time, self._metrics)
        showing = partial(facilities.live_matches.showing, ledger.id)
        pool = facilities.pool
        self._workers = workers = (
            TournamentWorkers(pool, tournament, self._launcher, referee, showing) if pool else None
        )
        self._queue = TableQueue(facilities.lobby, tournament.game, self._most_cores, workers)
        self._queue.set_field(tournament.bots, ledger.kept_out)
        self._queue.pause(ledger.state is State.PAUSED)
        dispatcher = Dispatcher(lambda: ledger.tournament, self._queue, self._launcher, referee, showing, workers)
        self._scheduler = Scheduler(dispatcher.play, self._keep, ledger.again, WINDOW + len(tournament.bots))
        self._scheduler.on_failure = facilities.metrics.referee_failed
        if workers is not None:
            workers.demand.fail, workers.on_kept_local = self._scheduler.fail, self._queue.reconsider
            workers.on_loss = facilities.metrics.worker_lost
        self._scheduler.add(ledger.left_over())
        self._draw_lock = asyncio.Lock()
        self._may_have_ruled = False
        self._deadline = asyncio.timeout(None)
        self._is_playing = self._is_prepared = self._stopping = self._cancelled = False

    async def play(self) -> None:
        """Return when the tournament has ended, or after `stop`. Raises `PlayError` if it cannot go on."""
        try:
            if not self.ledger.has_ended and not self._stopping:
                await self._play_until_stopped()
            if self._cancelled and not self.ledger.has_ended:
                async with self._draw_lock:
                    await self.ledger.set_state(State.CANCELLED)
        finally:
            self._queue.remove()
            self._metrics.close()
            if self._admitting is not None:
                self._admitting.cancel()
                await asyncio.wait([self._admitting])
            if self._workers is not None:
                await self._workers.close()
            await self._launcher.close()
            self.is_over = True
            self.ledger.announce()
        if self.ledger.has_ended:
            log.info(f"tournament {self.ledger.state}", secret=self.ledger.secret.reveal())

    def stop(self, wait: float) -> None:
        """Start no more matches, and call off any that has not ended in that many seconds."""
        first, self._stopping = not self._stopping, True
        if not self._is_playing or self._deadline.expired():
            return
        # A result that is on its way to the store counts as a match under way.
        wait = wait if self._queue.running or self._scheduler.keeping else 0.0
        if first:
            report = log.info if self._cancelled else log.warning
            report("stopping", tournament=self.name, running=self._queue.running, limit=format_duration(wait))
            self._scheduler.drain()
            self._queue.close()
        if first or not wait:
            self._deadline.reschedule(asyncio.get_running_loop().time() + wait)

    def cancel(self) -> None:
        """End the tournament for good."""
        self._cancelled = True
        self.stop(0)

    async def pause(self, paused: bool) -> None:
        """Start no more matches for now, or go on."""
        await self.ledger.set_state(State.PAUSED if paused else State.RUNNING)
        self._queue.pause(paused)

    async def enter(self, tournament: Tournament, bot: Entrant, sandbox: Sandbox | None) -> None:
        """Take the tournament as it is with a new bot, or a new version of one, which is built and tried first."""
        jobs, replaces = self._facilities.jobs(tournament, sandbox), bot.name in self.ledger.tournament.contenders
        self._admitting = asyncio.create_task(self._launcher.admit(bot, jobs, replaces=replaces))
        await asyncio.wait([self._admitting])
        if self.is_over or self._admitting.cancelled():
            raise SetupError(f"{quote(self.name)} stopped while the bot was being prepared")
        tournament = preparation.with_prepared(self.ledger, tournament, self._admitting.result())
        if self._workers is not None:
            self._workers.renew(bot.name)
        await self._set_field(tournament, self.ledger.withdrawn - {bot.name})

    async def withdraw(self, bot: str) -> None:
        """Pair it no more, and have it forfeit what is scheduled."""
        await self._set_field(self.ledger.tournament, self.ledger.withdrawn | {bot})

    async def rule(self, make: Callable[[Store], Decision]) -> Decision | None:
        """Have a ruling stored, and play by it. Return `None`, having done nothing, if the tournament has ended."""
        async with self.drawing():
            if self.ledger.has_ended or self.is_over:
                return None
            # A store that fails may yet have kept it, so then the next draw or result finds out.
            self._may_have_ruled = True
            decision = await self.ledger.rule(make)
            await self._catch_up()
            return decision

    @property
    def name(self) -> str:
        """The tournament's."""
        return self.ledger.tournament.name

    @property
    def cores(self) -> int:
        """How many matches of launched bots to have ready. On a cluster it is more than can play, so that it grows."""
        workers = len(self._facilities.pool.workers) if self._facilities.pool else 0
        return min(self._most_cores, self._facilities.cores + workers + workers // 2)

    @property
    def lacks_bots(self) -> bool:
        """Whether nothing is drawn and some bots cannot play. It is then left open, until they are mended."""
        return not self.ledger.drawn and bool(self.ledger.tournament.unbuilt)

    def show_preparation(self, progress: Progress) -> None:
        """Have this called as bots are copied, built and started before play."""
        self._launcher.on_progress = progress

    # What a plan calls.

    @contextlib.asynccontextmanager
    async def drawing(self) -> AsyncIterator[None]:
        """Hold it from reading the ledger until what follows from that is stored, so that no ruling comes between."""
        async with self._draw_lock:
            await self._catch_up()
            yield

    async def schedule(self, pairings: Sequence[Pairing]) -> None:
        """Store these, and have them played."""
        self._scheduler.add(await self.ledger.schedule(pairings))

    def capacity(self, bot: Entrant) -> int:
        """Return how many matches a bot could play at once; none if it is offline or out."""
        if bot.name in self.ledger.kept_out or bot.name in self._launcher.failures:
            return 0
        return self._queue.streams(bot.name) if bot.kind == "remote" else self.cores

    async def _play_until_stopped(self) -> None:
        for warning in self.ledger.tournament.warnings:
            log.warning(warning)
        self._is_playing = True
        rating = asyncio.create_task(self.ratings.keep_fresh()) if self._is_rated else None
        try:
            async with self._deadline:
                await preparation.prepare(self.ledger, self._launcher, self.field_lock)
                self._is_prepared = True
                await self._play_to_the_end()
        except TimeoutError:
            if not self._deadline.expired():
                raise
            report = log.info if self._cancelled else log.warning
            report("matches that had not ended were called off, and count for nothing")
        finally:
            self._is_playing = False
            if rating is not None:
                rating.cancel()

    async def _play_to_the_end(self) -> None:
        known = len(self.ledger.rulings)
        while await self._scheduler.run(self._plan(self)) and not self.lacks_bots:
            async with self.drawing():
                # A ruling may have come after the plan's last look, and left more to play.
                if known == len(self.ledger.rulings):
                    await self.ledger.finish()
                    return
                known = len(self.ledger.rulings)

    async def _catch_up(self) -> None:
        if self._may_have_ruled:
            ledger = self.ledger
            self._scheduler.add(await ledger.catch_up())
            if reversed_rematches := ledger.verdict.struck.keys() & ledger.pending.keys():
                ledger.call_off(self._scheduler.call_off(reversed_rematches))
            self._queue.set_field(ledger.tournament.bots, ledger.kept_out)
            self._may_have_ruled = False

    async def _keep(self, record: MatchRecord) -> None:
        await self.ledger.keep(record)
        self._metrics.match_kept(record)
        ranks, done = [seat.rank for seat in record.seats], self.ledger.played
        log.info("match finished", bots=record.pairing.bots, ranks=ranks, done=done, routine=True)
        self.on_match(record)
        if self._may_have_ruled:
            async with self._draw_lock:
                await self._catch_up()

    async def _set_field(self, tournament: Tournament, withdrawn: frozenset[str]) -> None:
        await self.ledger.set_field(tournament, withdrawn)
        self._queue.set_field(tournament.bots, self.ledger.kept_out)

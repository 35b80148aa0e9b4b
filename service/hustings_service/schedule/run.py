"""One tournament while a server plays it."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import TypeAlias

import structlog

from hustings.errors import quote
from hustings_service.arena.lobby import TableQueue
from hustings_service.cluster.tournament_workers import TournamentWorkers
from hustings_service.errors import SetupError
from hustings_service.folders import logs_folder
from hustings_service.launch import launcher
from hustings_service.launch.builder import OnProgress
from hustings_service.launch.host import MatchHost
from hustings_service.launch.launcher import Launcher
from hustings_service.launch.sandbox import Sandbox
from hustings_service.monitor.metrics import Activity, Status
from hustings_service.ratings.client import LastFit, RatingsReply
from hustings_service.schedule import preparation
from hustings_service.schedule.contest import Contest, Stage
from hustings_service.schedule.plans import plan_for
from hustings_service.schedule.resources import SharedResources
from hustings_service.schedule.scheduler import Scheduler
from hustings_service.schedule.stored_schedule import StoredSchedule
from hustings_service.schedule.submission_queue import TAKEN_OUT, SubmissionQueue
from hustings_tournament.appeals.decisions import Decision
from hustings_tournament.durations import format_duration
from hustings_tournament.records import Fault, FaultKind, MatchRecord, Pairing
from hustings_tournament.spec import TournamentFileError, with_entrants
from hustings_tournament.store import Store, StoreError, TournamentState
from hustings_tournament.tournament import Entrant, Tournament

_MOST_LOOKED_AT = 10_000
"""How many of the matches to come are searched for one whose bots are all there."""
Plan: TypeAlias = Callable[["TournamentRun"], Awaitable[None]]

LOOK_SECONDS = 1.0
"""How often it is asked whether the ratings are worth fitting again."""
WINDOW = 512
"""Matches in hand at once, playing or waiting for a table, besides one for each bot."""
CHOICE_FOR_EACH, MOST_CHOICE = 12, 1500
"""How many more for each launched bot, and in all, so that some table can usually be found whose bots are running."""

log = structlog.get_logger()


class TournamentRun:
    """The parts that play one tournament. Make it with the tournament bound in the log's context, and await `play`."""

    def __init__(
        self, schedule: StoredSchedule, shared: SharedResources, sandbox: Sandbox | None, plan: Plan | None
    ) -> None:
        tournament = schedule.tournament
        self.schedule, self._shared = schedule, shared
        most = shared.cores + (shared.pool.most if shared.pool else 0)
        self._most_cores = min(tournament.cores or most, most)
        self.ratings: Mapping[str, tuple[float, float, float] | None] = {}
        """Each bot's Elo and interval, which a ladder pairs by. They are always a little out of date."""
        self.on_match: Callable[[MatchRecord], None] = lambda record: None
        """Called when a match has been stored."""
        self.is_over = False
        """Whether `play` has returned."""
        self.field_lock = asyncio.Lock()
        """Hold it from reading who is in the tournament until `enter` or `withdraw` has changed that."""
        self._admitting: asyncio.Task[Entrant] | None = None
        self._plan: Plan = plan or plan_for(schedule)
        self._is_rated = plan is None
        """A plan that stands in for the format judges its own results, so no process is started to fit ratings."""
        self._metrics = shared.metrics.enter(tournament.name, self._status)
        logs, own_cores = logs_folder(shared.data, tournament.name), min(self._most_cores, shared.cores)
        self._launcher = Launcher(shared.local, tournament, shared.data, logs, sandbox, cores=own_cores)
        showing = partial(shared.live_matches.showing, schedule.id)
        self._host = MatchHost(self._launcher, schedule.secrets, self._metrics, showing)
        launched = sum(bot.kind != "remote" for bot in tournament.bots)
        window = WINDOW + len(tournament.bots) + min(CHOICE_FOR_EACH * launched, MOST_CHOICE)
        self._scheduler = Scheduler(self._play_match, self._keep, schedule.again, window, shared.metrics.referee_failed)
        self._workers = (
            None
            if shared.pool is None
            else TournamentWorkers(
                shared.pool,
                self._host,
                on_kept_local=lambda: self._queue.reconsider(),  # noqa: PLW0108 - the queue is made next
                on_loss=shared.metrics.worker_lost,
                on_no_node=self._scheduler.fail,
            )
        )
        # A ladder never runs out of tables, so one that was passed over might wait for ever.
        kept = (lambda: None) if tournament.format == "ladder" else self._launcher.pool.worth_using
        self._queue: TableQueue = TableQueue(shared.lobby, tournament.game, self._most_cores, self._workers, kept)
        self._queue.set_field(tournament.bots, schedule.kept_out)
        self._queue.pause(schedule.state is TournamentState.PAUSED)
        self._scheduler.add(schedule.left_over())
        self.contest: Contest | None = None
        """Set for a ladder that takes submissions."""
        if tournament.submissions is not None and schedule.state is not TournamentState.REOPENED:
            queue = SubmissionQueue(schedule, shared, sandbox, self._metrics, self._enter_upload)
            self.contest = Contest(tournament.submissions, queue, schedule, shared)
        self._checking: asyncio.Task[None] | None = None
        self._draw_lock = asyncio.Lock()
        self._may_have_ruled = False
        self._deadline = asyncio.timeout(None)
        self._is_playing = self._is_prepared = self._stopping = self._cancelled = False

    async def play(self) -> None:
        """Return when the tournament has ended, or after `stop`. Raises `PlayError` if it cannot go on."""
        try:
            if not self.schedule.has_ended and not self._stopping:
                await self._play_until_stopped()
            if self._cancelled and not self.schedule.has_ended:
                async with self._draw_lock:
                    await self.schedule.set_state(TournamentState.CANCELLED)
        finally:
            self._queue.remove()
            self._metrics.close()
            for task in filter(None, (self._checking, self._admitting)):
                task.cancel()
                await asyncio.wait([task])
            if self._workers is not None:
                await self._workers.close()
            await self._launcher.close()
            self.is_over = True
            self.schedule.changed.notify()
            if self.contest is not None:
                self.contest.queue.changed.notify()
        if self.schedule.has_ended:
            log.info(f"tournament {self.schedule.state}", secret=self.schedule.secret.reveal())

    def stop(self, wait: float) -> None:
        """Start no more matches, and call off any that has not ended in that many seconds."""
        first, self._stopping = not self._stopping, True
        if self._checking is not None and first:
            self._checking.cancel()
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
        await self.schedule.set_state(TournamentState.PAUSED if paused else TournamentState.RUNNING)
        self._queue.pause(paused)

    async def enter(self, tournament: Tournament, bot: Entrant, sandbox: Sandbox | None) -> None:
        """Take the tournament as it is with a new bot, or a new version of one, which is built and tried first."""
        replaces = bot.name in self.schedule.tournament.contenders
        self._admitting = asyncio.create_task(self._launcher.admit(bot, tournament, sandbox, replaces=replaces))
        await asyncio.wait([self._admitting])
        if self.is_over or self._admitting.cancelled():
            raise SetupError(f"{quote(self.name)} stopped while the bot was being prepared")
        tournament = preparation.with_prepared(self.schedule, tournament, self._admitting.result())
        if self._workers is not None:
            self._workers.renew(bot.name, [*tournament.bots, *self.schedule.tournament.bots, *self._shared.in_play])
        await self._set_field(tournament, self.schedule.withdrawn - {bot.name})
        if bot.upload is not None:
            self.schedule.untried[bot.name] = None

    async def withdraw(self, bot: str) -> None:
        """Pair it no more, and have it forfeit what is scheduled."""
        await self._set_field(self.schedule.tournament, self.schedule.withdrawn | {bot})

    async def rule(self, make: Callable[[Store], Decision]) -> Decision | None:
        """Have a ruling stored, and play by it. Return `None`, having done nothing, if the tournament has ended."""
        async with self.drawing():
            if self.schedule.has_ended or self.is_over:
                return None
            # A store that fails may yet have kept it, so then the next draw or result finds out.
            self._may_have_ruled = True
            decision = await self.schedule.rule(make)
            await self._catch_up()
            return decision

    @property
    def name(self) -> str:
        """The tournament's name."""
        return self.schedule.tournament.name

    @property
    def cores(self) -> int:
        """How many matches of launched bots to have ready. On a cluster it is more than can play, so that it grows."""
        workers = len(self._shared.pool.workers) if self._shared.pool else 0
        return min(self._most_cores, self._shared.cores + workers + workers // 2)

    @property
    def sandbox(self) -> Sandbox | None:
        """What its bots are confined in, if any is."""
        return self._launcher.jobs.sandbox

    @property
    def stage(self) -> Stage:
        """How far its contest has come. Any other tournament is always open."""
        return Stage.OPEN if self.contest is None else self.contest.stage

    @property
    def lacks_bots(self) -> bool:
        """Whether nothing is drawn and some bots cannot play. It is then left open, until they are mended."""
        return not self.schedule.drawn and bool(self.schedule.tournament.unbuilt)

    def show_preparation(self, progress: OnProgress) -> None:
        """Have this called as bots are copied, built and started before play."""
        self._launcher.on_progress = progress

    async def take_ratings(self, reply: RatingsReply) -> None:
        """Go by this table from now on."""
        rows = reply.rows
        self._shared.metrics.rated(self.schedule.tournament, rows)
        self.ratings = {it["bot"]: None if it["elo"] is None else (it["elo"], it["low"], it["high"]) for it in rows}
        if self.contest is not None:
            await self.contest.note_ratings(reply)

    async def over(self) -> None:
        """Return once `play` has."""
        while not self.is_over:
            await self.schedule.changed.wait()

    # What a plan calls.

    @contextlib.asynccontextmanager
    async def drawing(self) -> AsyncIterator[None]:
        """Hold it from reading the schedule until what follows from that is stored, so that no ruling comes between."""
        async with self._draw_lock:
            await self._catch_up()
            yield

    async def add(self, pairings: Sequence[Pairing]) -> None:
        """Store these, and have them played."""
        self._scheduler.add(await self.schedule.add(pairings))

    def capacity(self, bot: Entrant) -> int:
        """Return how many matches a bot could play at once; none if it is offline or out."""
        if bot.name in self.schedule.kept_out or bot.name in self._launcher.failures:
            return 0
        return self._queue.streams(bot.name) if bot.kind == "remote" else self.cores

    async def _play_until_stopped(self) -> None:
        for warning in self.schedule.tournament.warnings:
            log.warning(warning)
        self._is_playing = True
        rating = asyncio.create_task(self._keep_ratings_fresh()) if self._is_rated else None
        try:
            async with self._deadline:
                await preparation.prepare(self.schedule, self._launcher, self.field_lock)
                self._is_prepared = True
                if self.contest is not None and not self._stopping:
                    self._checking = asyncio.create_task(self.contest.run())
                    self._checking.add_done_callback(self._stop_if_failed)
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

    def _stop_if_failed(self, task: "asyncio.Task[None]") -> None:
        if not task.cancelled() and isinstance(error := task.exception(), Exception):
            self._scheduler.fail(error)

    async def _enter_upload(self, bot: Entrant) -> str | None:
        """Make it its team's bot, or return why it cannot be."""
        async with self.field_lock:
            if bot.name in self.schedule.kept_out:
                return TAKEN_OUT
            try:
                await self.enter(with_entrants(self.schedule.tournament, [bot]), bot, self.sandbox)
            except (SetupError, TournamentFileError) as error:
                return str(error)
        return None

    async def _play_to_the_end(self) -> None:
        known = len(self.schedule.rulings)
        while await self._scheduler.run(self._plan(self)) and not self.lacks_bots:
            async with self.drawing():
                # A ruling may have come after the plan's last look, and left more to play.
                if known == len(self.schedule.rulings):
                    await self.schedule.finish()
                    return
                known = len(self.schedule.rulings)

    async def _catch_up(self) -> None:
        if self._may_have_ruled:
            schedule = self.schedule
            self._scheduler.add(await schedule.catch_up())
            if reversed_rematches := schedule.verdict.struck.keys() & schedule.pending.keys():
                schedule.call_off(self._scheduler.call_off(reversed_rematches))
            self._queue.set_field(schedule.tournament.bots, schedule.kept_out)
            self._may_have_ruled = False

    async def _play_match(self, pairing: Pairing) -> MatchRecord:
        """Wait for the table, and play here or on a worker. Raises `PostponedError` and `LostError`."""
        workers, record = self._workers, None
        while record is None:
            may_travel = workers is not None and workers.may_travel(pairing)
            async with self._queue.seated(pairing.number, pairing.bots, may_travel=may_travel) as seating:
                by_name = {bot.name: bot for bot in self.schedule.tournament.bots}
                entrants = [by_name[name] for name in pairing.bots]
                with self._shared.playing(entrants):
                    if workers is not None and seating.worker is not None:
                        forfeits = [seat if isinstance(seat, Fault) else None for seat in seating.seats]
                        record = await workers.play(seating.worker, pairing, entrants, forfeits)
                    else:
                        record = await self._host.play(pairing, entrants, seating.seats)
        # A crash may be the first sign of a shutdown. A worker has waited to see for itself.
        if seating.worker is None and any(it.kind is FaultKind.CRASHED for seat in record.seats for it in seat.faults):
            await asyncio.sleep(launcher.DOUBT)
        return record

    async def _keep(self, record: MatchRecord) -> None:
        await self.schedule.keep(record)
        self._metrics.match_kept(record)
        ranks, done = [seat.rank for seat in record.seats], self.schedule.played
        log.info("match finished", bots=record.pairing.bots, ranks=ranks, done=done, routine=True)
        self.on_match(record)
        if self._may_have_ruled:
            async with self._draw_lock:
                await self._catch_up()

    async def _set_field(self, tournament: Tournament, withdrawn: frozenset[str]) -> None:
        await self.schedule.set_field(tournament, withdrawn)
        self._queue.set_field(tournament.bots, self.schedule.kept_out)

    async def _keep_ratings_fresh(self) -> None:
        fit = LastFit()
        while True:
            await asyncio.sleep(LOOK_SECONDS)
            if fit.is_stale(count := self.schedule.played, began := time.monotonic()):
                with contextlib.suppress(StoreError):
                    await self.take_ratings(await self._shared.ratings.rate(self.schedule.id))
                    # The first includes the start of the process.
                    fit = LastFit(count, time.monotonic(), time.monotonic() - began if fit.matches else 0.0)

    def _status(self) -> Status:
        """Return what it is doing, by which an alert tells a referee that is stuck from one that must wait."""
        running = self._queue.running
        if self._shared.lobby.is_held:
            activity = Activity.STORE_DOWN
        elif self.schedule.state is TournamentState.PAUSED:
            activity = Activity.PAUSED
        elif not self._is_prepared:
            activity = Activity.PREPARING
        else:
            activity = Activity.WAITING if not running and self._has_to_wait() else Activity.PLAYING
        queue = self.contest and self.contest.queue
        checks = (len(queue.places), queue.longest_wait) if queue else (0, 0.0)
        return Status(activity, running, len(self.schedule.pending) - running, *checks)

    def _has_to_wait(self) -> bool:
        """With no match running, return whether that is for want of bots, or of cores that other tournaments have."""
        schedule, shared = self.schedule, self._shared
        if not schedule.pending:
            return schedule.tournament.format == "ladder"
        remote = {bot.name for bot in schedule.tournament.bots if bot.kind == "remote"} - schedule.kept_out
        away = {bot for bot in remote if not self._queue.streams(bot)}
        has_core = shared.lobby.free_cores > 0 and not (shared.pool and shared.pool.is_busy)
        coming = islice(schedule.pending.values(), _MOST_LOOKED_AT)
        return not any(away.isdisjoint(it.bots) and (has_core or remote.issuperset(it.bots)) for it in coming)

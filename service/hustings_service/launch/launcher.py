"""A tournament's launched bots: built once, started when a table needs them, and kept a while for the next."""

import asyncio
import contextlib
import itertools
import math
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from typing import TypeAlias

import structlog

from hustings_service.arena.arena import Arena
from hustings_service.errors import ShortageError
from hustings_service.launch import shortage
from hustings_service.launch.builder import Builder, Progress, Stage
from hustings_service.launch.concurrency import together
from hustings_service.launch.cores import Core, Lender, borrow_core
from hustings_service.launch.jobs import Jobs
from hustings_service.launch.process import Job, Process
from hustings_service.launch.running import RunningBot
from hustings_service.referee.fair_time import FairTime
from hustings_service.referee.seat import End
from hustings_tournament.records import Fault, FaultKind, MatchRecord
from hustings_tournament.tournament import CONFINED_PROCESSES, Entrant

Keep: TypeAlias = Callable[[Sequence[Entrant]], Awaitable[None]]

FEWEST_KEPT = 12
DOUBT = 1.0
"""Seconds by which a signal to the whole service may reach its bots before it reaches the runner."""
MOST_REFUSALS, ROOM_PAUSE = 5, 1.0
"""How often a lone table is tried again when the machine is short of something, and the seconds between."""
SHORT_SECONDS = 60.0
"""For how long after that only one table plays at a time."""
_FEWEST_PROCESSES = 24
_LOOK = 0.05
_WAIT_TO_SAY_GOODBYE = 5.0

log = structlog.get_logger()


class Launcher:
    """A bot runs only on a core that is on loan from `core`, and is paused while it is kept."""

    def __init__(
        self, jobs: Jobs, cores: int, arena: Arena, time: FairTime, *, kept: int = 0, lend: Lender = borrow_core
    ) -> None:
        self.jobs = jobs
        """How it launches them now."""
        self._tournament, self._cores, self._arena, self._time, self._lend = jobs.tournament, cores, arena, time, lend
        self.on_progress: Progress = lambda stage, done, total: None
        """Called as `prepare` goes on."""
        self._most_kept = max(kept or FEWEST_KEPT, cores * jobs.tournament.players)
        self._processes: set[Process] = set()
        self._running: set[RunningBot] = set()
        self._kept: list[RunningBot] = []
        """Between matches; the longest unused first."""
        self._failures = Counter[str]()
        self._suspended: dict[str, str] = {}
        self._suspended_at: dict[str, float] = {}
        self._loans = self._refusals = 0
        self._short_until = -math.inf
        self._capped: set[str] = set()

    async def prepare(self, bots: Sequence[Entrant] | None = None, keep: Keep | None = None) -> list[Entrant]:
        """Copy and build the bots, by default the tournament's, and start each once, to report what cannot work.

        Return them as they are to be launched. `keep` is given them when they are copied, and again when built.
        """
        if self.jobs.sandbox is not None:
            for warning in self.jobs.sandbox.warnings(list(filter(self._tournament.confines, self._tournament.bots))):
                log.warning(warning)
        return await self._prepare(self._tournament.bots if bots is None else bots, keep, self._show_progress)

    async def admit(self, entrant: Entrant, jobs: Jobs) -> Entrant:
        """Prepare a bot that joins, or a new version of one, which starts with a clean record."""
        self.jobs = jobs
        self._suspended.pop(entrant.name, None)
        del self._failures[entrant.name]
        old = [bot for bot in self._kept if bot.entrant.name == entrant.name]
        self._kept = [bot for bot in self._kept if bot not in old]
        await self._see_off(old, "there is a new version")
        (ready,) = await self._prepare([entrant], None, lambda *_: None)
        return ready

    def has_suspended(self, bot: str) -> bool:
        """Return whether a bot did not build, or has failed too often to be launched again."""
        return bot in self._suspended

    def why_suspended(self, bot: str) -> str | None:
        """Return the reason, if it has been."""
        return self._suspended.get(bot)

    def forfeit_of(self, bot: str) -> Fault | None:
        """Return what stands for its seat, if it has been suspended."""
        reason = self._suspended.get(bot)
        return None if reason is None else Fault(FaultKind.ABSENT, 0, f"was suspended: {reason}")

    def count(self, entrant: Entrant, failure: str | None) -> None:
        """Note that one of its processes has failed in this way, or with `None` that one has lasted a match."""
        if failure is None:
            del self._failures[entrant.name]
            return
        self._failures[entrant.name] += 1
        if (count := self._failures[entrant.name]) >= self._tournament.max_crashes:
            how_often = f"it failed {count} times in a row, and the last time" if count > 1 else "it"
            self._suspend(entrant, f"{how_often} {failure}")

    def report(self, entrant: Entrant, cause: str, last_words: str) -> None:
        """Tell the organiser of a failure."""
        output = {"output": last_words} if last_words else {}
        log.warning("bot failed", bot=entrant.name, cause=cause, logs=str(self.jobs.log_folder(entrant)), **output)

    def _show_progress(self, stage: Stage, done: int, total: int) -> None:
        self.on_progress(stage, done, total)

    async def _prepare(self, given: Sequence[Entrant], keep: Keep | None, progress: Progress) -> list[Entrant]:
        builder = Builder(self.jobs, self._cores, self._start_job, self._lend)
        copied = await builder.copy(given, progress)
        if keep is not None:
            await keep(copied)
        bots = await builder.build(copied, progress)
        if keep is not None:
            if any(new.failure != old.failure for new, old in zip(bots, copied, strict=True)):
                await asyncio.sleep(DOUBT)
            await keep(bots)
        for bot in bots:
            if bot.failure is not None:
                self._suspended[bot.name], self._suspended_at[bot.name] = bot.failure, self._time.clock()

        own_code = [bot for bot in bots if bot.command and bot.name not in self._suspended]
        cores, tried = asyncio.Semaphore(self._cores), itertools.count(1)

        async def try_once(entrant: Entrant) -> None:
            async with cores:
                while True:
                    try:
                        async with self.core() as core:
                            self.release(await self._start(entrant, core))
                        break
                    except ShortageError as lack:
                        await self.wait_for_room(lack)
            progress("started", next(tried), len(own_code))

        await together(map(try_once, own_code))
        return bots

    @contextlib.asynccontextmanager
    async def core(self) -> AsyncIterator[Core]:
        """Lend a core for bots to run on. It is given back once those that are leaving have left.

        Their failures are counted then, or else the machine's is raised, as a `PlayError`.
        """
        while self._loans and self._is_short():  # noqa: ASYNC110 - it is rare
            await asyncio.sleep(_LOOK)
        self._loans += 1
        try:
            async with self._lend() as core:
                try:
                    yield core
                finally:
                    if leaving := [bot for bot in self._running if bot.core is core and bot.is_leaving]:
                        self._running.difference_update(leaving)
                        await asyncio.wait([bot.process.exit for bot in leaving])
        finally:
            self._loans -= 1
        self._judge([bot for bot in leaving if bot.failure is not None])

    async def take(
        self, entrant: Entrant, core: Core, match: int, when_stale: Callable[[], None], *, new: bool
    ) -> RunningBot | Fault:
        """Return a process of this bot, seated and paused, or why there is none. Hand it back to `release`."""
        if fault := self.forfeit_of(entrant.name):
            return fault
        bot = (None if new else self._take_kept(entrant, core)) or await self._start(entrant, core)
        if bot.failure is not None:
            await asyncio.wait([bot.process.exit])
            if machines_fault := bot.process.exit.result().machines_fault:
                raise machines_fault
            return Fault(FaultKind.CRASHED, 0, bot.failure)
        bot.sit(match, when_stale)
        return bot

    def release(self, bot: RunningBot, *, was_late: bool = False) -> None:
        """Take back a process whose match is over, or off, while its core is still on loan."""
        seat, bot.seat = bot.seat, None
        if seat is not None:
            seat.end(End())
            if bot.failure is None and seat.is_ready:
                self.count(bot.entrant, None)
        if not bot.is_free:
            bot.kill()
        elif was_late:
            # It may be thinking still, and would miss its own next match.
            bot.retire("it was late, so its next match has a new process")
        elif seat is not None and self._tournament.fresh_process:
            bot.retire("each match has a new process")
        elif bot.entrant.name in self._suspended:
            bot.retire("it has been suspended")
        else:
            bot.process.halt()
            self._kept.append(bot)
            if len(self._kept) > self._most_kept:
                self._retire_oldest(bot.core, "it is not needed for now")

    async def wait_for_room(self, lack: ShortageError) -> None:
        """Run as few bots as can be for a while, and return when it is time to try again. Raises if that is no use."""
        self._refusals = 0 if self._loans else self._refusals + 1
        if self._refusals > MOST_REFUSALS:
            raise lack
        log.warning("waiting for room, and playing one table at a time; no bot is blamed", cause=str(lack))
        self._short_until = self._time.clock() + SHORT_SECONDS
        kept, self._kept = self._kept, []
        self._capped.update(bot.entrant.name for bot in kept if bot.process.size > CONFINED_PROCESSES)
        await self._end_at_once(kept)
        await asyncio.sleep(ROOM_PAUSE)

    async def outwait_doubt(self, record: MatchRecord) -> None:
        """Return once the failures that decided a match can no longer be the first sign of a shutdown."""
        now = self._time.clock()
        failed_at = [
            now if fault.kind is FaultKind.CRASHED else self._suspended_at[seat.bot]
            for seat in record.seats
            for fault in seat.faults
            if fault.kind is FaultKind.CRASHED or (fault.kind is FaultKind.ABSENT and seat.bot in self._suspended)
        ]
        if failed_at:
            await asyncio.sleep(max(failed_at) + DOUBT - now)

    async def close(self) -> None:
        """Return once every process has ended."""
        kept, self._kept = self._kept, []
        shares = (kept[first :: self._cores] for first in range(self._cores))
        await together(self._see_off(share, "there is nothing more to play") for share in shares)
        await self._end_at_once(list(self._running))
        if self._processes:
            await asyncio.wait([process.exit for process in self._processes])

    async def _see_off(self, bots: Sequence[RunningBot], reason: str) -> None:
        """Say goodbye to bots that were kept, if a core falls free soon enough for them to hear it on."""
        with contextlib.suppress(TimeoutError):
            if bots:
                async with asyncio.timeout(_WAIT_TO_SAY_GOODBYE) as waiting, self.core() as core:
                    waiting.reschedule(None)
                    for bot in bots:
                        bot.move_to(core)
                        bot.retire(reason)
        await self._end_at_once(bots)

    def _is_short(self) -> bool:
        return self._time.clock() < self._short_until

    def _take_kept(self, entrant: Entrant, core: Core) -> RunningBot | None:
        for bot in [bot for bot in reversed(self._kept) if bot.entrant is entrant]:
            self._kept.remove(bot)
            bot.move_to(core)
            if bot.is_free:
                return bot
            bot.kill(at_once=True)
        return None

    def _retire_oldest(self, core: Core, reason: str) -> RunningBot:
        bot = self._kept.pop(0)
        bot.move_to(core)
        bot.retire(reason)
        return bot

    async def _end_at_once(self, bots: Sequence[RunningBot]) -> None:
        self._running.difference_update(bots)
        for bot in bots:
            bot.kill(at_once=True)
        if bots:
            await asyncio.wait([bot.process.exit for bot in bots])

    async def _start(self, entrant: Entrant, core: Core) -> RunningBot:
        memory = self.jobs.memory_of(entrant) or shortage.LEAST_MEMORY
        while self._kept and shortage.find(entrant.processes, memory):
            await asyncio.wait([self._retire_oldest(core, "the machine needs the room").process.exit])
        # gRPC aborts the referee if it is refused a thread, so the last few are never given away.
        if lack := shortage.find(_FEWEST_PROCESSES):
            raise lack
        # No bot is held to a limit that the file does not give, until it has left its rivals no room.
        most = entrant.processes or (CONFINED_PROCESSES if entrant.name in self._capped else None)
        bot = RunningBot(entrant, self._arena, self.jobs, core, None if self._tournament.confines(entrant) else most)
        self._running.add(bot)
        self._track(bot.process)
        try:
            if await bot.connect(self._time):
                await bot.let_read()
        except asyncio.CancelledError:
            bot.kill()
            raise
        return bot

    def _start_job(self, job: Job, cpu: int | None) -> Process:
        return self._track(Process(job, cpu))

    def _track(self, process: Process) -> Process:
        self._processes.add(process)
        process.exit.add_done_callback(lambda _: self._processes.discard(process))
        return process

    def _judge(self, failed: Sequence[RunningBot]) -> None:
        for bot in failed:
            if machines_fault := bot.process.exit.result().machines_fault:
                raise machines_fault
        self._refusals = 0
        for bot in failed:
            self.report(bot.entrant, str(bot.failure), bot.process.exit.result().last_words)
            self.count(bot.entrant, bot.failure)

    def _suspend(self, entrant: Entrant, reason: str) -> None:
        if entrant.name not in self._suspended:
            self._suspended[entrant.name] = reason
            self._suspended_at[entrant.name] = self._time.clock()
            log.warning("bot suspended, so its other matches are forfeits", bot=entrant.name, reason=reason)

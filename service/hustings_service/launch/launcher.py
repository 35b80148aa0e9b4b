"""A tournament's launched bots: built once, started when a table needs them, and kept a while for the next."""

import asyncio
import itertools
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeAlias

import structlog

from hustings_service.arena.arena import Arena
from hustings_service.launch.builder import Builder, Progress, Stage
from hustings_service.launch.concurrency import together
from hustings_service.launch.jobs import Jobs
from hustings_service.launch.process import Process
from hustings_service.launch.running import RunningBot
from hustings_service.referee.fair_time import FairTime
from hustings_service.referee.seat import End
from hustings_tournament.records import Fault, FaultKind, MatchRecord
from hustings_tournament.tournament import Entrant, Tournament

Keep: TypeAlias = Callable[[Sequence[Entrant]], Awaitable[None]]

FEWEST_KEPT = 12
DOUBT = 1.0
"""Seconds by which a signal to the whole service may reach its bots before it reaches the runner."""

log = structlog.get_logger()


class Launcher:
    """The caller sees to it that each start has a core."""

    def __init__(
        self, tournament: Tournament, cores: int, arena: Arena, jobs: Jobs, time: FairTime, kept: int | None = None
    ) -> None:
        self._tournament, self._cores, self._arena, self._jobs, self._time = tournament, cores, arena, jobs, time
        self.on_progress: Progress = lambda stage, done, total: None
        """Called as `prepare` goes on."""
        self._most_kept = max(kept or FEWEST_KEPT, cores * tournament.players)
        self._most_processes = self._most_kept + cores * tournament.players
        self._processes: set[Process] = set()
        self._kept: list[RunningBot] = []
        """Between matches; the longest unused first."""
        self._failures = Counter[str]()
        self._suspended: dict[str, str] = {}
        self._suspended_at: dict[str, float] = {}

    @property
    def jobs(self) -> Jobs:
        """How it launches them now."""
        return self._jobs

    async def prepare(self, bots: Sequence[Entrant] | None = None, keep: Keep | None = None) -> list[Entrant]:
        """Copy and build the bots, by default the tournament's, and start each once, to report what cannot work.

        Return them as they are to be launched. `keep` is given them when they are copied, and again when built.
        """
        if self._jobs.sandbox is not None:
            for warning in self._jobs.sandbox.warnings(self._tournament.bots):
                log.warning(warning)
        return await self._prepare(self._tournament.bots if bots is None else bots, keep, self._show_progress)

    async def admit(self, entrant: Entrant, jobs: Jobs) -> Entrant:
        """Prepare a bot that joins, or a new version of one, which starts with a clean record."""
        self._jobs = jobs
        self._suspended.pop(entrant.name, None)
        del self._failures[entrant.name]
        for bot in [bot for bot in self._kept if bot.entrant.name == entrant.name]:
            self._kept.remove(bot)
            bot.retire("there is a new version")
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
        log.warning("bot failed", bot=entrant.name, cause=cause, logs=str(self._jobs.log_folder(entrant)), **output)

    def _show_progress(self, stage: Stage, done: int, total: int) -> None:
        self.on_progress(stage, done, total)

    async def _prepare(self, given: Sequence[Entrant], keep: Keep | None, progress: Progress) -> list[Entrant]:
        builder = Builder(self._tournament, self._jobs, self._cores, lambda job: self._track(Process(job)))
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
                self.release(await self._start(entrant))
            progress("started", next(tried), len(own_code))

        await together(map(try_once, own_code))
        return bots

    async def take(
        self, entrant: Entrant, match: int, when_stale: Callable[[], None], *, new: bool
    ) -> RunningBot | Fault:
        """Return a process of this bot, seated, or why there is none. Hand it back to `release`."""
        if fault := self.forfeit_of(entrant.name):
            return fault
        bot = (None if new else self._take_kept(entrant)) or await self._start(entrant)
        if bot.failure is not None:
            return Fault(FaultKind.CRASHED, 0, bot.failure)
        bot.sit(match, when_stale)
        return bot

    def release(self, bot: RunningBot, *, was_late: bool = False) -> None:
        """Take back a process whose match is over, or off."""
        seat, bot.seat = bot.seat, None
        if seat is not None:
            seat.end(End())
            if bot.failure is not None:
                self._count_failure(bot)
            elif seat.is_ready:
                self.count(bot.entrant, None)
        if not bot.is_free:
            bot.kill()
        elif was_late:
            # It may be thinking still, and would take another table's core and miss its own next match.
            bot.retire("it was late, so its next match has a new process")
        elif seat is not None and self._tournament.fresh_process:
            bot.retire("each match has a new process")
        elif bot.entrant.name in self._suspended:
            bot.retire("it has been suspended")
        else:
            self._kept.append(bot)
            if len(self._kept) > self._most_kept:
                self._kept.pop(0).retire("it is not needed for now")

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
        for bot in self._kept:
            bot.retire("there is nothing more to play")
        self._kept.clear()
        if self._processes:
            await asyncio.wait([process.exit for process in self._processes])

    def _take_kept(self, entrant: Entrant) -> RunningBot | None:
        for bot in [bot for bot in reversed(self._kept) if bot.entrant is entrant]:
            self._kept.remove(bot)
            if bot.is_free:
                return bot
            bot.kill()
        return None

    async def _start(self, entrant: Entrant) -> RunningBot:
        # Only those that are on their way out can make it so many, and they do not take long.
        while len(self._processes) >= self._most_processes:
            await asyncio.wait([process.exit for process in self._processes], return_when=asyncio.FIRST_COMPLETED)
        bot = RunningBot(entrant, self._arena, self._jobs)
        self._track(bot.process)
        try:
            if not await bot.connect(self._time):
                self._count_failure(bot)
        except asyncio.CancelledError:
            bot.kill()
            raise
        return bot

    def _track(self, process: Process) -> Process:
        self._processes.add(process)
        process.exit.add_done_callback(lambda _: self._processes.discard(process))
        return process

    def _count_failure(self, bot: RunningBot) -> None:
        entrant, ended, cause = bot.entrant, bot.process.exit, str(bot.failure)
        if ended.done():
            self.report(entrant, cause, ended.result().last_words)
        else:
            ended.add_done_callback(lambda _: self.report(entrant, cause, ended.result().last_words))
        self.count(entrant, cause)

    def _suspend(self, entrant: Entrant, reason: str) -> None:
        if entrant.name not in self._suspended:
            self._suspended[entrant.name] = reason
            self._suspended_at[entrant.name] = self._time.clock()
            log.warning("bot suspended, so its other matches are forfeits", bot=entrant.name, reason=reason)

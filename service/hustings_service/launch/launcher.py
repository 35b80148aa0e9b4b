"""A tournament's launched bots: built once, started when a table needs them, and kept a while for the next."""

import asyncio
from collections import Counter
from collections.abc import Callable, Coroutine, Iterable, Sequence
from typing import Any

import structlog

from hustings_service.arena.arena import Arena
from hustings_service.launch.jobs import Jobs
from hustings_service.launch.process import Exit, Process
from hustings_service.launch.running import RunningBot
from hustings_service.referee.fair_time import FairTime
from hustings_service.referee.seat import End
from hustings_tournament.durations import format_duration
from hustings_tournament.records import Fault, FaultKind, MatchRecord
from hustings_tournament.tournament import Entrant, Tournament

BUILD_SECONDS = 600.0
FEWEST_KEPT = 12
DOUBT = 1.0
"""Seconds by which a signal to the whole service may reach its bots before it reaches the runner."""

log = structlog.get_logger()


class Launcher:
    """The caller sees to it that each start has a core."""

    def __init__(self, tournament: Tournament, cores: int, arena: Arena, jobs: Jobs, time: FairTime) -> None:
        self._tournament, self._cores, self._arena, self._jobs, self._time = tournament, cores, arena, jobs, time
        self._most_kept = max(FEWEST_KEPT, cores * tournament.players)
        self._most_processes = self._most_kept + cores * tournament.players
        self._processes: set[Process] = set()
        self._kept: list[RunningBot] = []
        """Between matches; the longest unused first."""
        self._failures = Counter[str]()
        self._withdrawn: dict[str, str] = {}
        self._withdrawn_at: dict[str, float] = {}

    async def prepare(self) -> None:
        """Build each folder, and start each command once, so that what cannot work is reported before play."""
        if self._jobs.sandbox is not None:
            for warning in self._jobs.sandbox.warnings(self._tournament.bots):
                log.warning(warning)
        await self._prepare(self._tournament.bots)

    async def admit(self, entrant: Entrant, jobs: Jobs) -> None:
        """Prepare a bot that joins, or a new version of one, which starts with a clean record."""
        self._jobs = jobs
        self._withdrawn.pop(entrant.name, None)
        del self._failures[entrant.name]
        for bot in [bot for bot in self._kept if bot.entrant.name == entrant.name]:
            self._kept.remove(bot)
            bot.retire("there is a new version")
        await self._prepare([entrant])

    def has_withdrawn(self, bot: str) -> bool:
        """Return whether a bot has failed too often to be launched again."""
        return bot in self._withdrawn

    async def _prepare(self, bots: Sequence[Entrant]) -> None:
        own_code = [bot for bot in bots if bot.command]
        builds: dict[object, list[Entrant]] = {}
        for bot in own_code:
            if bot.build:
                builds.setdefault((bot.cwd, bot.build), []).append(bot)
        cores = asyncio.Semaphore(self._cores)
        await _together(self._build(bots, cores) for bots in builds.values())
        await _together(self._try(bot, cores) for bot in own_code)

    async def take(
        self, entrant: Entrant, match: int, when_stale: Callable[[], None], *, new: bool
    ) -> RunningBot | Fault:
        """Return a process of this bot, seated, or why there is none. Hand it back to `release`."""
        if entrant.name in self._withdrawn:
            return Fault(FaultKind.ABSENT, 0, f"was withdrawn: {self._withdrawn[entrant.name]}")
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
                del self._failures[bot.entrant.name]
        if not bot.is_free:
            bot.kill()
        elif was_late:
            # It may be thinking still, and would take another table's core and miss its own next match.
            bot.retire("it was late, so its next match has a new process")
        elif seat is not None and self._tournament.fresh_process:
            bot.retire("each match has a new process")
        elif bot.entrant.name in self._withdrawn:
            bot.retire("it has been withdrawn")
        else:
            self._kept.append(bot)
            if len(self._kept) > self._most_kept:
                self._kept.pop(0).retire("it is not needed for now")

    async def outwait_doubt(self, record: MatchRecord) -> None:
        """Return once the failures that decided a match can no longer be the first sign of a shutdown."""
        now = self._time.clock()
        failed_at = [
            now if fault.kind is FaultKind.CRASHED else self._withdrawn_at[seat.bot]
            for seat in record.seats
            for fault in seat.faults
            if fault.kind is FaultKind.CRASHED or (fault.kind is FaultKind.ABSENT and seat.bot in self._withdrawn)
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

    async def _try(self, entrant: Entrant, cores: asyncio.Semaphore) -> None:
        if entrant.name not in self._withdrawn:
            async with cores:
                self.release(await self._start(entrant))

    async def _build(self, bots: Sequence[Entrant], cores: asyncio.Semaphore) -> None:
        async with cores:
            log.info("building", bot=bots[0].name)
            process = self._track(Process(self._jobs.build(bots[0])))
            try:
                in_time, _ = await asyncio.wait([process.exit], timeout=BUILD_SECONDS)
            finally:
                process.stop()
            ending = await asyncio.shield(process.exit)
        if ending.code != 0 or not in_time:
            cause = ending.cause if in_time else f"took more than {format_duration(BUILD_SECONDS)}"
            self._report("build failed", bots[0], cause, ending)
            for bot in bots:
                self._withdraw(bot, f"its build {cause}")

    def _track(self, process: Process) -> Process:
        self._processes.add(process)
        process.exit.add_done_callback(lambda _: self._processes.discard(process))
        return process

    def _count_failure(self, bot: RunningBot) -> None:
        entrant, ended, cause = bot.entrant, bot.process.exit, str(bot.failure)
        if ended.done():
            self._report("bot failed", entrant, cause, ended.result())
        else:
            ended.add_done_callback(lambda _: self._report("bot failed", entrant, cause, ended.result()))
        self._failures[entrant.name] += 1
        if (count := self._failures[entrant.name]) >= self._tournament.max_crashes:
            how_often = f"it failed {count} times in a row, and the last time" if count > 1 else "it"
            self._withdraw(entrant, f"{how_often} {cause}")

    def _report(self, event: str, entrant: Entrant, cause: str, ending: Exit) -> None:
        output = {"output": ending.last_words} if ending.last_words else {}
        log.warning(event, bot=entrant.name, cause=cause, logs=str(self._jobs.log_folder(entrant)), **output)

    def _withdraw(self, entrant: Entrant, reason: str) -> None:
        if entrant.name not in self._withdrawn:
            self._withdrawn[entrant.name] = reason
            self._withdrawn_at[entrant.name] = self._time.clock()
            log.warning("bot withdrawn, so its other matches are forfeits", bot=entrant.name, reason=reason)


async def _together(work: Iterable[Coroutine[Any, Any, None]]) -> None:
    """If one fails, stop the rest, and raise its error as it is."""
    try:
        async with asyncio.TaskGroup() as group:
            for each in work:
                group.create_task(each)
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None

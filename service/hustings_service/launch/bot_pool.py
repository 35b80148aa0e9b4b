"""The processes of a tournament's bots on this machine. Each runs only on a borrowed core, and is paused otherwise."""

import asyncio
import contextlib
import math
from collections.abc import AsyncIterator, Callable, Sequence

import structlog

from hustings_service.arena.arena import Arena
from hustings_service.errors import ShortageError
from hustings_service.launch import shortage
from hustings_service.launch.concurrency import together
from hustings_service.launch.cores import Core, Lender
from hustings_service.launch.jobs import Jobs
from hustings_service.launch.running import RunningBot
from hustings_service.referee.fair_time import FairTime
from hustings_tournament.tournament import CONFINED_PROCESSES, Entrant

MOST_REFUSALS, ROOM_PAUSE = 5, 1.0
"""How often a lone table is tried again when the machine is short of something, and the seconds between."""
SHORT_SECONDS = 60.0
"""For how long after that only one table plays at a time."""
_FEWEST_PROCESSES = 24
_LOOK = 0.05
_WAIT_TO_SAY_GOODBYE = 5.0

log = structlog.get_logger()


class BotPool:
    """It keeps some processes between matches, and fewer when the machine is short of room."""

    def __init__(
        self, arena: Arena, time: FairTime, lend: Lender, most_kept: int, report: Callable[[Entrant, str, str], None]
    ) -> None:
        """`report` is given each failure that is a bot's own, with its cause and the bot's last words."""
        self._arena, self._time, self._lend, self._most_kept, self._report = arena, time, lend, most_kept, report
        self.running: set[RunningBot] = set()
        self._kept: list[RunningBot] = []
        """Between matches; the longest unused first."""
        self._loans = self._refusals = 0
        self._short_until = -math.inf
        self._capped: set[str] = set()

    @contextlib.asynccontextmanager
    async def core(self) -> AsyncIterator[Core]:
        """Lend a core for bots to run on. It is given back once those that are leaving have left.

        Their failures are reported then, unless one may be the machine's, which is raised as a `PlayError`.
        """
        while self._loans and self._time.clock() < self._short_until:  # noqa: ASYNC110 - it is rare
            await asyncio.sleep(_LOOK)
        self._loans += 1
        try:
            async with self._lend() as core:
                try:
                    yield core
                finally:
                    await self._outwait(leaving := [bot for bot in self.running if bot.core is core and bot.is_leaving])
        finally:
            self._loans -= 1
        failed = {bot: bot.process.exit.result() for bot in leaving if bot.failure is not None}
        for ending in failed.values():
            if ending.machines_fault:
                raise ending.machines_fault
        self._refusals = 0
        for bot, ending in failed.items():
            self._report(bot.entrant, str(bot.failure), ending.last_words)

    async def start(self, entrant: Entrant, jobs: Jobs, core: Core) -> RunningBot:
        """Return a new process once it has connected and is paused, or has ended with a `failure`."""
        memory = jobs.memory_of(entrant) or shortage.LEAST_MEMORY
        while self._kept and shortage.find(entrant.processes, memory):
            await self._outwait([self._retire_oldest(core, "the machine needs the room")])
        # gRPC aborts the referee if it is refused a thread, so the last few are never given away.
        if lack := shortage.find(_FEWEST_PROCESSES):
            raise lack
        # No bot is held to a limit that the file does not give, until it has left its rivals no room.
        most = entrant.processes or (CONFINED_PROCESSES if entrant.name in self._capped else None)
        bot = RunningBot(entrant, self._arena, jobs, core, None if jobs.tournament.confines(entrant) else most)
        self.running.add(bot)
        try:
            if await bot.connect(self._time):
                await bot.let_read()
        except asyncio.CancelledError:
            bot.kill()
            raise
        if bot.failure is not None and (machines_fault := (await asyncio.shield(bot.process.exit)).machines_fault):
            raise machines_fault
        return bot

    def take_kept(self, entrant: Entrant, core: Core) -> RunningBot | None:
        """Return a process of that very version of a bot, if one was kept and is still there."""
        for bot in [bot for bot in reversed(self._kept) if bot.entrant is entrant]:
            self._kept.remove(bot)
            bot.move_to(core)
            if bot.is_free:
                return bot
            bot.kill(at_once=True)
        return None

    def keep(self, bot: RunningBot) -> None:
        """Keep a process for a later match. Its core must still be on loan, for any other that then has to leave."""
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

    async def retire(self, is_unwanted: Callable[[Entrant], bool], reason: str, cores: int = 1) -> None:
        """Say goodbye to some of those that are kept, if a core falls free soon enough for them to hear it on."""

        async def see_off(bots: Sequence[RunningBot]) -> None:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_WAIT_TO_SAY_GOODBYE) as waiting, self.core() as core:
                    waiting.reschedule(None)
                    for bot in bots:
                        bot.move_to(core)
                        bot.retire(reason)
            await self._end_at_once(bots)

        unwanted = [bot for bot in self._kept if is_unwanted(bot.entrant)]
        self._kept = [bot for bot in self._kept if bot not in unwanted]
        await together(see_off(unwanted[first::cores]) for first in range(min(cores, len(unwanted))))

    async def close(self, cores: int) -> None:
        """Return once every process has ended."""
        await self.retire(lambda _: True, "there is nothing more to play", cores)
        await self._end_at_once(list(self.running))

    def _retire_oldest(self, core: Core, reason: str) -> RunningBot:
        bot = self._kept.pop(0)
        bot.move_to(core)
        bot.retire(reason)
        return bot

    async def _end_at_once(self, bots: Sequence[RunningBot]) -> None:
        for bot in bots:
            bot.kill(at_once=True)
        await self._outwait(bots)

    async def _outwait(self, bots: Sequence[RunningBot]) -> None:
        if bots:
            await asyncio.wait([bot.process.exit for bot in bots])
            self.running.difference_update(bots)

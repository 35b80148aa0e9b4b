"""A worker's launcher, which judges no bot: it tells the runner's of each failure."""

import asyncio
import contextlib

from hustings_service.arena.arena import Arena
from hustings_service.cluster.messages import BotUnfitError, ProcessNews
from hustings_service.errors import ShortageError
from hustings_service.launch.builder import Builder
from hustings_service.launch.jobs import Jobs, build_log
from hustings_service.launch.launcher import Launcher
from hustings_service.launch.output import LAST_WORDS, printable
from hustings_service.referee.fair_time import FairTime
from hustings_tournament.tournament import Entrant

KEPT = 8
"""Processes between matches. Every core of a node has a launcher, so it is fewer than a runner keeps."""


class WorkerLauncher(Launcher):
    """It has one core."""

    def __init__(self, jobs: Jobs, arena: Arena, time: FairTime) -> None:
        super().__init__(jobs, 1, arena, time, kept=KEPT)
        self._news = ProcessNews()

    async def build(self, entrant: Entrant, *, installs: bool) -> Entrant:
        """Return a bot whose copy is on this node, ready to launch, or raise `BotUnfitError`."""
        builder = Builder(self.jobs, 1, self._lend, installs=installs)
        (built,) = await builder.build([entrant], lambda *_: None)
        if built.failure is not None:
            output = b""
            with contextlib.suppress(OSError):
                output = await asyncio.to_thread(build_log(self.jobs.logs, built.name).read_bytes)
            raise BotUnfitError(built.name, built.failure, printable(output[-LAST_WORDS:]))
        return built

    async def try_out(self, entrant: Entrant) -> None:
        """Start a process, and keep it for the bot's first match, or raise `BotUnfitError`."""
        earlier = self.hand_over()
        try:
            bot = await self._try_out(entrant)
        finally:
            # The cause may be this node's, so it is not held against the bot.
            self._news = earlier
        if bot.failure is not None:
            raise BotUnfitError(entrant.name, f"it {bot.failure}", bot.process.exit.result().last_words)

    async def wait_for_room(self, lack: ShortageError) -> None:
        """Another node may have some."""
        raise lack

    def report(self, entrant: Entrant, cause: str, last_words: str) -> None:
        self._news.reports.append((entrant, cause, last_words))

    def hand_over(self) -> ProcessNews:
        """Return what has been reported since the last call."""
        news, self._news = self._news, ProcessNews()
        return news

    def open_logs(self) -> dict[str, set[str]]:
        """Return, by bot, the names of those that may yet be written to."""
        names: dict[str, set[str]] = {}
        for bot in self.pool.running:
            names.setdefault(bot.entrant.name, set()).update(bot.logs)
        return names

"""A worker's launcher, which judges no bot: it tells the runner's, which sees every machine's failures."""

import asyncio
import contextlib

from hustings_service.arena.arena import Arena
from hustings_service.cluster.messages import BotUnfitError, ProcessNews
from hustings_service.launch.builder import Builder
from hustings_service.launch.jobs import Jobs, build_log
from hustings_service.launch.launcher import Launcher
from hustings_service.launch.output import LAST_WORDS, printable
from hustings_service.launch.process import Process
from hustings_service.launch.running import RunningBot
from hustings_service.referee.fair_time import FairTime
from hustings_tournament.tournament import Entrant, Tournament

KEPT = 8
"""Processes between matches. Every core of a node has a launcher, so it is fewer than a runner keeps."""


class WorkerLauncher(Launcher):
    """It has one core."""

    def __init__(self, tournament: Tournament, arena: Arena, jobs: Jobs, time: FairTime) -> None:
        super().__init__(tournament, 1, arena, jobs, time, KEPT)
        self._news = ProcessNews()
        self._alive: set[RunningBot] = set()

    async def build(self, entrant: Entrant) -> Entrant:
        """Return a bot whose copy is on this node, ready to launch, or raise `BotUnfitError`."""
        builder = Builder(self._tournament, self._jobs, 1, lambda job: self._track(Process(job)))
        (built,) = await builder.build([entrant], lambda *_: None)
        if built.failure is not None:
            output = b""
            with contextlib.suppress(OSError):
                output = await asyncio.to_thread(build_log(self._jobs.logs, built.name).read_bytes)
            raise BotUnfitError(built.name, built.failure, printable(output[-LAST_WORDS:]))
        return built

    async def try_out(self, entrant: Entrant) -> None:
        """Start a process, and keep it for the bot's first match, or raise `BotUnfitError`."""
        earlier = self.hand_over()
        try:
            bot = await self._start(entrant)
        finally:
            # The cause may be this node's, so it is not held against the bot.
            self._news = earlier
        self.release(bot)
        if bot.failure is not None:
            raise BotUnfitError(entrant.name, f"it {bot.failure}", bot.process.exit.result().last_words)

    def count(self, entrant: Entrant, failure: str | None) -> None:
        self._news.counts.append((entrant, failure))

    def report(self, entrant: Entrant, cause: str, last_words: str) -> None:
        self._news.reports.append((entrant, cause, last_words))

    def hand_over(self) -> ProcessNews:
        """Return what has been counted and reported since the last call."""
        news, self._news = self._news, ProcessNews()
        return news

    def open_logs(self) -> dict[str, set[str]]:
        """Return, by bot, the names of those that may yet be written to."""
        names: dict[str, set[str]] = {}
        for bot in self._alive:
            names.setdefault(bot.entrant.name, set()).update(bot.logs)
        return names

    async def _start(self, entrant: Entrant) -> RunningBot:
        bot = await super()._start(entrant)
        self._alive.add(bot)
        bot.process.exit.add_done_callback(lambda _: self._alive.discard(bot))
        return bot

"""The least that bots can be refereed in: an arena, its private server and a launcher."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hustings import Game, Seed
from hustings_bots.local import bot_seed
from hustings_service.arena.arena import Arena
from hustings_service.arena.limits import Limits
from hustings_service.arena.server import PrivateServer
from hustings_service.launch.cores import any_core, borrow_core
from hustings_service.launch.jobs import Jobs
from hustings_service.launch.launcher import Launcher
from hustings_service.launch.sandbox import Sandbox
from hustings_service.launch.socket_folder import socket_path
from hustings_service.referee.contestant import Unobserved
from hustings_service.referee.fair_time import FairTime
from hustings_service.referee.match import Referee
from hustings_service.workbench.last_output import last_output
from hustings_tournament.records import Pairing
from hustings_tournament.tournament import Entrant, Tournament


@dataclass(frozen=True, slots=True)
class Hall:
    """What `open_hall` yields."""

    arena: Arena
    time: FairTime
    jobs: Jobs
    launcher: Launcher
    tcp_address: str
    """The same server as `jobs.address`, on loopback."""

    def referee(self, game: Game[Any], seed: int, max_strikes: int) -> Referee:
        """Return one whose match has the deal and the bots' dice of `hustings_bots.play` with that seed."""
        return Referee(game, {1: _PlainSeeds(seed)}, max_strikes, self.time, Unobserved())

    def last_output(self, bot: Entrant) -> str:
        """Return the end of the last that a bot printed. It is whole once the process has ended."""
        return last_output(self.jobs.log_folder(bot))


@contextlib.asynccontextmanager
async def open_hall(
    tournament: Tournament, games: Iterable[str], logs: Path, data: Path, *, terminal: bool = False
) -> AsyncIterator[Hall]:
    """Listen for the tournament's bots, which the launcher has yet to prepare. At the end they are all stopped.

    Only under an event's conditions, which always name a `sandbox` or none, do they take turns on one core.
    """
    data, logs = await asyncio.to_thread(lambda: (data.resolve(), logs.resolve()))
    confines = any(map(tournament.confines, tournament.bots))
    sandbox = await asyncio.to_thread(Sandbox.find, tournament, [data]) if confines else None
    arena = Arena(games, Limits())
    server = PrivateServer(arena)
    with socket_path() as socket, FairTime() as time:
        jobs = Jobs(tournament, server.listen(socket), socket, logs, data, sandbox, terminal)
        launcher = Launcher(jobs, 1, arena, time, lend=borrow_core if tournament.sandbox else any_core)
        hall = Hall(arena, time, jobs, launcher, server.listen(None))
        await server.start()
        try:
            yield hall
        finally:
            await hall.launcher.close()
            arena.shut(goodbye="there is nothing more to play")
            await server.stop()


@dataclass(frozen=True, slots=True)
class _PlainSeeds:
    seed: int

    def deal_seed(self, pairing: Pairing) -> Seed:
        return self.seed

    def strike_seed(self, pairing: Pairing) -> Seed:
        return f"strikes {self.seed}".encode()

    def bot_seed(self, pairing: Pairing, seat: int) -> int:
        return bot_seed(self.seed, seat)

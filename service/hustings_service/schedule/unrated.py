"""Matches that count for nothing: a team's practice, and the trials of what it hands in."""

import contextlib
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from pathlib import Path

from hustings_service.arena.lobby import TableQueue
from hustings_service.launch.host import MatchHost
from hustings_service.launch.launcher import Launcher
from hustings_service.launch.output import printable
from hustings_service.launch.sandbox import Sandbox
from hustings_service.launch.uploads import scratch_in
from hustings_service.referee.seat import PolicySeat, Seat
from hustings_service.schedule.resources import SharedResources
from hustings_tournament.records import Clock, Fault, MatchRecord, Pairing
from hustings_tournament.secret import Secret
from hustings_tournament.tournament import Entrant, Tournament

RIVAL_CLOCK = Clock(move=0.1, bank=0.0, grace=10.0)
"""A built-in that thinks is given little time, since it holds one of the server's cores."""
LOG_BYTES = 16 << 10
"""How much of the end of each log a team is given."""


def builtin_rival(tournament: Tournament, builtin: str, team: str) -> Entrant:
    """Return a built-in bot for that team to meet."""
    # Left to itself, a search would think through the grace too.
    params = {} if builtin in tournament.load_game().policies else {"seconds": RIVAL_CLOCK.move}
    name = f"{builtin} (built in)" if builtin == team else builtin
    return Entrant(name=name, kind="builtin", builtin=builtin, params=params, clock=RIVAL_CLOCK, sandbox="none")


class UnratedTable:
    """A team's bot, with one rival in all the other seats, at a tournament's game and table."""

    def __init__(self, launcher: Launcher) -> None:
        self.launcher = launcher
        self.team, self.rival = launcher.jobs.tournament.bots
        self._host = MatchHost(launcher, {1: Secret.fresh()})

    async def play(self, number: int, seat: int, queue: TableQueue | None) -> MatchRecord:
        """Play with the team in that seat. With no queue, the caller has a core, and the team's bot is launched."""
        game, record = self._host.referee.game, None
        entrants = [self.team if each == seat else self.rival for each in range(game.players)]
        pairing = Pairing(number, tuple(bot.name for bot in entrants), number)
        # A policy moves as quickly as the rules do, so it needs no process, and no core.
        is_policy = self.rival.builtin in game.policies
        while record is None:
            async with _seated(queue, [self.team.name] if is_policy else pairing.bots) as given:
                state, seats = self._host.referee.deal(pairing), given
                if is_policy:
                    policy = str(self.rival.builtin)
                    seats = [seats[0] if bot is self.team else PolicySeat(state, policy) for bot in entrants]
                record = await self._host.play(pairing, entrants, seats, state=state)
        return record

    def output(self, log: str) -> str:
        """Return the end of one of the team's logs, which is whole once the launcher has been closed."""
        try:
            return printable((self.launcher.jobs.log_folder(self.team) / f"{log}.log").read_bytes()[-LOG_BYTES:])
        except FileNotFoundError:
            return ""


@contextlib.asynccontextmanager
async def unrated_table(
    shared: SharedResources, tournament: Tournament, sandbox: Sandbox | None, team: Entrant, rival: Entrant
) -> AsyncIterator[UnratedTable]:
    """Yield one. Afterwards its processes are ended, and its logs are gone."""
    with scratch_in(shared.data) as scratch, shared.playing([team, rival]):
        table = replace(tournament, bots=(team, rival), fill=None)
        launcher = Launcher(shared.local, table, shared.data, Path(scratch, "logs"), sandbox)
        try:
            yield UnratedTable(launcher)
        finally:
            await launcher.close()


@contextlib.asynccontextmanager
async def _seated(queue: TableQueue | None, bots: Sequence[str]) -> AsyncIterator[Sequence[Seat | Fault | None]]:
    if queue is None:
        yield [None] * len(bots)
    else:
        async with queue.seated(0, bots) as seating:
            yield seating.seats

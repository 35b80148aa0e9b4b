"""Playing a pairing on this machine: the lobby, then the launcher, then the referee."""

import asyncio

from hustings_service.arena.lobby import Lobby, Seating
from hustings_service.launch.launcher import Launcher
from hustings_service.launch.running import RunningBot
from hustings_service.referee.match import Referee
from hustings_service.referee.seat import Seat
from hustings_tournament.records import Fault, MatchRecord, Pairing
from hustings_tournament.tournament import Entrant, Tournament


class Venue:
    """All that the scheduler needs is `play`."""

    def __init__(self, tournament: Tournament, lobby: Lobby, launcher: Launcher, referee: Referee) -> None:
        self.running = 0
        self._entrants = {bot.name: bot for bot in tournament.bots}
        self._lobby, self._launcher, self._referee = lobby, launcher, referee

    async def play(self, pairing: Pairing) -> MatchRecord:
        """Wait for the table, and play. Raises the lobby's `PostponedError` if one of its bots is away."""
        while True:
            seating = await self._lobby.seat(pairing.number, pairing.bots)
            self.running += 1
            try:
                if record := await self._play_seated(pairing, seating):
                    return record
            finally:
                self.running -= 1
                self._lobby.leave(seating)

    async def _play_seated(self, pairing: Pairing, seating: Seating) -> MatchRecord | None:
        """Return `None` if a kept process turned out to be dead. No card has been seen then, so no one is to blame."""
        launched: list[RunningBot] = []
        table: list[tuple[Entrant, Seat | Fault]] = []
        scope = asyncio.timeout(None)

        def call_off() -> None:
            if not scope.expired():
                scope.reschedule(0)

        try:
            async with scope:
                for name, given in zip(pairing.bots, seating.seats, strict=True):
                    entrant = self._entrants[name]
                    seat = given or await self._launcher.take(entrant, pairing.number, call_off)
                    if isinstance(seat, RunningBot):
                        launched.append(seat)
                        assert seat.seat is not None
                        seat = seat.seat
                    table.append((entrant, seat))
                return await self._referee.play(pairing, table)
        except TimeoutError:
            if not scope.expired():
                raise
            return None
        finally:
            for bot in launched:
                self._launcher.release(bot)

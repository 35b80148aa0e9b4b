"""Playing a pairing on this machine: the lobby, then the launcher, then the referee."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial

from hustings import State
from hustings_service.arena.line import Line, Seating
from hustings_service.launch.launcher import Launcher
from hustings_service.launch.running import RunningBot
from hustings_service.referee.match import Referee
from hustings_service.referee.seat import Seat
from hustings_tournament.records import Fault, FaultKind, MatchRecord, Pairing
from hustings_tournament.tournament import Entrant, Tournament


class Venue:
    """All that the scheduler needs is `play`."""

    def __init__(
        self,
        tournament: Callable[[], Tournament],
        line: Line,
        launcher: Launcher,
        referee: Referee,
        showing: Callable[[Pairing, State], AbstractContextManager[None]] = lambda *_: nullcontext(),
    ) -> None:
        """The tournament is asked for afresh, since bots may join it. `showing` is held while a match is played."""
        self._showing = showing
        self._tournament, self._line, self._launcher, self._referee = tournament, line, launcher, referee

    async def play(self, pairing: Pairing) -> MatchRecord:
        """Wait for the table, and play. Raises `PostponedError` if one of its bots is away."""
        stale: set[int] = set()
        record = None
        while record is None:
            seating = await self._line.seat(pairing.number, pairing.bots)
            try:
                record = await self._play_seated(pairing, seating, stale)
            finally:
                self._line.leave(seating)
        await self._launcher.outwait_doubt(record)
        return record

    async def _play_seated(self, pairing: Pairing, seating: Seating, stale: set[int]) -> MatchRecord | None:
        """Return `None` if a kept process turned out to be dead. No card has been seen then, so no one is to blame.

        Its seat is added to `stale`, and gets a new process next time, so that no bot can put a match off twice.
        """
        entrants = {bot.name: bot for bot in self._tournament().bots}
        launched: dict[int, RunningBot] = {}
        table: list[tuple[Entrant, Seat | Fault]] = []
        late: set[int] = set()
        scope = asyncio.timeout(None)

        def call_off(place: int) -> None:
            stale.add(place)
            if not scope.expired():
                scope.reschedule(0)

        try:
            async with scope:
                for place, (name, given) in enumerate(zip(pairing.bots, seating.seats, strict=True)):
                    entrant = entrants[name]
                    seat = given or await self._launcher.take(
                        entrant, pairing.number, partial(call_off, place), new=place in stale
                    )
                    if isinstance(seat, RunningBot):
                        launched[place] = seat
                        assert seat.seat is not None
                        seat = seat.seat
                    table.append((entrant, seat))
                state = self._referee.deal(pairing)
                with self._showing(pairing, state):
                    record = await self._referee.play(pairing, table, state)
            late = {place for place, it in enumerate(record.seats) if FaultKind.LATE in (f.kind for f in it.faults)}
            return record
        except TimeoutError:
            if not scope.expired():
                raise
            return None
        finally:
            for place, bot in launched.items():
                self._launcher.release(bot, was_late=place in late)

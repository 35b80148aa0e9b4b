"""Playing a match on this machine, once its table has a core: its bots are launched, and the referee plays."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import TypeAlias

from hustings import State
from hustings_service.launch.launcher import Launcher
from hustings_service.launch.running import RunningBot
from hustings_service.referee.match import Referee
from hustings_service.referee.seat import Seat
from hustings_tournament.records import Fault, FaultKind, MatchRecord, Pairing, SeatRecord
from hustings_tournament.tournament import Entrant

Showing: TypeAlias = Callable[[Pairing, State], AbstractContextManager[None]]
"""What is held while a match is played on that state."""
_SIGNS_OF_BEING_STOPPED = (FaultKind.CRASHED, FaultKind.MISSING, FaultKind.NOT_READY, FaultKind.ABSENT)


class LocalMatch:
    """One pairing's tries, of which there is nearly always just one."""

    def __init__(self, pairing: Pairing, launcher: Launcher, referee: Referee, showing: Showing) -> None:
        self._pairing, self._launcher, self._referee, self._showing = pairing, launcher, referee, showing
        self._stale: set[int] = set()

    async def play(self, entrants: Sequence[Entrant], seats: Sequence[Seat | Fault | None]) -> MatchRecord | None:
        """Launch a bot for each seat that is `None`, and play.

        Return `None` if a kept process turned out to be dead. No card has been seen then, so no one is to blame. That
        seat gets a new process next time, so that no bot can put a match off twice.
        """
        pairing = self._pairing
        launched: dict[int, RunningBot] = {}
        table: list[tuple[Entrant, Seat | Fault]] = []
        late: set[int] = set()
        scope = asyncio.timeout(None)

        def call_off(place: int) -> None:
            self._stale.add(place)
            if not scope.expired():
                scope.reschedule(0)

        try:
            async with scope:
                for place, (entrant, given) in enumerate(zip(entrants, seats, strict=True)):
                    seat = given or await self._launcher.take(
                        entrant, pairing.number, partial(call_off, place), new=place in self._stale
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


def has_lost_a_bot(seats: Iterable[SeatRecord]) -> bool:
    """Return whether one of them has a fault that it would have if its machine were being shut down."""
    return any(fault.kind in _SIGNS_OF_BEING_STOPPED for seat in seats for fault in seat.faults)

"""Playing a match on this machine, once its table has a core: its bots are launched, and the referee plays."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from typing import TypeAlias

from hustings import State
from hustings_service.errors import LostError, ShortageError
from hustings_service.launch.bot_pool import RunningBot
from hustings_service.launch.cores import Core, any_core
from hustings_service.launch.launcher import Launcher
from hustings_service.referee.match import Referee
from hustings_service.referee.seat import Seat
from hustings_tournament.records import Fault, FaultKind, MatchRecord, Pairing, SeatRecord
from hustings_tournament.tournament import Entrant

Showing: TypeAlias = Callable[[Pairing, State], AbstractContextManager[None]]
"""What is held while a match is played on that state."""
_SIGNS_OF_BEING_STOPPED = (FaultKind.CRASHED, FaultKind.MISSING, FaultKind.NOT_READY, FaultKind.ABSENT)


class LaunchedSeats:
    """The bots that were launched for one match, of which only the one that is being asked runs."""

    def __init__(self, launcher: Launcher) -> None:
        self.bots: dict[int, RunningBot] = {}
        self._launcher = launcher
        self._asked: RunningBot | None = None
        self._late: set[int] = set()

    async def hand_over(self, place: int | None) -> None:
        """Pause the bot that was asked last, and let that seat's run, if it has one."""
        bot = None if place is None else self.bots.get(place)
        if bot is not self._asked:
            if self._asked is not None:
                await self._asked.pause()
            self._asked = bot
            if bot is not None:
                bot.process.resume()

    async def conclude(self, record: MatchRecord) -> MatchRecord:
        """Let each read the result in turn. Return the record with their processor times."""
        await self.hand_over(None)
        seats = list(record.seats)
        for place, bot in self.bots.items():
            seats[place] = replace(seats[place], cpu_seconds=bot.cpu_seconds())
            if any(fault.kind is FaultKind.LATE for fault in seats[place].faults):
                self._late.add(place)
            await bot.let_read()
        return replace(record, seats=tuple(seats))

    def release(self) -> None:
        """Give them all back to the launcher."""
        for place, bot in self.bots.items():
            self._launcher.release(bot, was_late=place in self._late)


class LocalMatch:
    """One pairing's tries, of which there is nearly always just one."""

    def __init__(self, pairing: Pairing, launcher: Launcher, referee: Referee, showing: Showing) -> None:
        self._pairing, self._launcher, self._referee, self._showing = pairing, launcher, referee, showing
        self._stale: set[int] = set()
        self._has_dealt = False

    async def play(self, entrants: Sequence[Entrant], seats: Sequence[Seat | Fault | None]) -> MatchRecord | None:
        """Launch a bot for each seat that is `None`, and play.

        Return `None` if a kept process turned out to be dead, or the machine had no room for a new one. No card has
        been seen then, so no one is to blame. A dead one's seat gets a new process next time, so that no bot can put a
        match off twice. Raises `LostError` if the machine ran short during play.
        """
        self._has_dealt = False
        try:
            async with self._launcher.pool.core() if None in seats else any_core() as core:
                return await self._play_on(core, entrants, seats)
        except ShortageError as lack:
            await self._launcher.wait_for_room(lack)
            if self._has_dealt:
                raise LostError from None
            return None

    async def _play_on(
        self, core: Core, entrants: Sequence[Entrant], seats: Sequence[Seat | Fault | None]
    ) -> MatchRecord | None:
        pairing, launched = self._pairing, LaunchedSeats(self._launcher)
        table: list[tuple[Entrant, Seat | Fault]] = []
        scope = asyncio.timeout(None)

        def call_off(place: int) -> None:
            self._stale.add(place)
            if not scope.expired():
                scope.reschedule(0)

        try:
            async with scope:
                for place, (entrant, given) in enumerate(zip(entrants, seats, strict=True)):
                    seat = given or await self._launcher.take(
                        entrant, core, pairing.number, partial(call_off, place), new=place in self._stale
                    )
                    if isinstance(seat, RunningBot):
                        launched.bots[place] = seat
                        assert seat.seat is not None
                        seat = seat.seat
                    table.append((entrant, seat))
                state, self._has_dealt = self._referee.deal(pairing), True
                with self._showing(pairing, state):
                    hand_over = launched.hand_over if launched.bots else None
                    record = await self._referee.play(pairing, table, state, hand_over=hand_over)
            return await launched.conclude(record)
        except TimeoutError:
            if not scope.expired():
                raise
            return None
        finally:
            launched.release()


def has_lost_a_bot(seats: Iterable[SeatRecord]) -> bool:
    """Return whether one of them has a fault that it would have if its machine were being shut down."""
    return any(fault.kind in _SIGNS_OF_BEING_STOPPED for seat in seats for fault in seat.faults)

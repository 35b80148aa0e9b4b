"""A place to play a match on this machine: its bots are launched on one core, and the referee plays.

A server's tournaments, practice matches, a cluster's workers and `hustings match` all play here.
"""

import asyncio
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from typing import TypeAlias

from hustings import State
from hustings_service.errors import LostError, ShortageError
from hustings_service.launch.bot_pool import RunningBot
from hustings_service.launch.cores import Core, any_core
from hustings_service.launch.launcher import Launcher
from hustings_service.launch.turns import Turns
from hustings_service.referee.contestant import MatchObserver, Unobserved
from hustings_service.referee.match import PlayedMove, Referee, Seeds
from hustings_service.referee.seat import Seat
from hustings_tournament.records import Fault, FaultKind, MatchRecord, Pairing, SeatRecord
from hustings_tournament.tournament import Entrant

Showing: TypeAlias = Callable[[Pairing, State], AbstractContextManager[None]]
"""What is held while a match is played on that state."""
_SIGNS_OF_BEING_STOPPED = (FaultKind.CRASHED, FaultKind.MISSING, FaultKind.NOT_READY, FaultKind.ABSENT)


class _LaunchedSeats:
    """The bots that were launched for one match."""

    def __init__(self, launcher: Launcher) -> None:
        self.bots: dict[int, RunningBot] = {}
        self._launcher = launcher
        self._late: set[int] = set()

    def with_times(self, record: MatchRecord) -> MatchRecord:
        """Return the record with their processor times."""
        seats = list(record.seats)
        for place, bot in self.bots.items():
            seats[place] = replace(seats[place], cpu_seconds=bot.cpu_seconds())
            if any(fault.kind is FaultKind.LATE for fault in seats[place].faults):
                self._late.add(place)
        return replace(record, seats=tuple(seats))

    def release(self) -> None:
        """Give them all back to the launcher."""
        for place, bot in self.bots.items():
            self._launcher.release(bot, was_late=place in self._late)


class MatchHost:
    """The place where one tournament's matches are played, any number at once, with the bots of one launcher."""

    def __init__(
        self,
        launcher: Launcher,
        secrets: Mapping[int, Seeds],
        observer: MatchObserver | None = None,
        showing: Showing = lambda pairing, state: nullcontext(),
    ) -> None:
        """`secrets` are by period."""
        tournament, time = launcher.jobs.tournament, launcher.local.time
        self.launcher, self.showing = launcher, showing
        self.referee = Referee(tournament.load_game(), secrets, tournament.max_strikes, time, observer or Unobserved())
        self._stale: dict[int, set[int]] = {}
        """By match, the seats whose kept processes have turned out to be dead."""

    async def play(
        self,
        pairing: Pairing,
        entrants: Sequence[Entrant],
        seats: Sequence[Seat | Fault | None],
        *,
        state: State | None = None,
        on_move: Callable[[PlayedMove], None] | None = None,
        on_no_show: Callable[[Entrant, Fault], None] = lambda entrant, fault: None,
    ) -> MatchRecord | None:
        """Launch a bot for each seat that is `None`, and play, on that `state` if one is given.

        Return `None` if a kept process turned out to be dead, or the machine had no room for a new one. No card has
        been seen then, so no one is to blame, and the caller tries again. A dead one's seat gets a new process then, so
        that no bot can put a match off twice. Raises `LostError` if the machine ran short during play.
        """
        launcher, launched, has_dealt = self.launcher, _LaunchedSeats(self.launcher), False
        stale, scope = self._stale.pop(pairing.number, set()), asyncio.timeout(None)
        turns: Turns | None = None

        def call_off(place: int) -> None:
            stale.add(place)
            if not scope.expired():
                scope.reschedule(0)

        async def launch(place: int, core: Core) -> Seat | Fault:
            bot = await launcher.take(
                entrants[place], core, pairing.number, partial(call_off, place), new=place in stale
            )
            if isinstance(bot, Fault):
                on_no_show(entrants[place], bot)
                return bot
            launched.bots[place] = bot
            assert bot.seat is not None
            return bot.seat

        try:
            async with launcher.pool.core() if None in seats else any_core() as core:
                try:
                    async with scope:
                        table = [(entrants[at], seat or await launch(at, core)) for at, seat in enumerate(seats)]
                        state, has_dealt = state or self.referee.deal(pairing), True
                        turns = Turns(launched.bots, (entrant.clock for entrant in entrants), state)
                        with self.showing(pairing, state):
                            hand_over = turns.hand_over if launched.bots else None
                            record = await self.referee.play(pairing, table, state, on_move, hand_over)
                    record = launched.with_times(record)
                    await turns.conclude()
                    return record
                except TimeoutError:
                    if not scope.expired():
                        raise
                finally:
                    if turns is not None:
                        turns.close()
                    launched.release()
        except ShortageError as lack:
            await launcher.wait_for_room(lack)
            if has_dealt:
                raise LostError(str(lack)) from None
        self._stale[pairing.number] = stale
        return None


def has_lost_a_bot(seats: Iterable[SeatRecord]) -> bool:
    """Return whether one of them has a fault that it would have if its machine were being shut down."""
    return any(fault.kind in _SIGNS_OF_BEING_STOPPED for seat in seats for fault in seat.faults)

"""The bot's seat at a trial's table, which is meddled with."""

import asyncio
import time
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace

from hustings import Event, State
from hustings.builtin_bots import usual_rival
from hustings_service.arena.seat import StreamSeat
from hustings_service.referee.policy_seat import PolicySeat
from hustings_service.referee.seat import End, Listener, Start, Turn
from hustings_tournament.records import Fault, FaultKind

_EXPIRED = "hustings check let this turn expire on purpose"


@dataclass(frozen=True, slots=True)
class Script:
    """What happens to a bot in one match. Its turns count from 1."""

    turns: float = float("inf")
    """After so many, or after `seconds`, the rest of its moves are made for it, and it is told how the match ended."""
    seconds: float = float("inf")
    expiring: Collection[int] = ()
    """Those that are struck as soon as they are sent."""
    before_turn: Callable[[Turn], None] = lambda turn: None


class TriedSeat(PolicySeat):
    """Stands between the referee and the bot's real seat, and follows a script."""

    def __init__(self, state: State, seat: StreamSeat, script: Script) -> None:
        super().__init__(state, usual_rival(state.game))
        self.version = seat.version
        self.asked: list[int] = []
        """The numbers of the moves that it had its full time for."""
        self.expired: list[int] = []
        self.is_cut_short = False
        self._seat, self._script = seat, script
        self._untold: list[Event] = []

    def start(self, start: Start, listener: Listener) -> None:
        self._listener, self._seed = listener, start.bot_seed
        self._seat.start(start, listener)

    def ask(self, turn: Turn) -> None:
        script = self._script
        if turn.number == 1:
            self._began = time.monotonic()
        self.is_cut_short |= turn.number > script.turns or time.monotonic() - self._began > script.seconds
        if self.is_cut_short:
            self._untold += turn.events
            super().ask(turn)
            return
        script.before_turn(turn)
        self._seat.ask(turn._replace(strikes=self._as_told(turn.strikes)))
        if turn.number in script.expiring:
            self.expired.append(turn.move_number)
            asyncio.get_running_loop().call_soon(self._listener.answer, turn.number, None)
        else:
            self.asked.append(turn.move_number)

    def dismiss(self, fault: Fault) -> None:
        self._seat.dismiss(fault)

    def end(self, end: End) -> None:
        self._seat.end(replace(end, events=[*self._untold, *end.events], faults=self._as_told(end.faults)))

    def is_planned(self, fault: Fault) -> bool:
        """Return whether a fault is the script's doing, and not the bot's."""
        return fault.kind is FaultKind.MISSING and fault.move_number in self.expired

    def _as_told(self, faults: Iterable[Fault]) -> list[Fault]:
        return [Fault(FaultKind.LATE, it.move_number, _EXPIRED) if self.is_planned(it) else it for it in faults]

"""One bot through one match: its clock, its faults, and the waits for its answers."""

from collections.abc import Callable
from typing import Protocol

import structlog

from hustings import State
from hustings_service.referee.clocks import Alarm, FairTime, SeatClock
from hustings_service.referee.seat import End, Seat, Start, Turn
from hustings_tournament.durations import format_duration
from hustings_tournament.records import Fault, FaultKind, Note, Outage, SeatRecord
from hustings_tournament.tournament import Entrant

MAX_OUTAGES = 100
"""Of each kind in a match. One more closed connection is a forfeit, and further silences are simply charged."""
MAX_NOTES = 2000
REREAD = 0.05
"""After a stall, the time to read what piled up during it, before anyone is called late."""


class MatchObserver(Protocol):
    """A counter of what happens in matches."""

    def moved(self, seconds: float | None) -> None:
        """A move was made; without asking a bot, if there is no time."""

    def faulted(self, fault: Fault) -> None:
        """A bot did something wrong."""


class Unobserved:
    """The observer of a match that is counted nowhere."""

    def moved(self, seconds: float | None) -> None:
        pass

    def faulted(self, fault: Fault) -> None:
        pass


class Contestant:
    """The referee's side of a `Seat`."""

    def __init__(self, entrant: Entrant, start: Start, state: State, time: FairTime, observer: MatchObserver) -> None:
        self.forfeited = False
        self.lag = 0.0
        """The referee's own, while this bot's clock ran."""
        self._entrant, self._start, self._state, self._time, self._observer = entrant, start, state, time, observer
        self._log = structlog.get_logger(**structlog.contextvars.get_contextvars(), bot=entrant.name)
        self._seat: Seat | None = None
        self._clock = SeatClock(start.clock)
        self._faults: list[Fault] = []
        self._outages: list[Outage] = []
        self._notes: list[Note] = []
        self._dropped_at: float | None = None
        self._closures = 0
        self._silences = 0
        self._late_if_busy: dict[int, Fault] = {}
        """By their places among the faults, what this outage's strikes were if it turns out to have been none."""
        self._probe: Callable[[], bool] = lambda: False
        self._explain: Callable[[], str] = lambda: ""
        self._is_probing = False
        self._is_overdue = False
        """Whether the open turn's time has run out, so that no answer counts unless an outage gives some back."""
        self._ready = False
        self._turns = 0
        self._turn_open = False
        self._sent_at: float | None = None
        self._move: int | None = None
        self._charged = 0.0
        self._moves_told = 0
        self._faults_told = 0
        self._over = False
        self._alarm = Alarm(time.clock)

    async def get_ready(self, seat: Seat) -> None:
        """Tell the bot of the match, and wait until it is ready or has forfeited."""
        limit = self._start.clock.ready
        deadline = self._time.now() + limit
        self._seat = seat
        seat.start(self._start, self)
        if await self._wait(lambda: self._ready, lambda now: deadline - now, self._time.lag()) or self.forfeited:
            return
        why, within = self._explain(), f"within {format_duration(limit)}"
        detail = f"was not ready {within}: {why}" if why else f"did not answer MatchStart with Ready {within}"
        self.failed(FaultKind.NOT_READY, detail)

    async def choose(self, legal: list[int]) -> tuple[int | None, float]:
        """Ask for a move. Return it, or `None` after a fault, with the seconds charged."""
        assert self._seat is not None
        state, place = self._state, self._start.seat
        self._turns += 1
        events, strikes = state.events(place, self._moves_told), self._faults[self._faults_told :]
        self._moves_told, self._faults_told = state.move_number, len(self._faults)
        allowed = self._clock.allowed
        self._turn_open, self._is_overdue, lag = True, False, self._time.lag()
        self._sent_at = None
        self._seat.ask(Turn(self._turns, state.move_number, state.view(place), events, strikes, legal))
        self._clock.start(self._time.now() if self._sent_at is None else self._sent_at)
        while not (answered := await self._wait(lambda: not self._turn_open, self._clock.until_late, lag)):
            if not await self._wins_time_back():
                break
        self.lag += self._time.lag() - lag
        if not answered:
            self._close_turn(None, in_time=False)
            late = f"gave no answer within {format_duration(round(allowed, 3))}"
            if not self.forfeited and (why := self._explain()):
                late += f": {why}"
            if self._dropped_at is None:
                self._strike(FaultKind.LATE, late)
            elif not self.forfeited:
                self._late_if_busy[len(self._faults)] = Fault(FaultKind.LATE, state.move_number, late)
                self._strike(FaultKind.MISSING, "had no connection when its time ran out")
        elif self._move is None:
            self._strike(FaultKind.MISSING, "answered without a move")
        elif self._move not in legal:
            self._strike(FaultKind.ILLEGAL, self._why_illegal(self._move))
        else:
            return self._move, self._charged
        return None, self._charged

    def hold_clock(self, is_held: bool) -> None:
        """Say whether something that is not its fault keeps the bot from thinking. It is not charged meanwhile."""
        self._clock.hold(self._time.now(), is_held)

    def finish(self, ranks: tuple[int, ...] = (), scores: tuple[int, ...] = ()) -> None:
        """Tell the bot the result, or with no ranks that there is none. After the first call this does nothing."""
        if self._seat is not None and not self._over:
            self._over = True
            self._alarm.stop()
            state, place = self._state, self._start.seat
            view, events = (state.view(place), state.events(place, self._moves_told)) if scores else (None, [])
            self._seat.end(End(ranks, scores, view, events, self._faults, self.forfeited) if ranks else End())

    def note_on(self, move: int) -> str:
        """Return what the bot said of the latest move, which has that number, if anything."""
        return self._notes[-1].text if self._notes and self._notes[-1].move_number == move else ""

    def record(self, rank: int, score: int | None) -> SeatRecord:
        """Return this bot's part of the match record."""
        return SeatRecord(
            bot=self._entrant.name,
            version=self._entrant.version("" if self._seat is None else self._seat.version),
            rank=rank,
            score=score,
            forfeited=self.forfeited,
            clock=self._start.clock,
            params=self._start.params,
            faults=tuple(self._faults),
            outages=tuple(self._outages),
            notes=tuple(self._notes),
            content_hash=self._entrant.content_hash,
        )

    # The `Listener` that the seat calls.

    def ready(self) -> None:
        self._ready = True
        self._alarm.ring()

    def sending(self) -> None:
        self._sent_at = self._time.now()

    def answer(self, turn: int, move: int | None, note: str = "") -> None:
        if self._turn_open and turn == self._turns and not self._is_overdue:
            self._close_turn(move, in_time=True)
            if note and len(self._notes) < MAX_NOTES:
                line = "".join(char if char.isprintable() else " " for char in note)
                self._notes.append(Note(self._state.move_number, line.strip()))
            self._alarm.ring()

    def dropped(self, unheard: float = 0.0) -> None:
        self._end_probe()
        if self._dropped_at is None and not self.forfeited:
            self._begin_outage(unheard)
            self._closures += 1
            if self._closures > MAX_OUTAGES:
                self.failed(FaultKind.PROTOCOL, f"lost its connection more than {MAX_OUTAGES} times in one match")

    def rejoined(self) -> None:
        if self._dropped_at is not None:
            self._outages[-1] = Outage(self._outages[-1].move_number, self._time.clock() - self._dropped_at)
            self._dropped_at = None
            self._clock.connect(self._time.now())
            self._alarm.ring()

    def fell_silent(self, unheard: float) -> None:
        self._end_probe()
        if self._dropped_at is None and not self.forfeited and self._silences < MAX_OUTAGES:
            self._begin_outage(unheard)
            self._silences += 1

    def heard(self, *, was_busy: bool) -> None:
        self._end_probe()
        if self._dropped_at is None or not was_busy:
            self.rejoined()
            return
        self._dropped_at = None
        self._outages.pop()
        self._silences -= 1
        for place, fault in self._late_if_busy.items():
            self._faults[place] = fault
        self._clock.connect(self._time.now(), was_never_lost=True)
        self._is_overdue = self._clock.until_late(self._time.now()) <= 0

    def probe_with(self, probe: Callable[[], bool]) -> None:
        self._probe = probe

    def explain_with(self, explain: Callable[[], str]) -> None:
        self._explain = explain

    def failed(self, kind: FaultKind, detail: str) -> None:
        if not self.forfeited and not self._over:
            self._forfeit(self._add_fault(kind, detail))

    def is_waiting(self) -> bool:
        return self._turn_open

    def time_left(self) -> tuple[float, float, float]:
        return self._clock.left(self._time.now())

    async def _wait(self, is_done: Callable[[], bool], until_late: Callable[[float], float], lag: float) -> bool:
        """Return whether it was done in time. A forfeit ends the wait. `lag` is the referee's, when it began."""
        reread_by: float | None = None
        while not is_done():
            if self.forfeited:
                return False
            remaining = until_late(self._time.now())
            if remaining <= 0:
                if reread_by is None and self._time.lag() != lag:
                    reread_by = self._time.clock() + REREAD
                if reread_by is None or (remaining := reread_by - self._time.clock()) <= 0:
                    return False
            await self._alarm.wait(remaining)
        return True

    async def _wins_time_back(self) -> bool:
        """Return whether a bot whose time has run out has more after all, because its link proves to be dead."""
        if self.forfeited or self._is_overdue or self._dropped_at is not None:
            return False
        self._is_overdue = self._is_probing = True
        if self._probe():
            await self._wait(lambda: not self._is_probing, lambda now: 1.0, self._time.lag())
        return not self._is_overdue

    def _end_probe(self) -> None:
        self._is_probing = False
        self._alarm.ring()

    def _begin_outage(self, unheard: float) -> None:
        now = self._time.now()
        self._dropped_at, self._late_if_busy = self._time.clock() - unheard, {}
        self._outages.append(Outage(self._state.move_number, None))
        self._clock.disconnect(now, unheard)
        self._is_overdue = self._is_overdue and not any(self._clock.left(now))

    def _close_turn(self, move: int | None, in_time: bool) -> None:
        self._turn_open, self._move = False, move
        self._charged = self._clock.stop(self._time.now(), in_time=in_time)

    def _why_illegal(self, move: int) -> str:
        try:
            self._state.clone().apply(move)
        except ValueError as error:
            return str(error)
        raise RuntimeError(f"{self._state.game.name} allows move {move}, but does not list it as legal")

    def _strike(self, kind: FaultKind, detail: str) -> None:
        if not self.forfeited:
            fault = self._add_fault(kind, detail)
            if len(self._faults) >= self._start.max_strikes:
                self._forfeit(fault)

    def _add_fault(self, kind: FaultKind, detail: str) -> Fault:
        fault = Fault(kind, self._state.move_number, detail)
        self._faults.append(fault)
        self._observer.faulted(fault)
        # A seat may report from outside the match's task, so the match's own log context is carried here.
        self._log.info("fault", kind=kind.value, move_number=fault.move_number, routine=True)
        return fault

    def _forfeit(self, fault: Fault) -> None:
        self.forfeited = True
        self._alarm.ring()
        if self._seat is not None:
            self._seat.dismiss(fault)

"""What the referee says to a seat, and what it can hear back."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from hustings import Event, Game, State
from hustings_tournament.records import Clock, Fault, FaultKind


@dataclass(frozen=True, slots=True)
class Start:
    """A match begins."""

    game: Game[Any]
    seat: int
    clock: Clock
    max_strikes: int
    params: Mapping[str, Any]
    bot_seed: int


class Turn(NamedTuple):
    """A move is wanted."""

    number: int
    """How many this seat has been asked for, this one included."""
    move_number: int
    view: Any
    events: Sequence[Event]
    """Since the last turn; likewise the strikes."""
    strikes: Sequence[Fault]
    legal: Sequence[int]


@dataclass(frozen=True, slots=True)
class End:
    """A match is over. With no ranks it was called off; with no view, no card was dealt."""

    ranks: Sequence[int] = ()
    scores: Sequence[int] = ()
    view: Any = None
    events: Sequence[Event] = ()
    faults: Sequence[Fault] = ()
    forfeited: bool = False


class Listener(Protocol):
    """The referee's ear at one seat. Any of these may be called at any time, and none blocks."""

    def ready(self) -> None:
        """The bot can take its first turn."""

    def sending(self) -> None:
        """Start the clock now, and not when `ask` returns, since a write may wake a bot on the referee's own core."""

    def answer(self, turn: int, move: int | None, note: str = "") -> None:
        """The bot answered the turn with that number, perhaps with a note for its owner."""

    def dropped(self, unheard: float = 0.0) -> None:
        """The bot has no connection, and has had none for so many seconds."""

    def rejoined(self) -> None:
        """The bot has a connection again."""

    def fell_silent(self, unheard: float) -> None:
        """The bot's connection is open, but has seemed dead for so many seconds."""

    def heard(self, *, was_busy: bool) -> None:
        """The bot has spoken after a silence or a probe. If it was busy, its connection was never dead."""

    def probe_with(self, probe: Callable[[], bool]) -> None:
        """Take a way to test the link. If it returns true, then `heard`, `fell_silent` or `dropped` soon follows."""

    def explain_with(self, explain: Callable[[], str]) -> None:
        """Take a way to ask why an answer has not come in time. It returns a clause for the fault, or nothing."""

    def failed(self, kind: FaultKind, detail: str) -> None:
        """The bot cannot go on, and so forfeits."""

    def is_waiting(self) -> bool:
        """Return whether the latest turn is still open."""

    def time_left(self) -> tuple[float, float, float]:
        """Return the free seconds left for the open turn, those in the bank, and those of the grace."""


class Seat(Protocol):
    """A bot at a table. Nothing here blocks, so no bot can hold up the referee."""

    version: str

    def start(self, start: Start, listener: Listener) -> None:
        """Tell the bot of the match, and report what it does from now on."""

    def ask(self, turn: Turn) -> None:
        """Ask for a move."""

    def dismiss(self, fault: Fault) -> None:
        """The bot has forfeited through this fault, and will be asked for nothing more."""

    def end(self, end: End) -> None:
        """Tell the bot how it ended. This is the last call, and comes however the match stops."""


class PolicySeat:
    """A seat that one of the game's policies plays on the spot, with no process or message.

    It is given the match's own state, of which a policy sees only what the seat to move knows.
    """

    version = ""

    def __init__(self, state: State, policy: str) -> None:
        self._state, self._policy = state, policy

    def start(self, start: Start, listener: Listener) -> None:
        self._listener, self._seed = listener, start.bot_seed
        listener.ready()

    def ask(self, turn: Turn) -> None:
        move = self._state.suggest(self._policy, self._seed + turn.move_number)
        asyncio.get_running_loop().call_soon(self._listener.answer, turn.number, move)

    def dismiss(self, fault: Fault) -> None:
        pass

    def end(self, end: End) -> None:
        pass

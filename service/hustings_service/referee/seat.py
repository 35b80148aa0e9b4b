"""What the referee says to a seat, and what it can hear back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from hustings import Event, Game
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

    def answer(self, turn: int, move: int | None, note: str = "") -> None:
        """The bot answered the turn with that number, perhaps with a note for its owner."""

    def dropped(self) -> None:
        """The bot has no connection."""

    def rejoined(self) -> None:
        """It has one again."""

    def failed(self, kind: FaultKind, detail: str) -> None:
        """The bot cannot go on, and so forfeits."""

    def is_waiting(self) -> bool:
        """Return whether the latest turn is still open."""

    def time_left(self) -> tuple[float, float]:
        """Return the free seconds left for the open turn, and those in the bank."""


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

"""What a bot is told."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from random import Random
from typing import Any

from hustings import Event, Game, Move, Outcome, State


@dataclass(frozen=True, slots=True)
class Fault:
    """Something that this bot did wrong."""

    kind: str
    """Such as "late" or "illegal"."""
    move_number: int
    detail: str


@dataclass(frozen=True)
class Turn:
    """One decision. `str(turn)` with `game.rules` is all that a person or a language model needs to make it.

    A bot is given one, and never makes one: to try it in a position, use `ask`.
    """

    game: Game[Any]
    moves: tuple[Move, ...]
    """The legal ones. Each is an int that also has `text`, `verb` and `targets`."""
    move_number: int
    _read_view: Callable[[], Any] = field(repr=False)
    _read_events: Callable[[], tuple[Event, ...]] = field(repr=False)
    _random: Random = field(repr=False)
    seconds: float = math.inf
    """How long until the move is late, the bank and the grace included, from when `move` was called."""
    free_seconds: float = math.inf
    """How much of that leaves the bank alone."""
    round_trip: float = 0.0
    """The network's measured share of a move's time. Leave room for it."""
    strikes: tuple[Fault, ...] = ()
    """This bot's, since its last turn."""
    _notes: list[str] = field(default_factory=list, repr=False, compare=False)
    grace: float = 0.0
    """How far past its time the referee still takes an answer. `seconds` counts all but the last 10 ms of it."""
    seed: int = 0
    """For a search: the bot's own seed plus `move_number`. The built-in `search` and every starter use the same."""
    _state: State | None = field(default=None, repr=False, compare=False)
    """In this process, a state that a policy may be asked in, since it is known to read only what the seat knows."""

    @cached_property
    def view(self) -> Any:
        """What this seat knows: the engine's own view, which `game.sample` takes."""
        return self._read_view()

    @cached_property
    def events(self) -> tuple[Event, ...]:
        """What this seat saw happen since its last turn."""
        return self._read_events()

    def suggest(self, policy: str = "greedy") -> Move:
        """Return the move that one of `game.policies` would make."""
        if policy == "random":
            return self._random.choice(self.moves)
        seed = self._random.getrandbits(64)
        state = self._state or self.game.sample(self.view, seed)
        return self.game.moves[state.suggest(policy, seed)]

    def note(self, text: object) -> None:
        """Say why, in a few words. The first 200 characters are kept with the match, where no rival sees them."""
        self._notes.append(str(text))

    def __getstate__(self) -> dict[str, Any]:
        # The readers cannot be pickled, and are not called again once their answers are kept.
        unread = dict.fromkeys(["_read_view", "_read_events", "_state"])
        return vars(self) | {"view": self.view, "events": self.events} | unread

    def __str__(self) -> str:
        since = ["Since your last turn:", *(f"  {event}" for event in self.events), ""] if self.events else []
        return "\n".join([*since, str(self.view), "", "Legal moves:", *(f"  {move.text}" for move in self.moves)])


@dataclass(frozen=True, slots=True)
class Result:
    """How a match ended for this bot."""

    ranks: tuple[int, ...]
    """By seat; empty if the match was called off."""
    outcome: Outcome | None
    """`None` if it was called off, or forfeits settled it before a card was dealt."""
    view: Any
    """The last view, or `None` along with `outcome`."""
    events: tuple[Event, ...]
    """Since the bot's last turn."""
    faults: tuple[Fault, ...] = ()
    forfeited: bool = False

"""A state's past. Play only notes each move; events are worked out when someone asks, by playing the moves again."""

import copy
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from hustings.errors import quote
from hustings.events import Event
from hustings.view import View

if TYPE_CHECKING:
    from hustings._state import State
    from hustings.game import Game

Playout: TypeAlias = tuple[int, int]
"""A policy and a seed. It stands in the log for all the moves of a playout, which follow from these two."""

Origin: TypeAlias = dict[str, Any] | tuple[View, int, Mapping[str, Any]]
"""How a state began: a deal, or the view, seed and beliefs that it was sampled from."""

Log: TypeAlias = "tuple[Log, bytes | Playout] | None"
"""The log before the latest entry, and that entry: some moves, packed as C's `int`, or a playout.

Nothing in it ever changes, so clones share it for nothing.
"""


def deal_of(origin: Origin) -> dict[str, Any] | None:
    """Return a copy of the deal, if the state began with one."""
    return copy.deepcopy(origin) if isinstance(origin, dict) else None


def rebuild(game: "Game[Any]", origin: Origin, moves: Iterable[int]) -> "State":
    """Return the state that those moves lead to, checking all of it."""
    if isinstance(origin, dict):
        state = game.new_state(deal=origin)
    else:
        view, seed, beliefs = origin
        state = game.sample(view, seed, **beliefs)
    for move in moves:
        state.apply(move)
    return state


class Chronicle:
    """The moves and events of one state, kept by a second position that trails it."""

    def __init__(self, game: "Game[Any]", origin: Origin) -> None:
        self.moves: list[int] = []
        self._table = game.moves
        if isinstance(origin, dict):
            self._position = game.start(origin)
        else:
            self._position = game.imagine(origin[0], origin[1], **origin[2])
        self._read_up_to: Log = None
        self._read_ahead = 0
        """How many moves beyond that have been read, with which the log's next entry will begin."""
        self._events: list[tuple[Event, Event]] = []
        """Each event as its own seat saw it, and as the others did."""
        self._first_event: list[int] = []
        """For each move, where its events begin."""

    def catch_up(self, log: Log, recent: bytes) -> None:
        """Take in the entries that the log has gained, and the packed moves that have been made since."""
        unread: list[bytes | Playout] = [recent]
        link = log
        while link is not None and link is not self._read_up_to:
            link, entry = link
            unread.append(entry)
        for entry in reversed(unread):
            if isinstance(entry, tuple):
                moves: Iterable[int] = self._position.policy_moves(*entry)
            else:
                moves, self._read_ahead = memoryview(entry).cast("i")[self._read_ahead :], 0
            for move in moves:
                self._record(move)
        self._read_up_to, self._read_ahead = log, len(memoryview(recent).cast("i"))

    def seen_by(self, seat: int | None, since: int) -> list[Event]:
        """Return one seat's side of the events from that move on."""
        if since < 0:
            raise ValueError(f"`since` is a move number, from 0, not {quote(since)}")
        if since >= len(self.moves):
            return []
        sides = self._events[self._first_event[since] :]
        return [own if seat is not None and own.seat == seat else others for own, others in sides]

    def _record(self, move: int) -> None:
        number = len(self.moves)
        self._first_event.append(len(self._events))
        for told in self._position.announce(self._table[move]):
            own = Event(number, told.seat, told.verb, told.targets)
            others = own if told.others_see is None else Event(number, told.seat, told.verb, told.others_see)
            self._events.append((own, others))
        self._position.play(move)
        self.moves.append(move)

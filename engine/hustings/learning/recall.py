"""A match together with what each seat remembers of it, as text."""

import json
from collections import defaultdict
from typing import Self

from hustings._game import State
from hustings.view import View


def view_text(view: View) -> str:
    """Return a view as JSON on one line. Unlike `str`, it tells any two views apart."""
    return json.dumps(view.to_dict(), separators=(",", ":"))


class Recall:
    """A seat's text is its first view, and then a line for each move with what it saw, and its choice if it made one.

    The text only ever grows, so two that are equal had the same past: the seat has perfect recall.
    """

    def __init__(self, state: State) -> None:
        """The state must be new, or newly sampled."""
        self.state = state
        self._first = state.clone()
        self._made: list[tuple[int | None, int]] = []
        """Each move, after the seat that made it."""
        self._texts: dict[int | None, tuple[str, int]] = {}
        """By seat: its text, and how many of those moves that covers."""

    def apply(self, move: int) -> None:
        """Make a move, with the checks of `State.apply`."""
        seat = self.state.seat
        self.state.apply(move)
        self._made.append((seat, move))

    def text(self, seat: int | None) -> str:
        """Return all that a seat, or a spectator, has seen and done."""
        text, covered = self._texts.get(seat) or (view_text(self._first.view(seat)), 0)
        if covered < len(self._made):
            seen = defaultdict(list)
            for event in self.state.events(seat, covered):
                seen[event.move_number].append(str(event))
            lines = [text]
            for number, (mover, move) in enumerate(self._made[covered:], covered):
                # A game need not announce a move in full, even to the seat that made it.
                choice = f"[{move}] " if mover == seat else ""
                lines.append(choice + "; ".join(seen[number]))
            text = "\n".join(lines)
        self._texts[seat] = text, len(self._made)
        return text

    def resample(self, seat: int, seed: int) -> Self:
        """Return a sample of the seat's view, in which it keeps its memory. The others start from their new views."""
        sample = type(self)(self.state.game.sample(self.state.view(seat), seed))
        sample._texts[seat] = self.text(seat), 0
        return sample

    def __deepcopy__(self, memo: object) -> Self:
        twin = object.__new__(type(self))
        twin.state, twin._first = self.state.clone(), self._first
        twin._made, twin._texts = self._made.copy(), self._texts.copy()
        return twin

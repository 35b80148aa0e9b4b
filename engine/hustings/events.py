"""What happens in a match, and who sees what of it."""

from dataclasses import dataclass
from typing import Any, Self

HIDDEN = "?"
"""Stands for a card that a seat may not see."""


@dataclass(frozen=True, slots=True)
class Event:
    """Something that a seat saw happen: a move, or what a move brought about."""

    move_number: int
    """The move that it belongs to, counting from 0."""
    seat: int | None
    """Who did it, or `None` if no one did."""
    verb: str
    targets: tuple[str, ...] = ()

    def __str__(self) -> str:
        words = " ".join((self.verb, *self.targets))
        return words if self.seat is None else f"seat {self.seat}: {words}"

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.move_number, self.seat, self.verb, self.targets)


@dataclass(frozen=True, slots=True)
class Announcement:
    """An event as a game gives it to the engine, which shows each seat its own side."""

    seat: int | None
    verb: str
    targets: tuple[str, ...] = ()
    others_see: tuple[str, ...] | None = None
    """The targets as everyone but `seat` sees them, if they see less."""

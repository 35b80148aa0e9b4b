"""What a compiled game supplies for learning: its observations, and a deal that needs no GIL."""

from typing import Any

from hustings import codes as c
from hustings._position import Choices, CompiledPosition
from hustings.encoding import arrays
from hustings.encoding.layout import Layout


class CompiledEncoding:
    """A compiled game's way of writing observations. It never changes, so threads may share it. Callers check input."""

    layout: Layout
    bare: CompiledPosition
    """A table with nothing dealt, for `deal` to start from."""
    seat: int
    to_move: int

    def __init__(self, layout: Layout, bare: CompiledPosition, players: int, move_count: int) -> None:
        """A subclass has an attribute named after each field, which is set to where that field starts."""
        self.layout, self.bare = layout, bare
        self.size, self.players, self.move_count = layout.size, players, move_count
        for field in layout.fields:
            setattr(self, field.name, layout[field.name].start)

    def write(self, position: CompiledPosition, viewer: int, out: arrays.Cells) -> None:
        """Hook: add to a row of zeros just what that seat knows, or a spectator for `NO_SEAT`."""

    def deal(self, position: CompiledPosition, seed: int) -> None:
        """Hook: make a copy of `bare` the start of a match, with every deal as likely as a shuffle would make it."""

    def deal_of(self, seed: int) -> dict[str, Any]:
        """Hook: return a deal, as `Game.new_state` takes it, that plays just as `deal` with that seed does."""
        raise NotImplementedError

    def place(self, seat: int, viewer: int) -> int:
        """Return how many places after the viewer a seat is. A spectator counts from seat 0."""
        after = seat - max(viewer, 0)
        return after + self.players if after < 0 else after

    def write_seats(self, position: CompiledPosition, viewer: int, out: arrays.Cells) -> None:
        """Fill the two fields that every layout has: `seat` and `to_move`."""
        if viewer != c.NO_SEAT:
            out[self.seat + viewer] = 1
        if position.seat != c.NO_SEAT:
            out[self.to_move + self.place(position.seat, viewer)] = 1

    def write_mask(self, position: CompiledPosition, legal: Choices, out: arrays.Cells) -> None:
        """Mark the legal moves in a row of zeros."""
        position.list_legal(legal)
        for index in range(legal.count):
            out[legal.moves[index]] = 1

    def observe(
        self, positions: list[CompiledPosition], viewers: list[int], observations: memoryview, masks: memoryview
    ) -> None:
        """Write a row of each for every position. It keeps the GIL, so no other thread can move one meanwhile."""
        legal = Choices()
        for row in range(len(positions)):
            position, viewer = positions[row], viewers[row]
            self.write(position, viewer, arrays.blank_floats(arrays.floats(observations), row, self.size))
            mask = arrays.blank_flags(arrays.flags(masks), row, self.move_count)
            if viewer == position.seat and viewer != c.NO_SEAT:
                self.write_mask(position, legal, mask)

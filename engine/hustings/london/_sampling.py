"""Dealing what a seat cannot know, at random, around what it does."""

from hustings import _native as native
from hustings._position import CompiledPosition, CompiledSampler
from hustings.london import _pieces as pieces
from hustings.london import codes as c
from hustings.london._position import LondonPosition
from hustings.london._reading import Reading
from hustings.london._table import Table
from hustings.london._unseen import Unseen

try:
    import cython
except ImportError:
    from hustings import _native as cython  # type: ignore[no-redef]

TRIES = 2000
APART = 0x5DEECE66D1CE4E5B
"""Keeps a sample's chance apart from that of a playout with the same seed."""


class Sampler(CompiledSampler):
    """A checked view laid out once, from which any number of positions can be drawn.

    Known cards fill the first slots. The rivals' hidden cards come next, by seat, and then the deck.
    """

    known: LondonPosition
    first_hidden: int
    hidden: list[int]
    """By seat, how many cards of its hand are left to chance."""
    needed_colour: int
    """What the mover's hidden cards must include, having begun a building; or `NONE`."""
    grouped: list[int]
    """Groups of slots, one after another. The cards of each group are shuffled among its slots, in this order."""
    group_end: list[int]
    group_count: int

    def __init__(self, seen: Reading) -> None:
        native.allocate(self)
        self._lay_out(seen, Unseen(seen))

    def draw(self, seed: int) -> LondonPosition:
        t: LondonPosition = self.known.copy()  # type: ignore[assignment]
        self._deal(t, seed)
        return t

    def redraw(self, target: CompiledPosition, seed: int) -> None:
        target.copy_from(self.known)
        self._deal(cython.cast(Table, target), seed)

    def _deal(self, t: Table, seed: int) -> None:
        stream = self._shuffle_cards(t, seed ^ APART)
        if self.needed_colour != c.NONE:
            start = self._first_hidden_slot(t.seat)
            end = start + self.hidden[t.seat]
            for _ in range(TRIES):
                if self._find_colour(t, start, end) != c.NONE:
                    break
                stream = self._shuffle_cards(t, stream)
            else:
                # The deck's layers leave the mover no such card, so they must give way.
                other = self._find_colour(t, self.first_hidden, t.look.deck_size)
                t.card[start], t.card[other] = t.card[other], t.card[start]
        slot = self.first_hidden
        for seat in range(t.look.players):
            for _ in range(self.hidden[seat]):
                pieces.add_to_hand(t, seat, slot, c.HIDDEN)
                slot += 1
        for last in range(t.boroughs_left - 1, 0, -1):
            stream = native.advance(stream)
            other = native.below(stream, last + 1)
            t.borough_deck[last], t.borough_deck[other] = t.borough_deck[other], t.borough_deck[last]

    def _shuffle_cards(self, t: Table, stream: int) -> int:
        start = 0
        for group in range(self.group_count):
            for last in range(self.group_end[group] - 1, start, -1):
                stream = native.advance(stream)
                one = self.grouped[last]
                other = self.grouped[start + native.below(stream, last - start + 1)]
                t.card[one], t.card[other] = t.card[other], t.card[one]
            start = self.group_end[group]
        return stream

    def _first_hidden_slot(self, seat: int) -> int:
        slot = self.first_hidden
        for earlier in range(seat):
            slot += self.hidden[earlier]
        return slot

    def _find_colour(self, t: Table, start: int, end: int) -> int:
        for slot in range(start, end):
            if t.look.colour[t.card[slot]] == self.needed_colour:
                return slot
        return c.NONE

    def _lay_out(self, seen: Reading, unseen: Unseen) -> None:
        t = self.known = seen.t
        for seat in range(t.look.players):
            self.hidden[seat] = seen.hidden[seat]
        self.first_hidden = t.drawn
        for place in range(unseen.count):
            t.card[self.first_hidden + place] = unseen.cards[place]
            t.place[self.first_hidden + place] = c.IN_DECK
        t.drawn = t.look.deck_size - seen.deck_size
        self.needed_colour = unseen.needed_colour
        self.group_count = unseen.group_count
        for group in range(unseen.group_count):
            self.group_end[group] = unseen.group_end[group]
        for at in range(unseen.group_end[unseen.group_count - 1]):
            self.grouped[at] = self.first_hidden + unseen.grouped[at]

"""London for learning: what a seat knows (rule 9) as numbers, and a deal that needs no GIL."""

from typing import Any

from hustings import _native as native
from hustings._position import CompiledPosition
from hustings.encoding._compiled import CompiledEncoding
from hustings.encoding.arrays import Cells
from hustings.encoding.layout import Layout
from hustings.london import _position as london
from hustings.london import codes as c
from hustings.london._table import Lookup, Table

try:
    import cython
except ImportError:
    from hustings import _native as cython  # type: ignore[no-redef]


class LondonEncoding(CompiledEncoding):
    """An attribute that is named after a field of `layout.py` is where that field starts."""

    phase: int
    action: int
    round: int
    turns_left: int
    deck_size: int
    draws: int
    free_builds: int
    borough_used: int
    building: int
    using: int
    hand: int
    top_row: int
    bottom_row: int
    gone: int
    market: int
    money: int
    loans: int
    poverty: int
    prestige: int
    hand_size: int
    shown: int
    face_up: int
    busy: int
    face_down: int
    covered: int
    boroughs: int
    latest_borough: int

    layer_start: list[int]
    """The first slots of decks A, B and C, and then the end of C."""

    def __init__(self, layout: Layout, look: Lookup, move_count: int) -> None:
        native.allocate(self)
        bare = cython.cast(Table, london.LondonPosition(look))
        slot = 0
        for number, layer in enumerate(look.box.decks, 1):
            for key in layer.elements():
                bare.card[slot] = look.card_ids[key]
                slot += 1
            self.layer_start[number] = slot
        for number, borough in enumerate(look.box.boroughs.values()):
            if not borough.start:
                bare.borough_deck[bare.boroughs_left] = number
                bare.boroughs_left += 1
        super().__init__(layout, bare, bare.look.players, move_count)

    def write(self, position: CompiledPosition, viewer: int, out: Cells) -> None:
        self._write_turn(cython.cast(Table, position), viewer, out)
        self._write_table(cython.cast(Table, position), viewer, out)
        for seat in range(self.players):
            self._write_player(cython.cast(Table, position), seat, viewer, out)

    def _write_turn(self, t: Table, viewer: int, out: Cells) -> None:
        self.write_seats(t, viewer, out)
        out[self.phase + t.phase] = 1
        out[self.action + t.action] = 1
        out[self.round] = t.round
        out[self.turns_left] = t.turns_left
        out[self.draws] = t.draws
        out[self.free_builds] = t.free_builds
        out[self.borough_used] = t.borough_used
        if t.in_play != c.NONE:
            out[(self.building if t.place[t.in_play] == c.BEING_BUILT else self.using) + t.card[t.in_play]] = 1

    def _write_table(self, t: Table, viewer: int, out: Cells) -> None:
        out[self.deck_size] = t.look.deck_size - t.drawn
        for index in range(t.top_count):
            out[self.top_row + t.card[t.top_row[index]]] += 1
        for index in range(t.bottom_count):
            out[self.bottom_row + t.card[t.bottom_row[index]]] += 1
        for slot in range(t.drawn):
            if t.place[slot] == c.GONE:
                out[self.gone + t.card[slot]] += 1
            elif t.place[slot] >= c.COVERED:
                out[self.covered + self.place(t.place[slot] - c.COVERED, viewer) * t.look.kinds + t.card[slot]] += 1
        for_sale = t.market
        while for_sale:
            out[self.market + native.lowest_bit(for_sale)] = 1
            for_sale &= for_sale - 1
        for index in range(t.sold_count):
            out[self.boroughs + self.place(t.buyer[index], viewer) * t.look.boroughs + t.sold[index]] = 1

    def _write_player(self, t: Table, seat: int, viewer: int, out: Cells) -> None:
        place = self.place(seat, viewer)
        cards = place * t.look.kinds
        out[self.money + place] = t.money[seat]
        out[self.loans + place] = t.loans[seat]
        out[self.poverty + place] = t.poverty[seat]
        out[self.prestige + place] = t.prestige[seat]
        out[self.hand_size + place] = t.hand_size[seat]
        if t.latest_borough[seat] != c.NONE:
            out[self.latest_borough + place * t.look.boroughs + t.latest_borough[seat]] = 1
        slot = t.next[c.HAND + seat]
        while slot != c.NONE:
            out[self.hand + t.card[slot]] += seat == viewer
            out[self.shown + cards + t.card[slot]] += t.place[slot] == c.SHOWN
            slot = t.next[slot]
        slot = t.next[c.CITY + seat]
        while slot != c.NONE:
            out[(self.face_down if t.place[slot] == c.FACE_DOWN else self.face_up) + cards + t.card[slot]] += 1
            out[self.busy + t.card[slot]] += t.place[slot] == c.BUSY
            slot = t.next[slot]

    def deal(self, position: CompiledPosition, seed: int) -> None:
        self._shuffle(cython.cast(Table, position), seed)
        london.begin_match(cython.cast(Table, position))

    def deal_of(self, seed: int) -> dict[str, Any]:
        t = cython.cast(Table, self.bare.copy())
        self._shuffle(t, seed)
        return {
            "deck": [t.look.card_keys[t.card[slot]] for slot in range(t.look.deck_size)],
            "boroughs": [t.look.borough_keys[t.borough_deck[place]] for place in range(t.boroughs_left)][::-1],
        }

    def _shuffle(self, t: Table, stream: int) -> None:
        """Rules 1.1 and 1.3."""
        for layer in range(3):
            stream = shuffle(t.card, self.layer_start[layer], self.layer_start[layer + 1], stream)
        shuffle(t.borough_deck, 0, t.boroughs_left, stream)


def shuffle(pile: list[int], start: int, end: int, stream: int) -> int:
    """Shuffle a part of a pile, and return the generator's new state."""
    for last in range(end - 1, start, -1):
        stream = native.advance(stream)
        other = start + native.below(stream, last - start + 1)
        pile[last], pile[other] = pile[other], pile[last]
    return stream

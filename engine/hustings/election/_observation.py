"""Election for learning: what a seat knows (section 6) as numbers, and a deal that needs no GIL."""

from collections import Counter
from typing import Any

from hustings import _native as native
from hustings._position import CompiledPosition
from hustings.election import _position as election
from hustings.election import _rules as rules
from hustings.election import codes as c
from hustings.election._table import Lookup, Table
from hustings.encoding._compiled import CompiledEncoding
from hustings.encoding.arrays import Cells
from hustings.encoding.layout import Layout

try:
    import cython
except ImportError:
    from hustings import _native as cython  # type: ignore[no-redef]


class ElectionEncoding(CompiledEncoding):
    """An attribute that is named after a field of `layout.py` is where that field starts."""

    phase: int
    round: int
    caller: int
    has_played: int
    idle_turns: int
    playing: int
    picked: int
    district: int
    hand: int
    party: int
    hand_size: int
    spent: int
    passed: int
    votes: int
    own_votes: int
    militants: int
    representatives: int
    due: int
    tied: int
    worth_won: int
    districts_won: int

    def __init__(self, layout: Layout, look: Lookup, move_count: int) -> None:
        bare = cython.cast(Table, election.ElectionPosition(look, None))
        super().__init__(layout, bare, bare.look.players, move_count)

    def write(self, position: CompiledPosition, viewer: int, out: Cells) -> None:
        self._write_turn(cython.cast(Table, position), viewer, out)
        self._write_map(cython.cast(Table, position), out)
        self._write_votes(cython.cast(Table, position), viewer, out)
        for seat in range(self.players):
            self._write_player(cython.cast(Table, position), seat, viewer, out)

    def _write_turn(self, t: Table, viewer: int, out: Cells) -> None:
        self.write_seats(t, viewer, out)
        out[self.phase + t.phase] = 1
        out[self.round] = t.round
        out[self.caller + self.place(t.caller, viewer)] = 1
        out[self.has_played] = t.has_played
        out[self.idle_turns] = t.idle_turns
        if t.playing != c.NONE:
            out[self.playing + t.playing] = 1
        if t.picked != c.NONE:
            out[self.picked + t.picked] = 1
        if t.district != c.NONE:
            out[self.district + t.district] = 1

    def _write_map(self, t: Table, out: Cells) -> None:
        for group in range(t.look.parties * t.look.districts):
            out[self.militants + group] = t.militants[group]
        due = rules.due_elections(t)
        for district in range(t.look.districts):
            out[self.due + district] = due & native.bit(district) != 0
            out[self.tied + district] = t.tied & native.bit(district) != 0
            if t.representative[district] != c.NONE:
                out[self.representatives + t.representative[district] * t.look.districts + district] = 1
        for party in range(t.look.parties):
            out[self.worth_won + party] = t.worth_won[party]
            out[self.districts_won + party] = t.districts_won[party]

    def _write_votes(self, t: Table, viewer: int, out: Cells) -> None:
        for laid in range(t.vote_count):
            out[self.votes + self.place(t.vote_seat[laid], viewer) * t.look.parties + t.vote_party[laid]] += 1
            if t.vote_seat[laid] == viewer:
                out[self.own_votes + t.vote_card[laid] * t.look.parties + t.vote_party[laid]] += 1

    def _write_player(self, t: Table, seat: int, viewer: int, out: Cells) -> None:
        place, kinds = self.place(seat, viewer), t.look.joker + 1
        if seat == viewer or t.phase == c.OVER:
            out[self.party + place * t.look.parties + t.backs[seat]] = 1
        out[self.hand_size + place] = t.hand_size[seat]
        out[self.passed + place] = t.passed & native.bit(seat) != 0
        for card in range(kinds):
            out[self.spent + place * kinds + card] = t.spent[seat * c.KINDS + card]
            if seat == viewer:
                out[self.hand + card] = t.hand[seat * c.KINDS + card]

    def deal(self, position: CompiledPosition, seed: int) -> None:
        # With no packs, each round is dealt from the table's own stream, as in a sample.
        draw_parties(cython.cast(Table, position), seed)
        election.begin_match(cython.cast(Table, position))

    def deal_of(self, seed: int) -> dict[str, Any]:
        t = cython.cast(Table, self.bare.copy())
        self.deal(t, seed)
        whole = Counter({t.look.card_keys[card]: t.look.copies[card] for card in range(t.look.joker)})
        packs = []
        for number in range(t.look.max_rounds):
            if number:
                rules.begin_round(t)
            dealt = [key for seat in range(self.players) for key in t.view(seat).me.hand if key in whole]
            packs.append([*dealt, *(whole - Counter(dealt)).elements()])
        return {"parties": [t.look.party_keys[t.backs[seat]] for seat in range(self.players)], "packs": packs}


def draw_parties(t: Table, seed: int) -> None:
    """Rule 1.2: give each seat a different party, and leave the generator on the table for the cards."""
    t.stream = seed
    unbacked = native.bit(t.look.parties) - 1
    for seat in range(t.look.players):
        t.stream = native.advance(t.stream)
        rest = unbacked
        for _ in range(native.below(t.stream, t.look.parties - seat)):
            rest &= rest - 1
        t.backs[seat] = native.lowest_bit(rest)
        unbacked ^= native.bit(t.backs[seat])

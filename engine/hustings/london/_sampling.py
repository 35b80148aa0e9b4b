"""Dealing what a seat cannot know, at random, around what it does."""

from collections.abc import Mapping, Sequence

from hustings import _native as native
from hustings import codes as engine
from hustings._position import CompiledPosition, CompiledSampler
from hustings.london import _pieces as pieces
from hustings.london import codes as c
from hustings.london._position import LondonPosition
from hustings.london._table import Lookup, Table
from hustings.london._unseen import Unseen
from hustings.london.view import Action, LondonView, Phase, Player

try:
    import cython
except ImportError:
    from hustings import _native as cython  # type: ignore[no-redef]

TRIES = 2000
APART = 0x5DEECE66D1CE4E5B
"""Keeps a sample's chance apart from that of a playout with the same seed."""

_PHASES = tuple(Phase)
_ACTIONS = tuple(Action)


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

    def __init__(self, look: Lookup, view: LondonView, pinned: Mapping[int, Sequence[str]], unseen: Unseen) -> None:
        native.allocate(self)
        self.known = LondonPosition(look)
        self._lay_out_turn(view)
        self._lay_out_board(view)
        for seat, player in enumerate(view.players):
            self._lay_out_player(seat, player, pinned.get(seat, ()), view.using if seat == view.to_move else None)
        self._lay_out_boroughs(view)
        self._lay_out_unseen(unseen, view.deck_size)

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

    def _put(self, card: int, place: int) -> int:
        slot = self.known.drawn
        self.known.card[slot] = card
        self.known.place[slot] = place
        self.known.drawn += 1
        return slot

    def _lay_out_turn(self, view: LondonView) -> None:
        t = self.known
        t.seat = engine.NO_SEAT if view.to_move is None else view.to_move
        t.phase = _PHASES.index(view.phase)
        t.action = _ACTIONS.index(view.action)
        t.round = view.round
        t.turns_left = view.turns_left or 0
        t.draws = view.draws
        t.free_builds = view.free_builds
        t.borough_used = view.borough_used
        if view.building is not None:
            t.in_play = self._put(t.look.card_ids[view.building], c.BEING_BUILT)

    def _lay_out_board(self, view: LondonView) -> None:
        t = self.known
        for key in view.top_row:
            pieces.add_to_row(t, self._put(t.look.card_ids[key], c.ON_BOARD), True)
        for key in view.bottom_row:
            pieces.add_to_row(t, self._put(t.look.card_ids[key], c.ON_BOARD), False)
        for key in view.gone:
            self._put(t.look.card_ids[key], c.GONE)

    def _lay_out_player(self, seat: int, player: Player, pinned: Sequence[str], using: int | None) -> None:
        t = self.known
        ids = t.look.card_ids
        t.money[seat] = player.money
        t.loans[seat] = player.loans
        t.poverty[seat] = player.poverty
        t.prestige[seat] = player.prestige
        shown = list(player.shown)
        for key in (*player.hand, *pinned):
            place = c.SHOWN if key in shown else c.HIDDEN
            if key in shown:
                shown.remove(key)
            pieces.add_to_hand(t, seat, self._put(ids[key], place), place)
        self.hidden[seat] = player.hand_size - t.hand_size[seat]
        for index, stack in enumerate(player.stacks):
            slot = self._put(ids[stack.card], c.BUSY if stack.busy else c.FACE_UP if stack.face_up else c.FACE_DOWN)
            pieces.add_stack(t, seat, slot)
            if stack.face_up:
                pieces.count_building(t, seat, t.card[slot], 1)
            if using is not None and index == using:
                t.in_play = slot
        for key in player.covered:
            self._put(ids[key], c.COVERED + seat)

    def _lay_out_boroughs(self, view: LondonView) -> None:
        t = self.known
        sold = 0
        for seat, player in enumerate(view.players):
            for key in player.boroughs:
                borough = t.look.borough_ids[key]
                pieces.add_borough(t, seat, borough)
                sold |= native.bit(borough)
        for key in view.market:
            t.market |= native.bit(t.look.borough_ids[key])
        for borough in range(t.look.boroughs):
            if not (sold | t.market) & native.bit(borough):
                t.borough_deck[t.boroughs_left] = borough
                t.boroughs_left += 1

    def _lay_out_unseen(self, unseen: Unseen, deck_size: int) -> None:
        t = self.known
        self.first_hidden = t.drawn
        for place in range(unseen.count):
            self._put(unseen.cards[place], c.IN_DECK)
        t.drawn = t.look.deck_size - deck_size
        self.needed_colour = unseen.needed_colour
        self.group_count = unseen.group_count
        for group in range(unseen.group_count):
            self.group_end[group] = unseen.group_end[group]
        for at in range(unseen.group_end[unseen.group_count - 1]):
            self.grouped[at] = self.first_hidden + unseen.grouped[at]

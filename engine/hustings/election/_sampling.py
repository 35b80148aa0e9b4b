"""Dealing what a seat cannot know, at random, around what it does."""

from collections.abc import Mapping

from hustings import _native as native
from hustings._position import CompiledPosition, CompiledSampler
from hustings.election import _rules as rules
from hustings.election import codes as c
from hustings.election._position import ElectionPosition
from hustings.election._reading import Reading
from hustings.election._table import Table

try:
    import cython
except ImportError:
    from hustings import _native as cython  # type: ignore[no-redef]

TRIES = 100
APART = 0x2545F4914F6CDD1D
"""Mixed into the seed, so that a sample and a playout with the same seed do not share their chance."""

LIKELY, RARE = 32, 1
"""Odds on a card's being laid as a sincere vote. They are near to how often `greedy` and `quick` lay each."""
JOKER_FOR_OWN, JOKER_FOR_ANOTHER = 128, 16
"""The joker comes back, so it is laid freely."""


class Sampler(CompiledSampler):
    """A checked view laid out once, from which any number of positions can be drawn.

    Until a draw, an unknown party or face-down card is `NONE`, and every unseen card counts as undealt.
    """

    known: ElectionPosition
    hidden: list[int]
    """By seat, how many of its cards are left to chance, face down or in hand."""
    joker_hidden: list[int]
    """By seat, whether its joker is one of those."""
    unbacked: int
    """One bit for each party that no one is known to back."""
    unbacked_count: int
    leaning: list[int]
    """By seat and party, the odds of the one's backing the other."""
    has_leanings: int
    sincere: int
    """Whether face-down votes are drawn by the odds above, and not blindly."""

    def __init__(self, seen: Reading) -> None:
        native.allocate(self)
        self._lay_out(seen)

    def lean(self, odds: Mapping[int, Mapping[str, int]]) -> None:
        """Before any draw, set some seats' checked odds of backing some parties. The others' are 1."""
        self.has_leanings = 1
        for seat in range(self.known.look.players):
            for party, key in enumerate(self.known.look.party_keys):
                if self.unbacked & native.bit(party):
                    self.leaning[seat * c.MAX_PARTIES + party] = odds.get(seat, {}).get(key, 1)

    def trust(self) -> None:
        """Before any draw, take it that rivals vote for their own parties, and against others'."""
        self.sincere = 1

    def draw(self, seed: int) -> ElectionPosition:
        """Return one position. With no leanings or trust, each is as likely as a shuffle would make it."""
        t: ElectionPosition = self.known.copy()  # type: ignore[assignment]
        self._deal(t, seed)
        return t

    def redraw(self, target: CompiledPosition, seed: int) -> None:
        target.copy_from(self.known)
        self._deal(cython.cast(Table, target), seed)

    def _deal(self, t: Table, seed: int) -> None:
        t.stream = seed ^ APART
        if self.has_leanings:
            self._draw_leanings(t)
        else:
            self._draw_parties(t)
        if self.sincere and t.vote_count:
            self._draw_sincerely(t)
        else:
            for seat in range(t.look.players):
                if self.hidden[seat]:
                    self._draw_cards(t, seat)

    def _draw_leanings(self, t: Table) -> None:
        """Draw each seat's party by its own odds, and again if two clash. At the last try, each takes from the rest."""
        for tries_left in range(TRIES - 1, -1, -1):
            taken = 0
            for seat in range(t.look.players):
                if self.known.backs[seat] == c.NONE:
                    t.backs[seat] = self._draw_leaning(t, seat, 0 if tries_left else taken)
                    if taken & native.bit(t.backs[seat]):
                        break
                    taken |= native.bit(t.backs[seat])
            else:
                return

    def _draw_leaning(self, t: Table, seat: int, left_out: int) -> int:
        total = 0
        for party in range(t.look.parties):
            total += self.leaning[seat * c.MAX_PARTIES + party] * (left_out & native.bit(party) == 0)
        place = self._below(t, total)
        chosen = 0
        for party in range(t.look.parties):
            place -= self.leaning[seat * c.MAX_PARTIES + party] * (left_out & native.bit(party) == 0)
            chosen += place >= 0
        return chosen

    def _draw_parties(self, t: Table) -> None:
        unbacked, count = self.unbacked, self.unbacked_count
        for seat in range(t.look.players):
            if t.backs[seat] == c.NONE:
                rest = unbacked
                for _ in range(self._below(t, count)):
                    rest &= rest - 1
                t.backs[seat] = native.lowest_bit(rest)
                unbacked ^= native.bit(t.backs[seat])
                count -= 1

    def _draw_cards(self, t: Table, seat: int) -> None:
        """Fill a seat's face-down votes, and then its hand. With no vote or no hand, the joker is in the other."""
        joker_place = self._below(t, self.hidden[seat]) if self.joker_hidden[seat] else c.NONE
        filled = 0
        for laid in range(t.vote_count):
            if t.vote_seat[laid] == seat:
                t.vote_card[laid] = self._draw_card(t, filled == joker_place)
                filled += 1
        for place in range(filled, self.hidden[seat]):
            rules.add_to_hand(t, seat, self._draw_card(t, place == joker_place))

    def _draw_sincerely(self, t: Table) -> None:
        """Fill all the face-down votes before any hand, which could otherwise take the cards that they call for."""
        jokers = 0
        for seat in range(t.look.players):
            left, has_joker = self.hidden[seat], self.joker_hidden[seat]
            for laid in range(t.vote_count):
                if t.vote_seat[laid] == seat and self.known.vote_card[laid] == c.NONE:
                    t.vote_card[laid] = self._draw_vote(t, laid, left, has_joker)
                    has_joker &= t.vote_card[laid] != t.look.joker
                    left -= 1
            jokers |= native.bit(seat) * has_joker
        for seat in range(t.look.players):
            left = self.hidden[seat]
            for laid in range(t.vote_count):
                left -= t.vote_seat[laid] == seat and self.known.vote_card[laid] == c.NONE
            for place in range(left):
                rules.add_to_hand(t, seat, self._draw_card(t, place == 0 and jokers & native.bit(seat) != 0))

    def _draw_vote(self, t: Table, laid: int, left: int, has_joker: int) -> int:
        """Return a card for one vote, whose seat has `left` cards still to be drawn, its joker perhaps among them."""
        own = t.vote_party[laid] == t.backs[t.vote_seat[laid]]
        contested = False
        for earlier in range(laid):
            contested |= t.vote_party[earlier] == t.vote_party[laid] and t.vote_seat[earlier] != t.vote_seat[laid]
        in_favour = (left - has_joker) * (LIKELY if own else RARE)
        against = (left - has_joker) * (LIKELY if contested and not own else RARE)
        total = has_joker * max(1, t.undealt_count) * (JOKER_FOR_OWN if own else JOKER_FOR_ANOTHER)
        for card in range(t.look.joker):
            total += t.undealt[card] * (against if t.look.value[card] < 0 else in_favour)
        place = self._below(t, total)
        for card in range(t.look.joker):
            place -= t.undealt[card] * (against if t.look.value[card] < 0 else in_favour)
            if place < 0:
                return rules.take_undealt(t, card)
        return t.look.joker

    def _draw_card(self, t: Table, is_joker: bool) -> int:
        return t.look.joker if is_joker else rules.take_undealt(t, rules.random_undealt(t))

    def _below(self, t: Table, limit: int) -> int:
        t.stream = native.advance(t.stream)
        return native.below(t.stream, limit)

    def _lay_out(self, seen: Reading) -> None:
        t = self.known = seen.t
        self.unbacked = native.bit(t.look.parties) - 1
        for seat in range(t.look.players):
            if t.backs[seat] != c.NONE:
                self.unbacked ^= native.bit(t.backs[seat])
            self.hidden[seat] = seen.hidden[seat]
            self.joker_hidden[seat] = t.hand[seat * c.KINDS + t.look.joker] == 0
        self.unbacked_count = native.count_bits(self.unbacked)
        for card in range(t.look.joker):
            t.undealt[card] = t.look.copies[card] - seen.seen[card]
            t.undealt_count += t.undealt[card]

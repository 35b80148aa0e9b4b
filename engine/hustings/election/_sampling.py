"""Dealing what a seat cannot know, at random, around what it does."""

from collections.abc import Mapping, Sequence

from hustings import _native as native
from hustings import codes as engine
from hustings._position import CompiledPosition, CompiledSampler
from hustings.election import _rules as rules
from hustings.election import codes as c
from hustings.election._position import ElectionPosition
from hustings.election._table import Lookup, Table
from hustings.election.beliefs import Beliefs
from hustings.election.view import ElectionView, Phase, Player

try:
    import cython
except ImportError:
    from hustings import _native as cython  # type: ignore[no-redef]

TRIES = 100
APART = 0x2545F4914F6CDD1D
"""Mixed into the seed, so that a sample and a playout with the same seed do not share their chance."""

_PHASES = tuple(Phase)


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

    def __init__(self, look: Lookup, view: ElectionView, beliefs: Beliefs | None) -> None:
        native.allocate(self)
        self.known = ElectionPosition(look, None)
        self.unbacked_count = self.known.look.parties
        self.unbacked = native.bit(self.unbacked_count) - 1
        self._lay_out_turn(view)
        self._lay_out_map(view)
        for seat, player in enumerate(view.players):
            if beliefs is None:
                self._lay_out_player(seat, player, player.party, player.hand)
            else:
                self._lay_out_player(seat, player, beliefs.parties[seat], beliefs.hands[seat])
        self._lay_out_votes(view)
        self._lay_out_undealt()

    def lean(self, odds: Mapping[int, Mapping[str, int]]) -> None:
        """Before any draw, set some seats' checked odds of backing some parties. The others' are 1."""
        self.has_leanings = 1
        for seat in range(self.known.look.players):
            for party, key in enumerate(self.known.look.party_keys):
                if self.unbacked & native.bit(party):
                    self.leaning[seat * c.MAX_PARTIES + party] = odds.get(seat, {}).get(key, 1)

    def draw(self, seed: int) -> ElectionPosition:
        """With no leanings, each position is as likely as a shuffle would make it."""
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

    def _draw_card(self, t: Table, is_joker: bool) -> int:
        return t.look.joker if is_joker else rules.take_undealt(t, rules.random_undealt(t))

    def _below(self, t: Table, limit: int) -> int:
        t.stream = native.advance(t.stream)
        return native.below(t.stream, limit)

    def _lay_out_turn(self, view: ElectionView) -> None:
        t = self.known
        t.seat = engine.NO_SEAT if view.to_move is None else view.to_move
        t.phase = _PHASES.index(view.phase)
        t.round = view.round
        t.caller = view.caller
        t.has_played = view.has_played
        t.idle_turns = view.idle_turns
        t.playing = c.NONE if view.playing is None else t.look.card_ids[view.playing]
        t.picked = c.NONE if view.picked is None else t.look.party_ids[view.picked]
        t.district = c.NONE if view.district is None else t.look.district_ids[view.district]

    def _lay_out_map(self, view: ElectionView) -> None:
        t = self.known
        for district, ward in enumerate(view.wards):
            for group in ward.militants:
                rules.add_militants(t, t.look.party_ids[group.party], district, group.count)
            if ward.representative is not None:
                rules.seat_representative(t, t.look.party_ids[ward.representative], district)
            if ward.tied:
                t.tied |= native.bit(district)

    def _lay_out_player(self, seat: int, player: Player, party: str | None, hand: Sequence[str]) -> None:
        t = self.known
        t.backs[seat] = c.NONE if party is None else t.look.party_ids[party]
        if party is not None:
            self.unbacked ^= native.bit(t.backs[seat])
            self.unbacked_count -= 1
        for key in hand:
            rules.add_to_hand(t, seat, t.look.card_ids[key])
        for key in player.spent:
            card = t.look.card_ids[key]
            t.spent[seat * c.KINDS + card] += 1
        if player.passed:
            t.passed |= native.bit(seat)
        self.hidden[seat] = player.hand_size - len(hand)
        self.joker_hidden[seat] = t.hand[seat * c.KINDS + t.look.joker] == 0

    def _lay_out_votes(self, view: ElectionView) -> None:
        t = self.known
        t.vote_count = len(view.votes)
        for laid, vote in enumerate(view.votes):
            t.vote_seat[laid] = vote.seat
            t.vote_party[laid] = t.look.party_ids[vote.party]
            t.vote_card[laid] = c.NONE if vote.card is None else t.look.card_ids[vote.card]
            self.hidden[vote.seat] += vote.card is None

    def _lay_out_undealt(self) -> None:
        t = self.known
        for card in range(t.look.joker):
            unseen = t.look.copies[card]
            for seat in range(t.look.players):
                unseen -= t.hand[seat * c.KINDS + card] + t.spent[seat * c.KINDS + card]
            for laid in range(t.vote_count):
                unseen -= t.vote_card[laid] == card
            t.undealt[card] = unseen
            t.undealt_count += unseen

"""London as the engine sees it: the set-up, the hooks, and what each seat is shown (rule 9)."""

from hustings import _native as native
from hustings import codes as engine
from hustings._moulds import Mould
from hustings._position import Choices, CompiledPosition
from hustings.events import HIDDEN, Announcement
from hustings.london import _greedy as greedy
from hustings.london import _legal as legal
from hustings.london import _pieces as pieces
from hustings.london import _quick as quick
from hustings.london import _rules as rules
from hustings.london import _scoring as scoring
from hustings.london import codes as c
from hustings.london._table import Lookup, Table
from hustings.london.view import Action, LondonView, Phase, Player, Stack
from hustings.moves import Move

_PHASES = tuple(Phase)
_ACTIONS = tuple(Action)
VIEW, PLAYER, STACK, ANNOUNCEMENT = Mould(LondonView), Mould(Player), Mould(Stack), Mould(Announcement)


def set_up(look: Lookup, deck: list[int], boroughs: list[int]) -> "LondonPosition":
    """Section 1: lay out a checked deal, whose cards and boroughs are both top first."""
    t = LondonPosition(look)
    for slot in range(look.deck_size):
        t.card[slot] = deck[slot]
    for borough in reversed(boroughs):
        t.borough_deck[t.boroughs_left] = borough
        t.boroughs_left += 1
    begin_match(t)
    return t


def begin_match(t: Table) -> None:
    """Rules 1.2 and 1.3, on a bare table whose two decks are in place. It needs no GIL."""
    t.round = 1
    for seat in range(t.look.players):
        t.money[seat] = t.look.starting_money
        for _ in range(t.look.starting_hand):
            pieces.add_to_hand(t, seat, t.drawn, c.HIDDEN)
            t.drawn += 1
    for borough in range(t.look.boroughs):
        t.market |= native.bit(borough)
    for place in range(t.boroughs_left):
        t.market ^= native.bit(t.borough_deck[place])


class LondonPosition(Table):
    """A table with the rules attached."""

    def find_legal(self, out: Choices) -> None:
        legal.find_legal(self, out)

    def step(self, move: int) -> None:
        rules.play(self, move)

    def choose_greedily(self, moves: Choices) -> int:
        return greedy.choose(self, moves)

    def choose_quickly(self, moves: Choices) -> int:
        return quick.choose(self, moves)

    def weigh_moves(self, moves: Choices, worths: list[int]) -> None:
        quick.weigh(self, moves, worths)

    def knowledge(self, with_hand: bool) -> int:
        key = native.mix(native.mix(self.phase, self.draws), self.free_builds + 256 * self.borough_used)
        key = native.mix(native.mix(key, self.market >> 1), self.drawn)
        key = native.mix(key, c.NONE if self.in_play == c.NONE else self.card[self.in_play])
        for seat in range(self.look.players):
            key = native.mix(native.mix(key, self.money[seat]), self.loans[seat])
            key = native.mix(native.mix(key, self.poverty[seat]), self.prestige[seat])
            key = native.mix(native.mix(key, self.hand_size[seat]), self.latest_borough[seat])
        # Adding leaves out the order within a row or a city, so that orders of play which differ only there will meet.
        cards = 0
        for index in range(self.top_count):
            cards += native.mix(key, self.card[self.top_row[index]]) >> 8
        for index in range(self.bottom_count):
            cards += native.mix(key, self.card[self.bottom_row[index]] + c.SLOTS) >> 8
        slot = self.next[c.CITY + self.seat]
        while slot != c.NONE:
            cards += native.mix(key, self.card[slot] + c.SLOTS * self.place[slot]) >> 12
            slot = self.next[slot]
        key = native.mix(key, cards)
        slot = self.next[c.HAND + self.seat]
        while with_hand and slot != c.NONE:
            key = native.mix(key, self.card[slot])
            slot = self.next[slot]
        return key

    def copy_from(self, other: CompiledPosition) -> None:
        native.copy_fields(self, other)

    def write_outcome(self, scores: list[int], ranks: list[int]) -> int:
        scoring.write_outcome(self, scores, ranks)
        return self.look.players

    def is_forced(self) -> bool:
        return not legal.depends_on_hidden_cards(self) and len(self.legal_moves()) == 1

    def view(self, seat: int | None) -> LondonView:
        keys, boroughs = self.look.card_keys, self.look.borough_keys
        gone = []
        covered: list[list[str]] = [[] for _ in range(self.look.players)]
        for slot in range(self.drawn):
            if self.place[slot] == c.GONE:
                gone.append(self.card[slot])
            elif self.place[slot] >= c.COVERED:
                covered[self.place[slot] - c.COVERED].append(keys[self.card[slot]])
        gone.sort()
        being_built = self.in_play != c.NONE and self.place[self.in_play] == c.BEING_BUILT
        players = tuple([self._player(each, each == seat, covered[each]) for each in range(self.look.players)])
        view: LondonView = VIEW.make(
            (
                seat,
                self.to_move(),
                _PHASES[self.phase],
                _ACTIONS[self.action],
                self.round,
                self.turns_left if self.turns_left or self.seat == engine.NO_SEAT else None,
                players,
                tuple([keys[self.card[self.top_row[at]]] for at in range(self.top_count)]),
                tuple([keys[self.card[self.bottom_row[at]]] for at in range(self.bottom_count)]),
                tuple([boroughs[at] for at in range(self.look.boroughs) if self.market & native.bit(at)]),
                self.look.deck_size - self.drawn,
                tuple([keys[card] for card in gone]),
                keys[self.card[self.in_play]] if being_built else None,
                None if being_built else self._using(),
                self.draws,
                self.free_builds,
                self.borough_used != 0,
            )
        )
        return view

    def _player(self, seat: int, own: bool, covered: list[str]) -> Player:
        keys = self.look.card_keys
        hand, shown, stacks = [], [], []
        slot = self.next[c.HAND + seat]
        while slot != c.NONE:
            hand.append(keys[self.card[slot]])
            if self.place[slot] == c.SHOWN:
                shown.append(keys[self.card[slot]])
            slot = self.next[slot]
        slot = self.next[c.CITY + seat]
        while slot != c.NONE:
            face_up, busy = self.place[slot] != c.FACE_DOWN, self.place[slot] == c.BUSY
            stacks.append(STACK.share((keys[self.card[slot]], face_up, busy)))
            slot = self.next[slot]
        boroughs = [self.look.borough_keys[self.sold[at]] for at in range(self.sold_count) if self.buyer[at] == seat]
        covered.sort()
        player: Player = PLAYER.share(
            (
                self.money[seat],
                self.loans[seat],
                self.poverty[seat],
                self.prestige[seat],
                self.hand_size[seat],
                tuple(hand if own else shown),
                tuple(shown),
                tuple(stacks),
                tuple(covered),
                tuple(boroughs),
            )
        )
        return player

    def _using(self) -> int | None:
        if self.in_play == c.NONE:
            return None
        index = 0
        slot = self.next[c.CITY + self.seat]
        while slot != self.in_play:
            index += 1
            slot = self.next[slot]
        return index

    def announce(self, move: Move) -> list[Announcement]:
        seat, verb = self.seat, self.look.verb[move]
        if verb == c.DRAW and self.drawn < self.look.deck_size:
            return [ANNOUNCEMENT.make((seat, move.verb, (self.look.card_keys[self.card[self.drawn]],), (HIDDEN,)))]
        told = [ANNOUNCEMENT.make((seat, move.verb, move.targets, None))]
        if verb == c.BUY and self.boroughs_left:
            newcomer = self.look.borough_keys[self.borough_deck[self.boroughs_left - 1]]
            told.append(ANNOUNCEMENT.make((None, "offer", (newcomer,), None)))
        elif self.in_hand[seat * c.COLOURS + c.NO_COLOUR]:
            after = self.copy()
            after.play(move)
            spent = self.look.target[move] if verb in (c.DISCARD, c.PLAY) else c.NONE
            if housed := self._housed(after, spent):  # type: ignore[arg-type]
                told.append(ANNOUNCEMENT.make((seat, "house", tuple(housed), None)))
        return told

    def _housed(self, after: Table, spent: int) -> list[str]:
        """Return the cards that a move took from the mover's hand, besides the one that it named."""
        housed = []
        slot = self.next[c.HAND + self.seat]
        while slot != c.NONE:
            if after.place[slot] != self.place[slot]:
                if self.card[slot] == spent:
                    spent = c.NONE
                else:
                    housed.append(self.look.card_keys[self.card[slot]])
            slot = self.next[slot]
        return housed

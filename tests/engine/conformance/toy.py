"""A sound little game, for `broken.py` to break.

Two seats hold two of ten cards each. Eight times, a seat draws, plays a card face up, or buries one face down.
"""

from dataclasses import dataclass

from hustings import HIDDEN, Announcement, Chance, DealError, Game, Outcome, Position, View, ViewError

CARDS, TURNS = range(10), 8
DRAW, PASS, PLAY, BURY = 0, 1, 2, 12


@dataclass(frozen=True)
class ToyView(View):
    turn: int
    hand: tuple[int, ...]
    buried: tuple[int, ...]
    played: tuple[int, ...]
    sizes: tuple[int, ...]
    """Of the two hands, the two buried piles, and the deck."""
    note: str = ""
    """Where a broken game puts what it gives away."""


class Table(Position):
    view_type = ToyView

    def __init__(self, piles, played=(), turn=0):
        *self.piles, self.deck = [list(pile) for pile in piles]
        self.played, self.turn = list(played), turn

    @property
    def hand(self):
        return self.piles[self.turn % 2]

    @property
    def rivals_hand(self):
        return self.piles[1 - self.turn % 2]

    def to_move(self):
        return self.turn % 2 if self.turn < TURNS else None

    def legal_moves(self):
        if self.to_move() is None:
            return []
        return [DRAW] * bool(self.deck) + [PASS] + sorted(verb + card for verb in (PLAY, BURY) for card in self.hand)

    def play(self, move):
        if move == DRAW:
            self.hand.append(self.deck.pop(0))
        elif move != PASS:
            verb = BURY if move >= BURY else PLAY
            self.hand.remove(move - verb)
            (self.piles[2 + self.turn % 2] if verb == BURY else self.played).append(move - verb)
        self.turn += 1

    def outcome(self):
        return Outcome.from_scores([sum(pile) for pile in self.piles[2:]])

    def view(self, seat):
        own = [(), ()] if seat is None else [tuple(sorted(pile)) for pile in self.piles[seat::2]]
        sizes = tuple(map(len, [*self.piles, self.deck]))
        return self.view_type(seat, self.turn, *own, tuple(self.played), sizes, self.note(seat))

    def note(self, seat):
        return ""

    def announce(self, move):
        targets = (str(self.deck[0]),) if move == DRAW else move.targets
        return [Announcement(self.to_move(), move.verb, targets, (HIDDEN,) if move.verb in ("draw", "bury") else None)]


class Toy(Game):
    name = "toy"
    player_counts = range(2, 3)
    view_type = ToyView
    rules = "Bury the highest cards."
    table = Table

    def set_up(self):
        return ["draw", "pass", *(f"{verb} {card}" for verb in ("play", "bury") for card in CARDS)]

    def shuffle(self, chance):
        return {"deck": chance.shuffled(CARDS)}

    def start(self, deal):
        deck = deal.get("deck", ())
        if len(deck) != len(CARDS) or not all(card in deck for card in CARDS):
            raise DealError("a deal has each card once")
        return self.table([deck[:2], deck[2:4], [], [], deck[4:]])

    def unseen(self, view, seed):
        return Chance(seed).shuffled(card for card in CARDS if card not in view.hand + view.buried + view.played)

    def imagine(self, view, seed):
        self.check(view)
        unseen = iter(self.unseen(view, seed))
        own = {} if view.seat is None else {view.seat: view.hand, view.seat + 2: view.buried}
        piles = [own[at] if at in own else [next(unseen) for _ in range(size)] for at, size in enumerate(view.sizes)]
        return self.table(piles, view.played, view.turn)

    def check(self, view):
        seen = view.hand + view.buried + view.played
        own = () if view.seat is None else (len(view.hand), len(view.buried))
        sizes_fit = len(view.sizes) == 5 and min(view.sizes) >= 0 and sum(view.sizes) + len(view.played) == len(CARDS)
        if not sizes_fit or len(set(seen) & set(CARDS)) != len(seen) or not 0 <= view.turn <= TURNS:
            raise ViewError("the view does not add up")
        if own != (() if view.seat is None else view.sizes[view.seat : 4 : 2]) or (not own and seen != view.played):
            raise ViewError("the view's own piles do not add up")

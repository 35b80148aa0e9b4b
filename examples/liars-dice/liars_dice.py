"""One round of liar's dice: a whole game for Hustings in plain Python."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

from hustings import Announcement, Chance, DealError, Game, Move, Outcome, Place, Position, State, View, ViewError

DICE, FACES = 3, range(1, 7)
CALL = 0  # The other moves are the bids, lowest first.


@dataclass(frozen=True)
class DiceView(View):
    cups: tuple[tuple[int, ...], ...]
    """By seat. A rival's is empty until the call."""
    bids: tuple[int, ...]
    """The ids of the bids so far, seat 0's first."""
    called: bool


class Table(Position):
    def __init__(self, cups: list[list[int]], bids: tuple[int, ...] = (), called: bool = False) -> None:
        self.cups, self.bids, self.called = [tuple(sorted(cup)) for cup in cups], bids, called

    def to_move(self) -> int | None:
        return None if self.called else len(self.bids) % len(self.cups)

    def legal_moves(self) -> list[int]:
        higher = range(max(self.bids, default=0) + 1, DICE * len(self.cups) * len(FACES) + 1)
        return [] if self.called else [CALL, *higher] if self.bids else list(higher)

    def play(self, move: int) -> None:
        if move == CALL:
            self.called = True
        else:
            self.bids += (move,)

    def outcome(self) -> Outcome:
        fewer, face = divmod(self.bids[-1] - 1, len(FACES))
        true = sum(cup.count(FACES[face]) for cup in self.cups) > fewer
        scores = [0] * len(self.cups)
        bidder, caller = (len(self.bids) - 1) % len(scores), len(self.bids) % len(scores)
        scores[bidder], scores[caller] = (1, -1) if true else (-1, 1)
        return Outcome.from_scores(scores)

    def view(self, seat: int | None) -> DiceView:
        cups = tuple(cup if self.called or owner == seat else () for owner, cup in enumerate(self.cups))
        return DiceView(seat, cups, self.bids, self.called)

    def announce(self, move: Move) -> list[Announcement]:
        shown = [Announcement(seat, "show", tuple(map(str, cup))) for seat, cup in enumerate(self.cups)]
        return [*super().announce(move), *(shown if move == CALL else [])]


class LiarsDice(Game[DiceView]):
    name = "liars-dice"
    player_counts = range(2, 5)
    view_type = DiceView

    @property
    def rules(self) -> str:
        return (
            f"Each player rolls {DICE} dice in secret. Seat 0 starts. `bid N F` claims that at least N of all the dice "
            "show F, and must name more dice than the last bid, or as many and a higher face. `call` doubts the last "
            "bid: the dice are shown, whichever of bidder and caller was right scores 1, and the other scores -1."
        )

    def set_up(self) -> list[str]:
        return ["call", *(f"bid {count} {face}" for count, face in product(range(1, DICE * self.players + 1), FACES))]

    def shuffle(self, chance: Chance) -> dict[str, Any]:
        return {"cups": [[chance.choice(FACES) for _ in range(DICE)] for _ in range(self.players)]}

    def start(self, deal: dict[str, Any]) -> Table:
        if not self._are_cups(deal.get("cups")):
            raise DealError(f'a deal is {{"cups": [...]}}, with {DICE} dice for each of {self.players} seats')
        return Table(deal["cups"])

    def imagine(self, view: DiceView, seed: int) -> Table:
        rolled = self.shuffle(Chance(seed))["cups"]
        cups = [list(known) or guess for known, guess in zip(view.cups, rolled, strict=False)]
        rising = list(view.bids) == sorted(set(view.bids) & set(range(1, self.move_count)))
        if not self._are_cups(cups) or not rising or (view.called and not view.bids):
            raise ViewError(f"no match gives {view}")
        return Table(cups, view.bids, view.called)

    def secrets(self, state: State, seat: int | None) -> Iterator[Place]:
        rivals = [] if state.over else [rival for rival in range(self.players) if rival != seat]
        yield from (("cups", rival, die) for rival in rivals for die in range(DICE))

    def _are_cups(self, cups: object) -> bool:
        if not isinstance(cups, list) or len(cups) != self.players:
            return False
        return all(isinstance(cup, list) and len(cup) == DICE and all(die in FACES for die in cup) for cup in cups)

"""How the bot plays: it puts a worth on each legal move, by rule of thumb, and makes the best. Edit this file.

`hustings rules london` and `hustings rules election` print the rules and the cards.
"""

from collections.abc import Iterable

from hustings import Move
from hustings.election import Election, ElectionView
from hustings.london import Card, Effect, London, LondonView
from hustings_bots import Bot, Result, Turn, run

POUND = 0.4  # what £1 is worth, in prestige
EFFECTS = {"money": POUND, "prestige": 1.0, "poverty": -1.0}


class Mine(Bot):
    """One is made for each match, so it can remember things in `self`."""

    version = "1"  # recorded with each match; a ladder rates each version apart

    def move(self, turn: Turn) -> Move:
        # From `params` in the tournament file: the more of it, the more the bot's moves vary.
        noise = self.params.get("noise", 0.01)
        worths = {move: self.worth(turn, move) + noise * self.random.random() for move in turn.moves}
        best = max(turn.moves, key=worths.__getitem__)
        turn.note(f"worth {worths[best]:.1f}")  # for you to read later; no rival sees it
        return best

    def end(self, result: Result) -> None:
        if result.ranks:
            print(f"{self.game.name}: rank {result.ranks[self.seat]} of {self.game.players}")

    def worth(self, turn: Turn, move: Move) -> float:
        if isinstance(self.game, London):
            return london_worth(self.game, turn.view, move)
        if isinstance(self.game, Election):
            return election_worth(self.game, turn.view, move)
        return 0


def london_worth(game: London, view: LondonView, move: Move) -> float:
    """Build what pays, run the city when there is enough to use, buy land with the takings, and never borrow."""
    me = view.me
    match move.verb:
        case "repay":
            return 100
        case "draw":
            return 2
        case "take":
            return card_worth(game.cards[move.targets[0]])
        case "discard":
            return -card_worth(game.cards[move.targets[0]])
        case "play":
            card = game.cards[move.targets[0]]
            return card_worth(card) if card.cost <= me.money else -100
        case "buy":
            land = game.boroughs[move.targets[0]]
            return land.prestige + land.relief - land.cost * POUND if land.cost <= me.money else -100
        case "run":
            takings = sum(use_worth(game.cards[stack.card]) for stack in me.stacks if stack.face_up)
            return takings - (len(me.stacks) + me.hand_size + me.loans) / 2  # each of those brings poverty
        case "activate":
            card = game.cards[move.targets[0]]
            return use_worth(card) if card.activation and card.activation.fee <= me.money else -100
        case "cover-spent" | "use-borough":
            return 1
        case "cover":
            return -1
    return 0


def card_worth(card: Card) -> float:
    if card.type == "paupers":
        return -5
    return card.prestige + effects_worth(card.effects) + use_worth(card) - card.cost * POUND


def use_worth(card: Card) -> float:
    return effects_worth(card.activation.effects) - card.activation.fee * POUND if card.activation else 0


def effects_worth(effects: Iterable[Effect]) -> float:
    """Guess that whatever multiplies an effect, such as "for each borough", comes to two."""
    return sum(effect.amount * EFFECTS.get(effect.kind, 0.5) * (2 if effect.per else 1) for effect in effects)


def election_worth(game: Election, view: ElectionView, move: Move) -> float:
    """Walk our militants, one at a time, to where they can win an election, and then outvote the rest."""
    party = view.me.party

    def prospect(key: str | None, extra: int = 0) -> float:
        """What a district promises, with that many more of our militants in it."""
        ward = view.ward(key)
        ours = ward.count(party) + extra
        rivals = [group.count for group in ward.militants if group.party != party]
        if ward.representative or ours <= 0:
            return 0
        votes_soon = 1 if len(rivals) + 1 >= game.figures.quorum else 0.2
        return game.districts[ward.key].worth * votes_soon * ours / (ours + max(rivals, default=1))

    def step(start: str | None, end: str) -> float:
        return prospect(start, -1) - prospect(start) + prospect(end, 1) - prospect(end)

    def best_step(start: str) -> float:
        return max(step(start, end) for end in game.districts[start].borders)

    match move.verb:
        case "play" if game.cards[move.targets[0]].moves == "one":
            free = [ward for ward in view.wards if ward.count(party) and not ward.waiting]
            gain = max((best_step(ward.key) for ward in free), default=-100)
            return gain - 0.3 - 0.1 * game.cards[move.targets[0]].value  # a card that moves cannot also vote
        case "pick" if move.targets[0] == party:
            return best_step(move.targets[1])
        case "send":
            return step(view.district, move.targets[0])
        case "call":
            return prospect(move.targets[0])
        case "vote" if move.targets[1] == party:
            lead = sum(1 if vote.party == party else -1 for vote in view.votes)
            if lead < 2:
                return 10 if move.targets[0] == "joker" else game.cards[move.targets[0]].value  # a joker comes back
        case "pass":
            return 0
    return -100


if __name__ == "__main__":
    run(Mine)

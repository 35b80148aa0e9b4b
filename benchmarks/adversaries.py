"""Searches that play for a draw, a stall or a frozen lead, or keep to one track, to show up holes in the rules.

Each thinks as the built-in does, and departs from its choice only where its plan says so.
"""

from collections.abc import Iterator, Mapping
from typing import ClassVar

from hustings import Move, SearchResult, State
from hustings.election import Election, ElectionView, Phase
from hustings_bots import Turn
from hustings_bots.searcher import Searcher


class Adversary(Searcher):
    """Makes the best of search's moves that `allows` lets through, or the best of all if there is none."""

    plan: ClassVar[str]
    """What it does, for the report."""
    only_when_ahead: ClassVar[bool] = False

    def move(self, turn: Turn) -> int:
        self.view = turn.view
        return super().move(turn)

    def pick(self, found: SearchResult) -> Move:
        if not self.follows_plan():
            return found.best
        return next((each.move for each in found.candidates if self.allows(each.move)), found.best)

    def allows(self, move: Move) -> bool:
        """Return whether its plan has room for that move."""
        return True

    def follows_plan(self) -> bool:
        """Return whether it follows its plan now. In Election it is ahead if its party leads all the others."""
        if not self.only_when_ahead:
            return True
        tally: dict[object, int] = dict(self.game.tally(self.view).items())
        own = tally.pop(self.view.me.party if isinstance(self.view, ElectionView) else self.seat)
        return own > max(tally.values())


class Landlord(Adversary):
    plan = "never runs the city"

    def allows(self, move: Move) -> bool:
        return move.verb != "run"


class Tenant(Adversary):
    plan = "never buys land"

    def allows(self, move: Move) -> bool:
        return move.verb != "buy"


class Dawdler(Adversary):
    plan = "spins the match out, by drawing from the board"

    def allows(self, move: Move) -> bool:
        return move.verb != "draw"


class DawdlingLandlord(Adversary):
    plan = "does that, and never runs the city"

    def allows(self, move: Move) -> bool:
        return move.verb not in ("draw", "run")


class Rusher(Adversary):
    plan = "empties the deck while it is ahead"
    only_when_ahead = True

    def allows(self, move: Move) -> bool:
        return move.verb in ("draw", "draw-three")


class Bystander(Adversary):
    plan = "never moves a militant"

    def allows(self, move: Move) -> bool:
        return move.verb != "play"


class LeadingBystander(Bystander):
    plan = "moves none while it is ahead"
    only_when_ahead = True


class Joker(Adversary):
    plan = "votes only its joker"

    def allows(self, move: Move) -> bool:
        return move.verb != "vote" or move.targets[0] == "joker"


class Spoiler(Adversary):
    """Spends each card in the movements that lowers `danger`, and searches only in the elections."""

    plan = "undoes every quorum that it can"
    spared: ClassVar[int] = 1
    """How many parties fewer than a quorum it tries to leave in each district."""

    def start(self) -> None:
        super().start()
        self._line: list[Move] = []

    def move(self, turn: Turn) -> int:
        self.view = turn.view
        if not self._line and turn.view.phase is Phase.MOVING and self.follows_plan():
            lines = self._lines(self.game.sample(turn.view, 0), [])
            self._line = min([(self.danger(turn.view) - 0.5, [turn.moves[0]]), *lines], key=lambda it: it[0])[1]
        if not self._line:
            return super().move(turn)
        self._events += turn.events
        return self._line.pop(0)

    def danger(self, view: ElectionView) -> float:
        """Return how many militants must leave the open districts, those of worthier ones counting a little more."""
        game: Election = self.game  # type: ignore[assignment]
        stay = max(1, game.figures.quorum - self.spared)
        return sum(
            sum(sorted(it.count for it in ward.militants)[:-stay]) * (1 + game.districts[ward.key].worth / 20)
            + 10 * ward.waiting
            for ward in view.wards
            if ward.representative is None
        )

    def _lines(self, state: State, line: list[Move]) -> Iterator[tuple[float, list[Move]]]:
        """Yield each way to play one card, with the danger that it leaves."""
        for move in (self.game.moves[legal] for legal in state.legal_moves()):
            if move.verb != "pass":
                (after := state.clone()).apply(move)
                if move.verb == "send":
                    yield self.danger(after.view(None)), [*line, move]
                else:
                    yield from self._lines(after, [*line, move])


class LeadingSpoiler(Spoiler):
    plan = "undoes them while it is ahead"
    only_when_ahead = True


class Scatterer(Spoiler):
    plan = "parts the parties, so that no one card makes a quorum"
    spared = 2


class LeadingScatterer(Scatterer):
    plan = "parts them while it is ahead"
    only_when_ahead = True


ADVERSARIES: Mapping[str, tuple[type[Adversary], ...]] = {
    "london": (Landlord, Tenant, Dawdler, DawdlingLandlord, Rusher),
    "election": (Bystander, LeadingBystander, Joker, Spoiler, LeadingSpoiler, Scatterer, LeadingScatterer),
}

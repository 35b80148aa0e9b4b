"""How good each legal move is, by playing the match out from it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from hustings import Outcome, State


@dataclass(slots=True)
class Tally:
    """One move's sums over its playouts. `simulator.proto` says what each is the sum of."""

    move: int
    playouts: int = 0
    value: float = 0.0
    wins: float = 0.0
    score: float = 0.0
    lead: float = 0.0

    def add(self, outcome: Outcome, seat: int) -> None:
        """Count one playout, for the seat that made the move."""
        ranks, scores = outcome.ranks, outcome.scores
        rank, level = ranks[seat], ranks.count(ranks[seat])
        rivals = scores[:seat] + scores[seat + 1 :]
        self.playouts += 1
        self.value += sum((other > rank) - (other < rank) for other in ranks) / max(len(rivals), 1)
        self.wins += (rank == 1) / level
        self.score += scores[seat]
        self.lead += scores[seat] - max(rivals, default=0)


def score_moves(worlds: Iterable[tuple[State, int]], policy: str, may_go_on: Callable[[], bool]) -> list[Tally]:
    """Try every legal move in each world, with that world's seed for the playout, until there is no more time.

    The worlds must have one seat to move, and the same legal moves.
    """
    tallies: list[Tally] = []
    for world, seed in worlds:
        seat = world.seat
        if seat is None:
            raise ValueError("the match is over, so there is no move to score")
        tallies = tallies or [Tally(move) for move in world.legal_moves()]
        for tally in tallies:
            state = world.clone()
            state.apply(tally.move)
            state.playout(seed, policy)
            tally.add(state.outcome, seat)
        if not may_go_on():
            break
    return tallies

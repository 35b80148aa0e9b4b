"""The built-in bot `search`, and how it shares out its clock."""

import logging
import math
from time import perf_counter, thread_time
from typing import ClassVar

import hustings
from hustings.searching.model import Evaluate
from hustings_bots.bot import Bot
from hustings_bots.turn import Turn

log = logging.getLogger("hustings_bots")

NO_CLOCK = 600.0
"""So many seconds for one move are taken to mean that no one is counting."""
BANK_SHARES = 50
"""A move may take one part in so many of what is left in the bank."""
LEAST_RESERVE = 0.03
"""Seconds that are always left over, since a busy machine may not run this process when it is due to stop."""
RESERVE_SHARE = 0.1
MEMORY = 24 << 20
"""Leaves room for Python and gRPC under a tight cap on a bot's memory."""


def time_limit(turn: Turn, delay: float) -> float:
    """Return the most seconds that are safe to think for, when answers have lately been held up by `delay`."""
    return max(0.0, turn.seconds * (1 - RESERVE_SHARE) - LEAST_RESERVE - 2 * (turn.round_trip + delay))


def time_share(turn: Turn) -> float:
    """Return the seconds that this move deserves: its free ones, and a share of the bank."""
    if turn.seconds == math.inf:
        return math.inf
    return max(0.0, turn.free_seconds + (turn.seconds - turn.free_seconds) / BANK_SHARES - turn.round_trip)


def _summary(candidate: hustings.Candidate) -> str:
    return "" if candidate.value is None else f"; {candidate.move}: {candidate.value:+.2f} in {candidate.visits}"


class Searcher(Bot):
    """Plays by `hustings.search` on one core, believing what the game infers from all that its seat has seen."""

    version = f"search {hustings.__version__}"
    untimed_simulations: ClassVar[int] = 2000
    evaluate: Evaluate | None = None

    def start(self) -> None:
        self._events: list[hustings.Event] = []
        self._delay = 0.0
        self._warned = False
        # Whatever a first search has to load is loaded now, off the clock.
        state = self.game.new_state(0)
        if not state.over:
            hustings.search(self.game, state.view(state.seat), simulations=0, evaluate=self.evaluate)

    def move(self, turn: Turn) -> int:
        began, worked = perf_counter(), thread_time()
        self._events += turn.events
        if self.random.random() < self.params.get("mistakes", 0) or len(turn.moves) == 1:
            return turn.suggest("random")
        if any(strike.kind == "late" for strike in turn.strikes):
            self._delay = max(2 * self._delay, LEAST_RESERVE)
        view = turn.view
        seconds, simulations = self._limits(turn)
        beliefs = self.game.infer(view, self._events)
        found = hustings.search(
            self.game,
            view,
            seconds=max(0.0, seconds - (perf_counter() - began)),
            simulations=simulations,
            seed=turn.seed,
            beliefs=beliefs,
            evaluate=self.evaluate,
            memory=MEMORY,
        )
        taken = perf_counter() - began
        # Time in which this thread did not run shows a busy machine before any move is late. Both signs fade.
        idle = taken - (thread_time() - worked)
        self._delay = max(0.95 * self._delay, taken - seconds, min(idle / 3, LEAST_RESERVE))
        if found.simulations < self.params.get("simulations", 0) and not self._warned:
            self._warned = True
            log.warning("the clock cut move %d short, at %d simulations", turn.move_number, found.simulations)
        turn.note(f"{found.simulations} simulations" + "".join(map(_summary, found.candidates[:2])))
        return self.pick(found)

    def pick(self, found: hustings.SearchResult) -> hustings.Move:
        """Return the move to make."""
        return found.best

    def _limits(self, turn: Turn) -> tuple[float, int | None]:
        limit = min(time_limit(turn, self._delay), self.params.get("seconds", math.inf))
        if "simulations" in self.params:
            return limit, self.params["simulations"]
        if "seconds" not in self.params and time_share(turn) >= NO_CLOCK:
            return limit, self.untimed_simulations
        return min(limit, time_share(turn)), None

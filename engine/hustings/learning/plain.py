"""The matches of a `BatchEnv` for a game written in plain Python: the same steps, one `State` at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hustings._game import State
from hustings.chance import Chance
from hustings.learning.observer import Observer
from hustings.learning.rewards import payoffs
from hustings.learning.step import Numbers, Step

MAX_DEALS = 1000
"""How many matches running may end before the caller has had a move."""
_SEEDS = 1 << 64


@dataclass(slots=True)
class _Match:
    state: State
    learner: int
    deals: Chance
    dice: Chance
    """The opponents' chance, kept apart so that a row's deals do not depend on the moves."""


class PlainMatches:
    """The twin of `CompiledMatches`."""

    def __init__(self, observer: Observer, opponents: Sequence[str], rotates: bool) -> None:
        self._observer, self._game = observer, observer.game
        self._opponents, self._rotates = opponents, rotates
        self._matches: list[_Match] = []

    def reset(self, keys: list[int], learners: list[int], out: Step) -> None:
        """Begin every row again."""
        rows = zip(keys, learners, strict=True)
        self._matches = [self._begin(learner, Chance(key), Chance(key + _SEEDS)) for key, learner in rows]
        self._clear(out)
        self._show(out)

    def step(self, actions: Numbers, out: Step) -> int | None:
        """Make a move in every match; or in none, and return the first row whose move is not legal."""
        moves = actions.tolist()
        for row, match in enumerate(self._matches):
            if moves[row] not in match.state.legal_moves():
                return row
        self._clear(out)
        for row, match in enumerate(self._matches):
            mover = match.state.seat
            match.state.apply(moves[row])
            self._play_opponents(match)
            if match.state.over:
                outcome = match.state.outcome
                out.dones[row], out.payoffs[row], out.scores[row] = True, payoffs(outcome), outcome.scores
                out.rewards[row] = out.payoffs[row, mover]
                self._matches[row] = self._begin(self._next_seat(match.learner), match.deals, match.dice)
        self._show(out)
        return None

    def view(self, row: int) -> Any:
        """Return the view of the seat to move in a row's match."""
        state = self._matches[row].state
        return state.view(state.seat)

    def deal(self, row: int) -> dict[str, Any]:
        """Return the deal of a row's match."""
        return self._matches[row].state.deal or {}

    def _begin(self, learner: int, deals: Chance, dice: Chance) -> _Match:
        """Deal, and play up to the caller's first move. A match in which it has none is passed over."""
        for _ in range(MAX_DEALS):
            match = _Match(self._game.new_state(deals.below(_SEEDS)), learner, deals, dice)
            self._play_opponents(match)
            if not match.state.over:
                return match
            learner = self._next_seat(learner)
        raise ValueError(f"{MAX_DEALS:,} matches of {self._game.name} ended before seat {learner} had a move")

    def _next_seat(self, learner: int) -> int:
        return (learner + self._rotates) % self._game.players

    def _play_opponents(self, match: _Match) -> None:
        state = match.state
        while self._opponents and state.seat is not None and state.seat != match.learner:
            policy = self._opponents[(state.seat - match.learner) % self._game.players - 1]
            state.apply(state.suggest(policy, match.dice.below(_SEEDS)))

    def _clear(self, out: Step) -> None:
        for array in (out.rewards, out.dones, out.payoffs, out.scores):
            array.fill(0)

    def _show(self, out: Step) -> None:
        states = [match.state for match in self._matches]
        out.observations[:], out.masks[:] = self._observer.batch(states)
        out.seats[:] = np.array([state.seat for state in states])

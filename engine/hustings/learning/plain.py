"""The matches of a `BatchEnv` for a game written in plain Python: the same steps, one `State` at a time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from hustings import codes as c
from hustings._game import State
from hustings._position import Position
from hustings.chance import Chance
from hustings.learning.observer import Observer
from hustings.learning.rewards import payoffs
from hustings.learning.step import Manner, Numbers, Step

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
    is_played: bool = False
    """Whether the caller has made a move in it."""
    passed_over: int = 0
    """How many matches running have ended before it had one."""

    @property
    def viewer(self) -> int:
        return self.learner if self.state.seat is None else self.state.seat


class PlainMatches:
    """The twin of `CompiledMatches`."""

    def __init__(self, observer: Observer, opponents: Sequence[int], manner: Manner) -> None:
        self._observer, self._game = observer, observer.game
        self._opponents, self._manner = opponents, manner
        self._matches: list[_Match] = []

    def reset(self, keys: list[int], learners: list[int], out: Step) -> None:
        """Begin every row again."""
        rows = zip(keys, learners, strict=True)
        self._matches = [self._begin(learner, Chance(key), Chance(key + _SEEDS)) for key, learner in rows]
        self._clear(out)
        self._show(out)

    def step(self, actions: Numbers, commands: bool, goes_on: bool, out: Step) -> int | None:
        """Make a move in every match; or in none, and return the first row whose move is not legal."""
        moves = actions.tolist()
        for row, (match, move) in enumerate(zip(self._matches, moves, strict=True)):
            if not (commands and move in (c.NO_MOVE, c.NEXT_MATCH)) and move not in match.state.legal_moves():
                return row
        if not goes_on:
            self._clear(out)
        for row, (match, move) in enumerate(zip(self._matches, moves, strict=True)):
            if move >= 0:
                mover = match.learner if self._opponents else match.state.seat
                match.is_played |= not goes_on
                match.state.apply(move)
                self._play_opponents(match)
                if match.state.over and not match.is_played:
                    self._matches[row] = self._begin(
                        self._next_seat(match.learner), match.deals, match.dice, match.passed_over + 1
                    )
                    continue
                if match.state.over:
                    outcome = match.state.outcome
                    out.dones[row], out.payoffs[row], out.scores[row] = True, payoffs(outcome), outcome.scores
                    out.rewards[row] = out.payoffs[row, mover]
            if move == c.NEXT_MATCH or (match.state.over and not self._manner.holds):
                self._matches[row] = self._begin(self._next_seat(match.learner), match.deals, match.dice)
        self._show(out)
        return None

    def positions(self, rows: Iterable[int]) -> list[Position]:
        """Return the very positions of some rows' matches."""
        return [self._matches[row].state._position for row in rows]

    def write_places(self, out: Numbers) -> None:
        """Write how many places after the caller's each row's mover sits; 0 if the match is over."""
        out[:] = [(match.viewer - match.learner) % self._game.players for match in self._matches]

    def deal(self, row: int) -> dict[str, Any]:
        """Return the deal of a row's match."""
        return self._matches[row].state.deal or {}

    def _begin(self, learner: int, deals: Chance, dice: Chance, passed_over: int = 0) -> _Match:
        """Deal, and play up to the caller's first move. A match in which it has none is passed over."""
        for count in range(passed_over, MAX_DEALS):
            match = _Match(self._game.new_state(deals.below(_SEEDS)), learner, deals, dice, passed_over=count)
            self._play_opponents(match)
            if not match.state.over:
                return match
            learner = self._next_seat(learner)
        raise ValueError(f"{MAX_DEALS:,} matches of {self._game.name} ended before seat {learner} had a move")

    def _next_seat(self, learner: int) -> int:
        return (learner + self._manner.rotates) % self._game.players

    def _play_opponents(self, match: _Match) -> None:
        state = match.state
        while self._opponents and state.seat is not None and state.seat != match.learner:
            policy = self._opponents[(state.seat - match.learner) % self._game.players - 1]
            if policy == c.NO_POLICY:
                break
            state.apply(state.suggest(self._game.policies[policy], match.dice.below(_SEEDS)))

    def _clear(self, out: Step) -> None:
        for array in (out.rewards, out.dones, out.payoffs, out.scores):
            array.fill(0)

    def _show(self, out: Step) -> None:
        seats = [match.viewer for match in self._matches]
        out.seats[:] = seats
        if self._manner.observed:
            out.observations[:], out.masks[:] = self._observer._write([it.state for it in self._matches], seats)

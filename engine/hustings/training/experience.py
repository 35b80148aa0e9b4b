"""Playing matches with the network in training, and working out how well each of its moves did."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from hustings import codes as c
from hustings._game import Game
from hustings._position import Position
from hustings.chance import Chance
from hustings.encoding._features import Inputs
from hustings.encoding.layout import Flags, Floats
from hustings.learning.batch import BatchEnv
from hustings.learning.opponents import Opponent
from hustings.learning.step import Manner, Numbers, Step
from hustings.networks import Network
from hustings.networks._forward import Forward
from hustings.networks.reading import features_of
from hustings.networks.weights import Weights

Table: TypeAlias = tuple[Game[Any], Opponent | None]
"""A game, and who plays all its seats but one; with `None` the network plays every seat."""

TRACE = 0.85
"""How much of a surprise is credited to a seat's move before: the lambda of generalised advantage estimation."""
RIVALS_TRACE = 0.97
"""The same across another seat's move, where the network reads less of how this seat stands, and is trusted less."""
VALUE_TRACE = 0.95
"""The same for the values' targets, which can bear more noise for less bias."""


@dataclass(frozen=True, slots=True)
class Batch:
    """One move in each of many matches."""

    inputs: Inputs
    drawn: Numbers
    """Which of all the legal moves in `inputs` were made."""
    odds: Floats
    """The chance that each had."""
    advantages: Floats
    """How much better each turned out for its mover than was expected."""
    targets: Floats
    """What the values should have been, by row and by seats counted on from the mover."""
    seated: Flags
    """Which of those seats exist."""


class _Rows(BatchEnv):
    """The matches at one size of table. A network reads their positions, and so needs no observations."""

    _manner = Manner(observed=False)

    def __init__(self, game: Game[Any], matches: int, opponent: Opponent | None, seed: int) -> None:
        super().__init__(game, matches, opponents=opponent)
        self.latest = self.reset(seed)
        self.length = game.new_state(seed).playout(seed, game.policies[-1]) // (1 if opponent is None else game.players)
        self._cuts = 1 + np.arange(matches) * self.length // matches

    def positions(self) -> list[Position]:
        return self._rows.positions(range(self.matches))

    def play(self, moves: Numbers) -> tuple[Step, Flags]:
        """Step, and return which matches were given up as well.

        Matches that began together would keep in step, and each update would see just one stage of play. So each
        row's first match is given up, at a point of its own.
        """
        step = self.latest = self.step(moves)
        self._cuts -= 1
        cut = (self._cuts == 0) & ~step.dones
        if cut.any():
            self.latest = self._command(np.where(cut, c.NEXT_MATCH, c.NO_MOVE))
        return step, cut


def rewards(scores: Numbers, payoffs: Floats, usual_lead: int) -> Floats:
    """Return what the ends of matches are worth to each seat, on the scale of `hustings.search`."""
    rivals = scores.shape[1] - 1
    if rivals and not usual_lead:
        return payoffs
    leads = scores[:, :, None] - (scores[:, None, :] if rivals else 0)
    margins = (leads / (abs(leads) + max(1, usual_lead))).sum(axis=2) / max(1, rivals)
    return np.asarray((payoffs + 3 * margins) / 4 if rivals else margins, np.float32)


class Matches:
    """Many matches, shared equally between some tables of one game."""

    def __init__(self, tables: Sequence[Table], count: int, weights: Weights, seed: int) -> None:
        self._chance, games, each = Chance(seed), [game for game, _ in tables], max(1, count // len(tables))
        self._tables = [_Rows(game, each, opponent, self._chance.below(1 << 64)) for game, opponent in tables]
        self.length = max(table.length for table in self._tables)
        """About how many moves the network makes in a match."""
        self._forward = Forward(weights, games[0].move_count)
        self._places = max(game.players for game in games)
        self._players = np.repeat([game.players for game in games], each)[:, None]
        self._seated = np.arange(self._places) < self._players

    def play(self, steps: int) -> list[Batch]:
        """Make that many moves in every match."""
        played = []
        for _ in range(steps):
            inputs, odds, values, drawn, seats = self._look()
            played.append(
                (inputs, drawn, odds[drawn], values, seats, *self._step(inputs.moves.to_arrays()[0][drawn], values))
            )
        _, _, later, _, _ = self._look()
        batches, for_policy, for_values = [], later, later
        for inputs, drawn, odds, values, seats, ended, worth in reversed(played):
            for_policy, for_values = np.where(ended, worth, for_policy), np.where(ended, worth, for_values)
            advantages = np.take_along_axis(for_policy - values, seats, axis=1)[:, 0]
            targets = np.take_along_axis(for_values, (seats + np.arange(self._places)) % self._players, axis=1)
            batches.append(Batch(inputs, drawn, odds, advantages, targets, self._seated))
            traces = np.where(seats == np.arange(self._places), np.float32(TRACE), np.float32(RIVALS_TRACE))
            for_policy = values + traces * (for_policy - values)
            for_values = values + VALUE_TRACE * (for_values - values)
        return batches

    def _look(self) -> tuple[Inputs, Floats, Floats, Numbers, Numbers]:
        """Return the inputs, the odds of all legal moves, and each match's values by seat, drawn move and mover."""
        inputs = Inputs()
        for table in self._tables:
            features_of(table.game).write(table.positions(), inputs)
        odds, by_place, drawn = self._forward.run(inputs, self._places, 1, self._chance.below(1 << 64))
        seats = np.concatenate([table.latest.seats for table in self._tables])[:, None]
        values = np.take_along_axis(by_place, (np.arange(self._places) - seats) % self._players, axis=1)
        return inputs, odds, values, drawn, seats

    def _step(self, moves: Numbers, values: Floats) -> tuple[Flags, Floats]:
        """Return whether each match has ended, and if so what it was worth to each seat, or was expected to be."""
        ended, worth, count = [], values.copy(), len(self._tables)
        for table, own, out in zip(self._tables, np.split(moves, count), np.split(worth, count), strict=True):
            step, cut = table.play(own)
            if step.dones.any():
                final = rewards(step.scores[step.dones], step.payoffs[step.dones], table.game.usual_lead)
                out[step.dones, : table.game.players] = final
            ended.append(step.dones | cut)
        return np.concatenate(ended)[:, None], worth


def mean_payoff(network: Network, opponent: Opponent, matches: int, seed: int) -> float:
    """Return a network's mean payoff in so many whole matches, with no search, against a table of `opponent`."""
    table, chance, payoffs = _Rows(network.game, matches, opponent, seed), Chance(seed), np.full(matches, np.nan)
    while np.isnan(payoffs).any():
        step = table.step(network._choose(table.positions(), chance.below(1 << 64)))
        payoffs = np.where(step.dones & np.isnan(payoffs), step.rewards, payoffs)
    return float(payoffs.mean())

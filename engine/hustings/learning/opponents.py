"""Who plays the other seats of a batch's matches."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from hustings import codes as c
from hustings._game import Game
from hustings._position import Position
from hustings.builtin_bots import CHAMPION, check_builtin_name
from hustings.chance import Chance
from hustings.encoding.layout import Flags, Floats
from hustings.errors import quote
from hustings.learning.step import Numbers, Step
from hustings.networks import Network
from hustings.searching import search

Opponent: TypeAlias = str | Network | Callable[[Floats, Flags], ArrayLike]
"""A built-in bot's name, a network, or a function that takes observations and masks, and returns a move for each."""

SIMULATIONS = 100
"""For each move of `search`."""


@dataclass(frozen=True, slots=True)
class Outsider:
    """An opponent that is none of the game's own policies, and so is asked for its moves, many at a time."""

    player: Opponent
    places: Flags
    """Whether it sits that many places after the caller."""

    def moves(self, game: Game[Any], rows: Numbers, positions: list[Position], step: Step, dice: Chance) -> ArrayLike:
        """Return its moves in those rows."""
        if isinstance(self.player, str | Network):
            return choose_moves(game, self.player, positions, dice)
        return self.player(step.observations[rows], step.masks[rows])


def choose_moves(game: Game[Any], player: Opponent, positions: list[Position], dice: Chance) -> Numbers:
    """Return the move that a network makes in each position, or else `search`."""
    if isinstance(player, Network):
        return player._choose(positions, dice.below(1 << 64))
    views = [position.view(position.to_move()) for position in positions]
    return np.array([search(game, view, simulations=SIMULATIONS, seed=dice.below(1 << 64)).best for view in views])


def seat_opponents(
    game: Game[Any], opponents: Opponent | Sequence[Opponent] | None
) -> tuple[list[int], list[Outsider]]:
    """Return the number of each other seat's policy, from the seat after the caller's, and those who have none."""
    if opponents is None:
        return [], []
    rivals = game.players - 1
    given = [opponents] * rivals if isinstance(opponents, str) or callable(opponents) else opponents
    if not isinstance(given, Sequence) or len(given) != rivals:
        kinds = "a built-in bot's name, a network or a function"
        raise ValueError(f"`opponents` must be {kinds}, or a list of {rivals}, not {quote(opponents)}")
    policies = [game.policies.index(each) if each in game.policies else c.NO_POLICY for each in given]
    outside = [each for place, each in enumerate(given) if each not in game.policies and each not in given[:place]]
    return policies, [
        Outsider(player_for(game, it), np.array([False, *(each == it for each in given)])) for it in outside
    ]


def player_for(game: Game[Any], opponent: Opponent) -> Opponent:
    """Return an opponent once it is checked, with `champion` as its network."""
    if opponent == CHAMPION:
        return Network.load(game)
    if isinstance(opponent, Network) and opponent.game != game:
        raise ValueError(f"the opponent is a network for {opponent.game!r}, but this is {game!r}")
    if not callable(opponent):
        check_builtin_name(opponent, game)
    return opponent

"""A trained network, bound to one game and table."""

import os
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from hustings._game import Game, State
from hustings._position import Position
from hustings.builtin_bots import champion_file
from hustings.chance import Chance, Seed, seed_word
from hustings.encoding._features import CompiledFeatures, Inputs
from hustings.encoding.layout import Floats
from hustings.errors import quote
from hustings.networks import files
from hustings.networks._forward import Forward
from hustings.networks._player import Player
from hustings.networks.reading import features_of
from hustings.networks.weights import Weights
from hustings.outcome import Outcome

SHARPNESS = 4.0
"""What the logits are multiplied by in play. Training keeps some doubt in them, so as to explore."""


class Network:
    """Gives odds for the moves of a state, from what its mover knows, and values for its seats. Threads may share it.

    It is an `evaluate` for `hustings.search`, and one of the `opponents` that a `BatchEnv` takes.
    """

    def __init__(self, game: Game[Any], weights: Weights) -> None:
        self.game, self._features = game, features_of(game)
        files.check_shapes(game, {name: table.shape for name, table in weights._asdict().items()})
        self._weights = Weights._make(map(_own_copy, weights))

    @staticmethod
    def load(game: Game[Any], path: str | os.PathLike[str] | None = None) -> "Network":
        """Read the file that `hustings train` wrote, or by default `champion`'s own. Raises `NetworkError`."""
        if not isinstance(game, Game):
            raise TypeError(f"expected a game, such as hustings.load('london'), not {quote(game)}")
        return _shipped(game) if path is None else Network(game, files.read(path, game))

    @property
    def is_compiled(self) -> bool:
        """Whether it reads a compiled game's own features, and not observations."""
        return isinstance(self._features, CompiledFeatures)

    def __call__(self, states: Sequence[State]) -> tuple[Floats, Floats]:
        """Return odds by state and move id, and values from -1 to 1 by state and seat.

        The values rest on the whole state, hidden cards included, so a fair player gives it samples.
        """
        inputs = self._read(self._positions(states))
        odds, by_place, _ = self._forward().run(inputs, self.game.players, 1, 0)
        moves, _, starts = inputs.moves.to_arrays()
        rows = np.arange(len(states))
        priors = np.zeros((len(states), self.game.move_count), np.float32)
        priors[rows.repeat(np.diff(starts)), moves] = odds
        movers = np.array([state.seat for state in states], np.int64)
        places = (np.arange(self.game.players) - movers[:, None]) % self.game.players
        return priors, by_place[rows[:, None], places].clip(-1, 1)

    def choose(self, states: Sequence[State], seed: Seed | None = None) -> NDArray[np.int64]:
        """Return a move for each state, with no search. It is nearly always the likeliest, and rests on no secret."""
        return self._choose(self._positions(states), seed_word(seed))

    def outcome(self, state: State, seed: Seed | None = None) -> Outcome:
        """Return how a match ends if every seat plays on as `choose` does. The state stays as it is."""
        position: Any = self._position(state).copy()
        word = seed_word(seed)
        if self.is_compiled:
            self._player().play_to_end(position, SHARPNESS, word)
        chance = Chance(word)
        while position.to_move() is not None:
            position.play(int(self._choose([position], chance.below(1 << 64))[0]))
        ended: Outcome = position.outcome()
        return ended

    def _choose(self, positions: Sequence[Position], seed: int) -> NDArray[np.int64]:
        inputs = self._read(positions)
        drawn = self._forward().run(inputs, 0, SHARPNESS, seed)[2]
        return np.asarray(inputs.moves.to_arrays()[0][drawn], np.int64)

    def _positions(self, states: Sequence[State]) -> list[Position]:
        positions = list(map(self._position, states))
        if any(position.to_move() is None for position in positions):
            raise ValueError("the match is over, so there is no move to choose")
        return positions

    def _position(self, state: State) -> Position:
        if not isinstance(state, State):
            raise TypeError(f"expected a state, not {quote(state)}; `game.sample(view)` gives one for a view")
        if state.game is not self.game and state.game != self.game:
            raise ValueError(f"this network is for {self.game!r}, but the state is of {state.game!r}")
        return state._position

    def _read(self, positions: Sequence[Position]) -> Inputs:
        inputs = Inputs()
        self._features.write(positions, inputs)
        return inputs

    def _forward(self) -> Forward:
        return Forward(self._weights, self.game.move_count)

    def _player(self) -> Player:
        return Player(cast(CompiledFeatures, self._features), self._forward())

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.game, self._weights)

    def __repr__(self) -> str:
        return f"<Network for {self.game.name} for {self.game.players}, {self._weights.facts.shape[1]} wide>"


@lru_cache(maxsize=16)
def _shipped(game: Game[Any]) -> Network:
    return Network(game, files.read(champion_file(game), game))


def _own_copy(table: Floats) -> Floats:
    """Return one whose rows start on lines of the processor's cache, which makes adding them a quarter faster."""
    cells = np.empty(table.size + 16, np.float32)
    start = -cells.ctypes.data % 64 // 4
    own = cells[start : start + table.size].reshape(table.shape)
    own[:] = table
    return own

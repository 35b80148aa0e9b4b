"""Turning positions into a network's inputs, for a compiled game or one that only has observations."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Protocol

import numpy as np

from hustings._game import Game
from hustings._position import Position
from hustings.encoding._features import Inputs
from hustings.encoding.layout import Encoding
from hustings.errors import NetworkError


class Features(Protocol):
    """A game's features, as `CompiledFeatures` describes them."""

    version: int
    fact_count: int
    cue_count: int
    hints: int
    places: int

    def write(self, positions: Sequence[Position], out: Inputs) -> None:
        """Add some positions' features."""


class ObservedFeatures:
    """An observation's numbers as the seen features, no secrets, and each move's id as its one cue."""

    hints = 0

    def __init__(self, game: Game[Any], encoding: Encoding) -> None:
        self._encoding = encoding
        self.version, self.fact_count = encoding.layout.version, encoding.layout.size + 1
        self.cue_count, self.places = game.move_count, game.players

    def write(self, positions: Sequence[Position], out: Inputs) -> None:
        """Add some positions' features."""
        for position in positions:
            # The last feature is always on, and gives the first layer its biases.
            seen = np.zeros(self.fact_count, np.float32)
            seen[-1] = 1
            self._encoding.write(position.view(position.to_move()), self._encoding.layout.split(seen[:-1]))
            (on,) = seen.nonzero()
            out.facts.append(on, np.sign(seen[on]) * np.sqrt(abs(seen[on])))
            out.facts.append((), ())
            legal = position.legal_moves()
            out.moves.append(legal, 1)
            for move in legal:
                out.cues.append((move,), 1)


@lru_cache(maxsize=64)
def features_of(game: Game[Any]) -> Features:
    """Return a game's features, or raise `NetworkError` if it has none."""
    if compiled := game.features():
        return compiled
    encoding = game.encoding()
    if not isinstance(encoding, Encoding):
        raise NetworkError(f"a network needs observations; define {type(game).__name__}.encoding to give it some")
    return ObservedFeatures(game, encoding)

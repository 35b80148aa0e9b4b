"""Turning what a seat knows into arrays."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np

from hustings import codes as c
from hustings._game import Game, State
from hustings.encoding._compiled import CompiledEncoding
from hustings.encoding.layout import Flags, Floats
from hustings.errors import quote
from hustings.learning.step import cells
from hustings.view import View

Seat = int | Literal["mover"] | None


class Observer:
    """Makes one game's observations and masks, from states and from views alike. Threads may share it.

    For a state, `seat` says whose they are: by default the mover's, and a spectator's for `None` or at the end. A view
    is always its own seat's.
    """

    def __init__(self, game: Game[Any]) -> None:
        if not isinstance(game, Game):
            raise TypeError(f"expected a game, such as hustings.load('london'), not {quote(game)}")
        encoding = game.encoding()
        if encoding is None:
            raise TypeError(f"{game.name} has no observations; define {type(game).__name__}.encoding to give it some")
        self.game = game
        self.layout = encoding.layout
        self._encoding = encoding

    @property
    def signature(self) -> str:
        """Text to save with a model. If it is the same later, so is the meaning of every input and every move id."""
        game = self.game
        return (
            f"{game.name} for {game.players}, edition {game.edition.hash[:16]}, "
            f"moves {game.moves_version}, layout {self.layout.version}"
        )

    def observe(self, source: State | View, seat: Seat = "mover") -> Floats:
        """Return what the seat knows, as `layout.size` numbers."""
        observation: Floats = self.batch([source], seat)[0][0]
        return observation

    def mask(self, source: State | View, seat: Seat = "mover") -> Flags:
        """Return whether the seat may make each move, by id. All are false unless it is to move."""
        mask: Flags = self.batch([source], seat)[1][0]
        return mask

    def batch(self, sources: Iterable[State | View], seat: Seat = "mover") -> tuple[Floats, Flags]:
        """Return observations and masks, with a row of each for every state or view."""
        return self._write(*self._resolve(sources, seat))

    def _write(self, states: Sequence[State], seats: Sequence[int | None]) -> tuple[Floats, Flags]:
        observations = np.empty((len(states), self.layout.size), np.float32)
        masks = np.empty((len(states), self.game.move_count), np.bool_)
        encoding = self._encoding
        if not isinstance(encoding, CompiledEncoding):
            observations[:], masks[:] = 0, False
            for state, viewer, observation, mask in zip(states, seats, observations, masks, strict=True):
                encoding.write(state.view(viewer), self.layout.split(observation))
                if viewer == state.seat:
                    mask[state.legal_moves()] = True
        elif states:
            viewers = [c.NO_SEAT if viewer is None else viewer for viewer in seats]
            positions: list[Any] = [state._position for state in states]
            encoding.observe(positions, viewers, cells(observations), cells(masks))
        return observations, masks

    def _resolve(self, sources: Iterable[State | View], seat: Seat) -> tuple[list[State], list[int | None]]:
        game, states, seats = self.game, [], []
        chosen = None if seat == "mover" else game.check_seat(seat)
        for source in sources:
            if isinstance(source, State):
                if source.game is not game and source.game != game:
                    raise ValueError(f"this observer is for {game!r}, but the state is of {source.game!r}")
                states.append(source)
                seats.append(source.seat if seat == "mover" else chosen)
            elif isinstance(source, View):
                # Sampling checks the view, and all that it makes up is hidden from the view's seat.
                states.append(game.sample(source, 0))
                seats.append(source.seat)
                if seat != "mover" and chosen != source.seat:
                    raise ValueError(f"a view with seat={source.seat} cannot be observed with seat={chosen}")
            else:
                raise TypeError(f"expected a state or a view, not {quote(source)}")
        return states, seats

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.game,)

    def __repr__(self) -> str:
        return f"<Observer of {self.signature}>"

"""The matches being played, for the pages' process to ask about. It costs a match nothing while no one asks."""

import contextlib
import itertools
from collections.abc import Iterator, Mapping
from typing import Any

from hustings import State
from hustings_tournament.records import Pairing


class LiveMatches:
    """The matches in play. Each play has its own key, since one that is called off is replayed under its number."""

    def __init__(self) -> None:
        self._keys = itertools.count()
        self._playing: dict[int, tuple[int, Pairing, State]] = {}

    @contextlib.contextmanager
    def showing(self, tournament_id: int, pairing: Pairing, state: State) -> Iterator[None]:
        """Hold this while the referee plays on that state."""
        key = next(self._keys)
        self._playing[key] = tournament_id, pairing, state
        try:
            yield
        finally:
            del self._playing[key]

    def matches(self) -> list[tuple[int, int, int, int]]:
        """Return the key, tournament, number and deal of each in which a move has been made, oldest first."""
        playing = self._playing.items()
        return [(key, at, it.number, it.deal) for key, (at, it, state) in playing if state.move_number]

    def moves(self, known: Mapping[int, int]) -> dict[int, dict[str, Any]]:
        """For each of these keys that is being played, return the moves after so many, and before any its cards."""
        states = {key: self._playing[key][2] for key in known if key in self._playing}
        return {
            key: {"moves": state.moves[known[key] :], "deal": None if known[key] else state.deal}
            for key, state in states.items()
        }

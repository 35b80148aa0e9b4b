"""Many matches, stepped in one call."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hustings import codes as c
from hustings._game import Game
from hustings.chance import Chance, Seed
from hustings.encoding._compiled import CompiledEncoding
from hustings.errors import IllegalMoveError, MalformedMoveError
from hustings.learning._matches import CompiledMatches
from hustings.learning.observer import Observer
from hustings.learning.opponents import Opponent, seat_opponents
from hustings.learning.plain import PlainMatches
from hustings.learning.settings import check_setting
from hustings.learning.step import Manner, Numbers, Shapes, Step

MAX_MATCHES = 1 << 20


class BatchEnv:
    """Matches of one game, in each of which every step makes one move. One that ends is at once dealt again.

    With no `opponents` the caller moves for every seat. Otherwise it has one seat, and `opponents` is one
    `Opponent` for all the others, or a list of one for each, starting with the seat after the caller's. That is
    `seat` if it is given; if not, row `r` starts in seat `r % players`, and moves on by one with each match.

    A built-in game is stepped without the GIL. Threads that share an environment take turns.
    """

    _manner = Manner()
    _first_seat = 0

    def __init__(
        self,
        game: Game[Any],
        matches: int,
        *,
        opponents: Opponent | Sequence[Opponent] | None = None,
        seat: int | None = None,
    ) -> None:
        self.observer = Observer(game)
        self.game, self.layout = game, self.observer.layout
        self.matches = check_setting(matches, "`matches`", 1, MAX_MATCHES)
        policies, self._outsiders = seat_opponents(game, opponents)
        self._seat = game.check_seat(seat)
        if self._seat is not None and opponents is None:
            raise ValueError("`seat` needs `opponents`: without them the caller moves for every seat")
        widths = (self.layout.size, game.move_count) if self._manner.observed else (0, 0)
        self._shapes = Shapes(self.matches, *widths, game.players)
        self._lock = threading.Lock()
        self._begun = False
        encoding, manner = self.observer._encoding, self._manner._replace(rotates=seat is None)
        self._rows = (
            CompiledMatches(encoding, self.matches, policies, manner)
            if isinstance(encoding, CompiledEncoding)
            else PlainMatches(self.observer, policies, manner)
        )

    def reset(self, seed: Seed | None = None, *, out: Step | None = None) -> Step:
        """Deal every match afresh. The seed and a row's number fix all of that row's deals, and its opponents' dice."""
        arrays = self._shapes.prepare(out)
        chance, rows = Chance(seed), range(self.matches)
        keys = [chance.below(1 << 64) for _ in rows]
        learners = [(self._first_seat + row) % self.game.players if self._seat is None else self._seat for row in rows]
        with self._lock:
            self._rows.reset(keys, learners, arrays)
            self._dice = Chance(chance.below(1 << 64))
            self._ask_outsiders(arrays)
        return arrays if out is None else out

    def step(self, moves: ArrayLike, *, out: Step | None = None) -> Step:
        """Make one move in each match, by id, and then the opponents' moves up to the caller's next.

        It returns new arrays, or fills those of `out`. If any move is refused, nothing changes.
        """
        ids, arrays = move_ids(moves, self.matches, "moves"), self._shapes.prepare(out)
        with self._lock:
            self._check_begun()
            if (refused := self._rows.step(ids.astype(np.int64, copy=False), False, False, arrays)) is not None:
                raise self._refusal(refused, int(ids[refused]))
            self._ask_outsiders(arrays)
        return arrays if out is None else out

    def view(self, row: int) -> Any:
        """Return the view of the seat to move in one row's match, to print or to search from."""
        with self._lock:
            return self._view(self._checked(row))

    def deal(self, row: int) -> dict[str, Any]:
        """Return the deal of one row's match, as `game.new_state(deal=...)` takes it."""
        with self._lock:
            return self._rows.deal(self._checked(row))

    def _command(self, moves: Numbers) -> Step:
        """Step, with moves that are known to be legal, or are `NO_MOVE` or `NEXT_MATCH`."""
        out = self._shapes.prepare(None)
        with self._lock:
            self._check_begun()
            self._rows.step(moves.astype(np.int64), True, False, out)
            self._ask_outsiders(out)
        return out

    def _ask_outsiders(self, out: Step) -> None:
        """Play on until the caller is to move in every match. If that fails, only `reset` may follow."""
        self._begun = False
        while self._outsiders:
            places, moves = np.empty(self.matches, np.int64), np.full(self.matches, c.NO_MOVE, np.int64)
            self._rows.write_places(places)
            if not places.any():
                break
            for outsider in self._outsiders:
                (rows,) = outsider.places[places].nonzero()
                if len(rows):
                    made = outsider.moves(self.game, rows, self._rows.positions(rows.tolist()), out, self._dice)
                    moves[rows] = move_ids(made, len(rows), "an opponent's moves")
            (negative,) = ((places > 0) & (moves < 0)).nonzero()
            if (refused := int(negative[0]) if len(negative) else self._rows.step(moves, True, True, out)) is not None:
                raise self._refusal(refused, int(moves[refused]), ", an opponent's move")
        self._begun = True

    def _view(self, row: int) -> Any:
        (position,) = self._rows.positions([row])
        return position.view(position.to_move())

    def _checked(self, row: int) -> int:
        self._check_begun()
        return check_setting(row, "`row`", 0, self.matches - 1)

    def _check_begun(self) -> None:
        if not self._begun:
            raise RuntimeError("no match has been dealt yet, or an opponent failed in mid-step; call reset() first")

    def _refusal(self, row: int, move: int, whose: str = "") -> ValueError:
        """Return the error that a `State` would raise, with the match named. The mover's view is all that it needs."""
        where = f"match {row}{whose}"
        try:
            self.game.sample(self._view(row), 0).apply(move)
        except (IllegalMoveError, MalformedMoveError) as error:
            return type(error)(f"{where}: {error}")
        return IllegalMoveError(f"{where}: {self.game.move_name(move)!r} is not legal")

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("a BatchEnv cannot be pickled or copied; make one in each process")

    def __repr__(self) -> str:
        return f"<BatchEnv of {self.matches} matches of {self.game.name} for {self.game.players}>"


def move_ids(moves: ArrayLike, count: int, name: str) -> NDArray[np.integer[Any]]:
    """Return a copy of that many, so that no other thread can change a move between its check and its use."""
    given = np.array(moves)
    if given.dtype.kind not in "iu":
        raise TypeError(f"{name} must be move ids, which are whole numbers, not {given.dtype}")
    if given.shape != (count,):
        raise ValueError(f"{name} must have the shape ({count},), one for each match, not {given.shape}")
    return given

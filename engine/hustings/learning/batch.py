"""Many matches, stepped in one call."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hustings._game import Game
from hustings.chance import Chance, Seed
from hustings.encoding._compiled import CompiledEncoding
from hustings.errors import IllegalMoveError, MalformedMoveError, hint, quote
from hustings.learning._matches import CompiledMatches
from hustings.learning.observer import Observer
from hustings.learning.plain import PlainMatches
from hustings.learning.settings import check_setting
from hustings.learning.step import Shapes, Step

MAX_MATCHES = 1 << 20


class BatchEnv:
    """Matches of one game, in each of which every step makes one move. One that ends is at once dealt again.

    With no `opponents` the caller moves for every seat. Otherwise it has one seat, and `opponents` is one of
    `game.policies` for all the others, or a list of one for each, starting with the seat after the caller's. That is
    `seat` if it is given; if not, row `r` starts in seat `r % players`, and moves on by one with each match.

    A built-in game is stepped without the GIL. Threads that share an environment take turns.
    """

    def __init__(
        self, game: Game[Any], matches: int, *, opponents: str | Sequence[str] | None = None, seat: int | None = None
    ) -> None:
        self.observer = Observer(game)
        self.game, self.layout = game, self.observer.layout
        self.matches = check_setting(matches, "`matches`", 1, MAX_MATCHES)
        policies = _policies(game, opponents)
        self._seat = game.check_seat(seat)
        if self._seat is not None and opponents is None:
            raise ValueError("`seat` needs `opponents`: without them the caller moves for every seat")
        self._shapes = Shapes(self.matches, self.layout.size, game.move_count, game.players)
        self._lock = threading.Lock()
        self._begun = False
        encoding = self.observer._encoding
        self._rows = (
            CompiledMatches(encoding, self.matches, [game.policies.index(it) for it in policies], seat is None)
            if isinstance(encoding, CompiledEncoding)
            else PlainMatches(self.observer, policies, seat is None)
        )

    def reset(self, seed: Seed | None = None, *, out: Step | None = None) -> Step:
        """Deal every match afresh. The seed and a row's number fix all of that row's deals, and its opponents' dice."""
        arrays = self._shapes.prepare(out)
        chance, rows = Chance(seed), range(self.matches)
        keys = [chance.below(1 << 64) for _ in rows]
        learners = [row % self.game.players if self._seat is None else self._seat for row in rows]
        with self._lock:
            self._rows.reset(keys, learners, arrays)
            self._begun = True
        return arrays if out is None else out

    def step(self, moves: ArrayLike, *, out: Step | None = None) -> Step:
        """Make one move in each match, by id, and then the opponents' moves up to the caller's next.

        It returns new arrays, or fills those of `out`. If any move is refused, nothing changes.
        """
        # A copy, so that no other thread can change a move between its check and its use.
        given = np.array(moves)
        if given.dtype.kind not in "iu":
            raise TypeError(f"moves must be move ids, which are whole numbers, not {given.dtype}")
        if given.shape != (self.matches,):
            raise ValueError(f"moves must have the shape ({self.matches},), one for each match, not {given.shape}")
        ids, arrays = given.astype(np.int64, copy=False), self._shapes.prepare(out)
        with self._lock:
            self._check_begun()
            refused = self._rows.step(ids, arrays)
            if refused is not None:
                raise self._refusal(refused, int(given[refused]))
        return arrays if out is None else out

    def view(self, row: int) -> Any:
        """Return the view of the seat to move in one row's match, to print or to search from."""
        with self._lock:
            return self._rows.view(self._checked(row))

    def deal(self, row: int) -> dict[str, Any]:
        """Return the deal of one row's match, as `game.new_state(deal=...)` takes it."""
        with self._lock:
            return self._rows.deal(self._checked(row))

    def _checked(self, row: int) -> int:
        self._check_begun()
        return check_setting(row, "`row`", 0, self.matches - 1)

    def _check_begun(self) -> None:
        if not self._begun:
            raise RuntimeError("no match has been dealt yet; call reset() first")

    def _refusal(self, row: int, move: int) -> ValueError:
        """Return the error that a `State` would raise, with the match named. The mover's view is all that it needs."""
        try:
            self.game.sample(self._rows.view(row), 0).apply(move)
        except (IllegalMoveError, MalformedMoveError) as error:
            return type(error)(f"match {row}: {error}")
        return IllegalMoveError(f"match {row}: {self.game.move_name(move)!r} is not legal")

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("a BatchEnv cannot be pickled or copied; make one in each process")

    def __repr__(self) -> str:
        return f"<BatchEnv of {self.matches} matches of {self.game.name} for {self.game.players}>"


def _policies(game: Game[Any], opponents: str | Sequence[str] | None) -> list[str]:
    if opponents is None:
        return []
    rivals = game.players - 1
    policies = [opponents] * rivals if isinstance(opponents, str) else opponents
    if not isinstance(policies, Sequence) or len(policies) != rivals:
        raise ValueError(f"`opponents` must be a policy's name, or a list of {rivals}, not {quote(opponents)}")
    for policy in policies:
        if policy not in game.policies:
            raise ValueError(f"{game.name} has no policy {quote(policy)}; {hint(policy, game.policies)}")
    return list(policies)

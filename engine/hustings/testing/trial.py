"""One random match of the game under test, and the failure that points into it."""

import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn, TypeAlias

from hustings._game import Game, State, rebuild
from hustings.errors import listing
from hustings.view import View

Viewer: TypeAlias = int | None
"""A seat, or `None` for a spectator."""

_MOST_STOPS = 40


class ConformanceError(AssertionError):
    """A game broke one of the engine's promises."""

    def __init__(self, message: str, promise: str, seed: int, moves: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.promise = promise
        self.seed = seed
        self.moves = tuple(moves)
        """Applied to `game.new_state(seed)`, these lead to the position at fault."""

    def __reduce__(self) -> tuple[Any, ...]:
        # An error that cannot be unpickled leaves a `multiprocessing.Pool` waiting for ever.
        return type(self), (str(self), self.promise, self.seed, self.moves)


class Trial:
    """A match that follows from its seed alone, as does every choice that the checks make about it."""

    def __init__(self, game: Game[Any], seed: int, max_moves: int) -> None:
        self.game, self.seed, self.max_moves = game, seed, max_moves
        self.chance = random.Random(seed)
        self.viewers: tuple[Viewer, ...] = (*range(game.players), None)
        self.at = 0
        """How many moves in the position under examination is."""
        self.deal: dict[str, Any] = {}
        self.moves: list[int] = []
        self.kinds: list[frozenset[str]] = []
        """For each position, the verbs of its legal moves, which stand for its phase."""
        self.views: list[dict[Viewer, View]] = []
        self.stops: list[int] = []
        """The positions that get the slower checks: the first, the last, and one of each kind."""

    def play(self) -> None:
        """Play the match, at random or by one of the game's policies, and note each position."""
        state = self.game.new_state(self.seed)
        self.deal = state.deal or {}
        policy = self.game.policies[self.seed % len(self.game.policies)]
        while True:
            legal = self._legal_moves(state)
            self.kinds.append(frozenset(self.game.moves[move].verb for move in legal))
            if state.over:
                break
            if self.at == self.max_moves:
                self.fail("every match ends", f"it is still going after max_moves = {self.max_moves:,}")
            move = self.chance.choice(legal) if policy == "random" else state.suggest(policy, self.at)
            if move not in legal:
                self.fail("policies play legal moves", f"{policy} suggests {move}, which is not among {legal}")
            self.apply(state, move)
            self.moves.append(move)
            self.at += 1
        self.views = [self.views_of(state) for state in self.walk()]
        order = self.chance.sample(range(len(self.kinds)), len(self.kinds))
        one_of_each = list({self.kinds[number]: number for number in order}.values())
        self.stops = sorted({0, len(self.moves), *one_of_each[:_MOST_STOPS]})

    def walk(self) -> Iterator[State]:
        """Play the match again, and yield its one state at each position."""
        state = self.state_at(0)
        yield state
        for move in self.moves:
            self.apply(state, move)
            self.at = state.move_number
            yield state

    def state_at(self, number: int) -> State:
        """Return a position of the match, built afresh so that it does not rest on `clone`."""
        self.at = number
        return rebuild(self.game, self.deal, self.moves[:number])

    def views_of(self, state: State) -> dict[Viewer, View]:
        """Return every seat's view, and a spectator's."""
        return {viewer: state.view(viewer) for viewer in self.viewers}

    def apply(self, state: State, move: int) -> None:
        """Make a move that was listed as legal."""
        try:
            state.apply(move)
        except Exception as error:
            self.fail("every legal move applies", f"{self.game.move_name(move)!r} raises {error!r}", error)

    def finish(self, state: State, promise: str, what: str) -> None:
        """Play another state at random to its end."""
        for _ in range(self.max_moves + 1):
            if state.over:
                return
            if not (legal := state.legal_moves()):
                self.fail(promise, f"{what} is left with no legal move before the end")
            try:
                state.apply(self.chance.choice(legal))
            except Exception as error:
                self.fail(promise, f"playing on from {what} raises {error!r}", error)
        self.fail(promise, f"{what} is still going after max_moves = {self.max_moves:,}")

    def fail(self, promise: str, evidence: str, cause: Exception | None = None) -> NoReturn:
        """Raise `ConformanceError` for the position under examination."""
        game, moves = self.game, [self.game.move_name(move) for move in self.moves[: self.at]]
        where = f"before move {self.at} of new_state(seed={self.seed})"
        if moves:
            where += f", after {'..., ' if len(moves) > 6 else ''}{listing(moves[-6:])}"
        message = (
            f"{game.name} for {game.players} breaks the promise that {promise}: {evidence}.\n"
            f"Found {where}. To see it again: check_game(..., players={game.players}, seed={self.seed})"
        )
        raise ConformanceError(message, promise, self.seed, moves) from cause

    @contextmanager
    def blaming_the_game(self) -> Iterator[None]:
        """Give the seed and the move of anything else that is raised."""
        try:
            yield
        except ConformanceError:
            raise
        except Exception as error:
            self.fail("its hooks do not raise", repr(error), error)

    def _legal_moves(self, state: State) -> list[int]:
        legal, promise = state.legal_moves(), "legal moves are ascending ids"
        if type(legal) is not list or legal != sorted(set(legal)):
            self.fail(promise, f"they are {legal!r}")
        if not all(isinstance(move, int) and 0 <= move < self.game.move_count for move in legal):
            self.fail(promise, f"they are {legal!r}, but ids run from 0 to {self.game.move_count - 1}")
        if bool(legal) == state.over or state.seat not in self.viewers:
            self.fail("a seat has a move until the end", f"the seat to move is {state.seat!r}, with the moves {legal}")
        if state.forced and len(legal) != 1:
            self.fail("a forced move is the only one", f"`forced` is true with {len(legal)} legal moves")
        return legal


def who(viewer: Viewer) -> str:
    """Return a viewer as a message names it."""
    return "a spectator" if viewer is None else f"seat {viewer}"

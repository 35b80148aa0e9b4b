"""The hooks that a game's rules fill in. `State` calls them, after it has checked what it was given."""

import copy
import copyreg
from collections.abc import Iterator, Sequence
from typing import Any

from hustings import _native as native
from hustings import codes as c
from hustings.chance import Chance
from hustings.events import Announcement
from hustings.moves import Move
from hustings.outcome import Outcome

try:
    import cython
except ImportError:
    from hustings import _native as cython  # type: ignore[no-redef]

_REQUIRED_HOOKS = ("to_move", "legal_moves", "play", "outcome", "view")


def is_compiled() -> bool:
    """Return whether this module was built by a C compiler."""
    return bool(native.COMPILED)


def check_hooks(position: "Position") -> None:
    """Raise `TypeError` if a game has left out a hook that has no default."""
    kind = type(position)
    missing = [name for name in _REQUIRED_HOOKS if getattr(kind, name) is getattr(Position, name)]
    if missing:
        raise TypeError(f"{kind.__name__} must define {', '.join(missing)}")


class Position:
    """Where everything lies in a match, hidden cards included, and the rules that change it.

    A game defines `to_move`, `legal_moves`, `play`, `outcome` and `view`. The other hooks have defaults.
    """

    def to_move(self) -> int | None:
        """Return the seat to move, or `None` once the match is over."""
        raise NotImplementedError

    def legal_moves(self) -> list[int]:
        """Return a new list of the moves allowed now, ascending: at least one until the match is over, then none."""
        raise NotImplementedError

    def play(self, move: int) -> None:
        """Make a move, which is known to be legal."""
        raise NotImplementedError

    def outcome(self) -> Outcome:
        """Return the scores and ranks. It is called only once the match is over."""
        raise NotImplementedError

    def view(self, seat: int | None) -> Any:
        """Return a `View` of just what that seat knows, or of the public facts for `None`."""
        raise NotImplementedError

    def announce(self, move: Move) -> Sequence[Announcement]:
        """Return what the table sees of a legal move that is about to be played. By default all see the move."""
        return [Announcement(self.to_move(), move.verb, move.targets)]

    def is_forced(self) -> bool:
        """Return whether public facts alone leave one move, so that making it at once gives nothing away."""
        return False

    def is_legal(self, move: int) -> bool:
        """Return whether the move is allowed now."""
        return move in self.legal_moves()

    def copy(self) -> "Position":
        """Return a position that shares nothing with this one that a move could change."""
        return copy.deepcopy(self)

    def policy_moves(self, policy: int, seed: int) -> Iterator[int]:
        """Yield a policy's move for this position, again and again while the caller plays them.

        `policy` is a place in `Game.policies`. A game that adds one to `random` overrides this.
        """
        chance = Chance(seed)
        while self.to_move() is not None:
            yield chance.choice(self.legal_moves())

    def playout(self, policy: int, seed: int) -> int:
        """Play `policy_moves` to the end, and return how many there were."""
        count = 0
        for move in self.policy_moves(policy, seed):
            self.play(move)
            count += 1
        return count

    def __reduce__(self) -> tuple[Any, ...]:
        # `deepcopy` needs this, since Python will not copy a subclass of a C type unasked.
        return copyreg.__newobj__, (type(self),), self.__getstate__()  # type: ignore[attr-defined]


class Choices:
    """Working space for compiled rules: the legal moves, bits to sort some by, a random generator, an outcome."""

    moves: list[int]
    count: int
    marks: list[int]
    stream: int
    scores: list[int]
    ranks: list[int]

    def __init__(self, seed: int = 0) -> None:
        native.allocate(self)
        self.stream = seed


class CompiledPosition(Position):
    """A position held in C arrays. Its game supplies the C hooks, which run without the GIL."""

    seat: int
    """The seat to move, or `NO_SEAT` at the end."""

    def list_legal(self, out: Choices) -> None:
        """Write the legal moves, ascending."""

    def step(self, move: int) -> None:
        """Make a legal move."""

    def copy_from(self, other: "CompiledPosition") -> None:
        """Become a copy of another position of the same `Game`, in place."""

    def write_outcome(self, scores: list[int], ranks: list[int]) -> int:
        """Write each seat's final score and rank, and return the number of seats. Ranks are as in `Outcome`."""
        return 0

    def choose_greedily(self, legal: Choices) -> int:
        """Return the best of these moves by rule of thumb, looking only at what the seat to move knows."""
        return legal.moves[0]

    def choose(self, policy: int, scratch: Choices) -> int:
        """Return a policy's move."""
        self.list_legal(scratch)
        if policy == c.GREEDY:
            return self.choose_greedily(scratch)
        scratch.stream = native.advance(scratch.stream)
        return scratch.moves[native.below(scratch.stream, scratch.count)]

    def play_to_end(self, policy: int, scratch: Choices) -> int:
        """Follow a policy to the end, and return the number of moves."""
        count = 0
        while self.seat != c.NO_SEAT:
            self.step(self.choose(policy, scratch))
            count += 1
        return count

    def to_move(self) -> int | None:
        return None if self.seat == c.NO_SEAT else self.seat

    def legal_moves(self) -> list[int]:
        # Making the list can start a garbage collection, and so another thread: do it before the scratch is filled.
        moves: list[int] = []
        legal = scratch()
        self.list_legal(legal)
        for index in range(legal.count):
            move = legal.moves[index]
            moves.append(NUMBERS[move] if move < len(NUMBERS) else move)
        return moves

    def is_legal(self, move: int) -> bool:
        legal = scratch()
        self.list_legal(legal)
        found = False
        for index in range(legal.count):
            found |= legal.moves[index] == move
        return found

    def play(self, move: int) -> None:
        self.step(move)

    def outcome(self) -> Outcome:
        own = Choices()
        seats = self.write_outcome(own.scores, own.ranks)
        scores = [own.scores[seat] for seat in range(seats)]
        return Outcome(tuple(scores), tuple([own.ranks[seat] for seat in range(seats)]))

    def policy_moves(self, policy: int, seed: int) -> Iterator[int]:
        own = Choices(seed)
        while self.seat != c.NO_SEAT:
            yield self.choose(policy, own)

    def playout(self, policy: int, seed: int) -> int:
        own = Choices(seed)
        chosen = c.GREEDY if policy == c.GREEDY else c.RANDOM
        with cython.nogil:
            count = self.play_to_end(chosen, own)
        return count  # noqa: RET504 - the result becomes a Python int only once the GIL is back

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("pickle the State, whose moves can be checked, and not its arrays")


SHARED = Choices()
NUMBERS = tuple(range(2048))
"""Python keeps no `int` above 256 ready made, and making one costs as much as a move."""


def scratch() -> Choices:
    """Return working space for one call. Compiled code holds the GIL throughout, so it can share."""
    return SHARED if native.COMPILED else Choices()

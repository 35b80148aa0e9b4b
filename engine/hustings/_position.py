"""The hooks that a game's rules fill in. `State` calls them, after it has checked what it was given."""

import copy
import copyreg
from collections.abc import Callable, Iterator, Sequence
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

    def _moves_by_seat(self, policies: tuple[int, ...], seed: int, limit: int) -> Iterator[int]:
        """Yield up to `limit` moves, each by the policy of the seat to move, while the caller plays them."""
        players = {policy: self.policy_moves(policy, seed) for policy in policies}
        while limit and (seat := self.to_move()) is not None:
            yield next(players[policies[seat]])
            limit -= 1

    def _play_by_seat(self, policies: tuple[int, ...], seed: int, limit: int) -> int:
        """Play those moves, and return how many there were."""
        count = 0
        for move in self._moves_by_seat(policies, seed, limit):
            self.play(move)
            count += 1
        return count

    def __reduce__(self) -> tuple[Any, ...]:
        # `deepcopy` needs this, since Python will not copy a subclass of a C type unasked.
        return copyreg.__newobj__, (type(self),), self.__getstate__()  # type: ignore[attr-defined]


class Choices:
    """Working space for compiled rules: the legal moves, a random generator, an outcome.

    The legal moves are the first `count` of `moves`, and after them any `runs`. A run is a word with a bit for each of
    64 ids from its start, in which a move can be looked up or picked without listing the others.
    """

    moves: list[int]
    count: int
    run_bits: list[int]
    run_start: list[int]
    runs: int
    before_run: list[int]
    policies: list[int]
    most_moves: int
    in_use: bool
    stream: int
    scores: list[int]
    ranks: list[int]
    notes: list[int]
    """For a policy's own use, while it chooses one move."""

    def __init__(self, seed: int = 0) -> None:
        native.allocate(self)
        self.stream = seed

    def spell_out(self) -> None:
        """Turn the runs into more of `moves`."""
        count = self.count
        for run in range(self.runs):
            bits = self.run_bits[run]
            while bits:
                self.moves[count] = self.run_start[run] + native.lowest_bit(bits)
                count += 1
                bits &= bits - 1
        self.count = count
        self.runs = 0

    def to_list(self) -> list[int]:
        """Return the moves."""
        # Making a list can start a garbage collection, and so another thread, which must then leave these alone.
        self.in_use = True
        moves: list[int] = native.blank_list(self.count_all())
        self.in_use = False
        index, ready = self.count, NUMBERS
        for listed in range(self.count):
            native.fill_in(moves, listed, self.moves[listed], ready)
        for run in range(self.runs):
            bits = self.run_bits[run]
            while bits:
                native.fill_in(moves, index, self.run_start[run] + native.lowest_bit(bits), ready)
                index += 1
                bits &= bits - 1
        return moves

    def count_all(self) -> int:
        """Return how many moves there are, and note how many come before each run."""
        total = self.count
        for run in range(self.runs):
            self.before_run[run] = total
            total += native.count_bits(self.run_bits[run])
        return total

    def has(self, move: int) -> bool:
        """Return whether the move is one of these."""
        found = False
        for index in range(self.count):
            found |= self.moves[index] == move
        for run in range(self.runs):
            place = move - self.run_start[run]
            found |= (place >> 6 == 0) & (self.run_bits[run] & native.bit(place & 63) != 0)
        return found

    def pick(self) -> int:
        """Return one of the moves, each as likely as any other."""
        self.stream = native.advance(self.stream)
        place = native.below(self.stream, self.count_all())
        if place < self.count:
            return self.moves[place]
        run = self.runs - 1
        while place < self.before_run[run]:
            run -= 1
        return self.run_start[run] + native.nth_bit(self.run_bits[run], place - self.before_run[run])


class CompiledPosition(Position):
    """A position held in C arrays. Its game supplies the C hooks, which run without the GIL."""

    seat: int
    """The seat to move, or `NO_SEAT` at the end."""

    def find_legal(self, out: Choices) -> None:
        """Write the legal moves, ascending, as `moves` and then `runs`."""

    def list_legal(self, out: Choices) -> None:
        """Write the legal moves, ascending, all as `moves`."""
        self.find_legal(out)
        out.spell_out()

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

    def choose_quickly(self, legal: Choices) -> int:
        """Return the best of these moves by a rule that is fast enough for a search's playouts."""
        return legal.moves[0]

    def weigh_moves(self, legal: Choices, worths: list[int]) -> None:
        """Write what that rule thinks of each move, on a scale where 100 apart is a close call."""

    def knowledge(self, with_hand: bool) -> int:
        """Return a hash of what the seat to move knows, with or without its hand, and of nothing that it does not.

        A search treats the positions that share a hash as one.
        """
        return 0

    def choose(self, policy: int, scratch: Choices) -> int:
        """Return a policy's move."""
        self.find_legal(scratch)
        if policy == c.GREEDY:
            scratch.spell_out()
            return self.choose_greedily(scratch)
        if policy == c.QUICK:
            scratch.spell_out()
            return self.choose_quickly(scratch)
        return scratch.pick()

    def choose_loosely(self, policy: int, scratch: Choices) -> int:
        """Return a policy's move as `play_ahead` would make it."""
        return self.choose(policy, scratch)

    def rivals_search(self) -> bool:
        """Return whether, in a search that starts here, rivals may look for better moves than their policies'."""
        return True

    def period(self) -> int:
        """Return a number that changes where a search with a policy stops, and takes `write_outcome` as a forecast."""
        return 0

    def play_ahead(self, policies: list[int], period: int, scratch: Choices) -> int:
        """Play out what is left of that period for a search, with a policy for each seat, and return how many moves."""
        count = 0
        while self.seat != c.NO_SEAT and self.period() == period:
            self.step(self.choose_loosely(policies[self.seat], scratch))
            count += 1
        return count

    def play_to_end(self, policy: int, scratch: Choices) -> int:
        """Follow a policy to the end, and return the number of moves."""
        count = 0
        while self.seat != c.NO_SEAT:
            if policy == c.RANDOM:
                # What `choose` would do, whose call alone is a twentieth of a random move.
                self.find_legal(scratch)
                self.step(scratch.pick())
            else:
                self.step(self.choose(policy, scratch))
            count += 1
        return count

    def play_on(self, scratch: Choices) -> int:
        """Follow the scratch's policy for each seat, for up to its `most_moves`, and return how many were made."""
        count = 0
        while self.seat != c.NO_SEAT and count < scratch.most_moves:
            self.step(self.choose(scratch.policies[self.seat], scratch))
            count += 1
        return count

    def to_move(self) -> int | None:
        return None if self.seat == c.NO_SEAT else self.seat

    def legal_moves(self) -> list[int]:
        legal = scratch()
        self.find_legal(legal)
        return legal.to_list()

    def is_legal(self, move: int) -> bool:
        legal = scratch()
        self.find_legal(legal)
        return legal.has(move)

    def play(self, move: int) -> None:
        self.step(move)

    def copy(self) -> Position:
        return native.duplicate(self)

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
        chosen = c.GREEDY if policy == c.GREEDY else c.QUICK if policy == c.QUICK else c.RANDOM
        with cython.nogil:
            count = self.play_to_end(chosen, own)
        return count  # noqa: RET504 - the result becomes a Python int only once the GIL is back

    def _play_by_seat(self, policies: tuple[int, ...], seed: int, limit: int) -> int:
        own = Choices(seed)
        for seat, policy in enumerate(policies):
            own.policies[seat] = policy
        own.most_moves = min(limit, 1 << 30)
        with cython.nogil:
            count = self.play_on(own)
        return count  # noqa: RET504 - as above

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("pickle the State, whose moves can be checked, and not its arrays")


class CompiledSampler:
    """A checked view of a compiled game, from which positions are drawn. It never changes, so threads may share it."""

    def draw(self, seed: int) -> CompiledPosition:
        """Return one position that gives the view."""
        raise NotImplementedError

    def redraw(self, target: CompiledPosition, seed: int) -> None:
        """Draw another position in place, over one that `draw` has given."""


class SamplerCache:
    """The sampler of the latest view and beliefs, since checking those costs far more than a draw."""

    def __init__(self, make: Callable[..., CompiledSampler]) -> None:
        self._make = make
        self._last: tuple[object, tuple[Any, ...], CompiledSampler] | None = None

    def get(self, view: object, beliefs: tuple[Any, ...]) -> CompiledSampler:
        """Return `make(view, *beliefs)`. Beliefs are known by their identity, so no one may change them."""
        last = self._last
        if last is not None and last[0] is view:
            kept = last[1]
            for place in range(len(beliefs)):
                if beliefs[place] is not kept[place]:
                    break
            else:
                return last[2]
        sampler = self._make(view, *beliefs)
        self._last = view, beliefs, sampler
        return sampler


SHARED = Choices()
NUMBERS = tuple(range(2048))
"""Python keeps no `int` above 256 ready made, and making one costs as much as a move."""


def scratch() -> Choices:
    """Return working space for one call. Compiled code holds the GIL throughout, so it can share."""
    return SHARED if native.COMPILED and not SHARED.in_use else Choices()

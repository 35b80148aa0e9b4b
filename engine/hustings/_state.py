# Plain C methods, which the interpreter calls faster than Cython's own kind, with their signatures kept for `help`.
# cython: binding=False, embedsignature=True, embedsignature.format=clinic
"""A match in progress: the checked, public face of a game's `Position`."""

from typing import TYPE_CHECKING, Any

from hustings import _native as native
from hustings import codes as c
from hustings._chronicle import Chronicle
from hustings._position import Position
from hustings.chance import Seed, seed_word
from hustings.errors import IllegalMoveError, hint, listing, quote
from hustings.events import Event
from hustings.history import Log, Origin, deal_of, rebuild
from hustings.outcome import Outcome

if TYPE_CHECKING:
    from hustings.game import Game


class State:
    """A match in progress, hidden cards and all. `Game.new_state` and `Game.sample` make one."""

    game: "Game[Any]"
    move_number: int
    """How many moves have been made."""
    _position: Position
    _move_count: int
    _origin: Origin
    _log: Log
    _recent: list[int]
    """The moves since the log's latest entry. Making an entry for each would cost more than the move."""
    _recent_count: int
    _chronicle: Chronicle | None

    def __init__(self) -> None:
        raise TypeError("make a State with game.new_state() or game.sample()")

    @property
    def seat(self) -> int | None:
        """Who is to move; `None` once the match is over."""
        return self._position.to_move()

    @property
    def over(self) -> bool:
        """Whether the match has ended."""
        return self._position.to_move() is None

    @property
    def forced(self) -> bool:
        """Whether public facts alone leave one legal move. Hidden cards can leave just one without this being so."""
        return self._position.to_move() is not None and self._position.is_forced()

    @property
    def outcome(self) -> Outcome:
        """The scores and ranks. It is a `ValueError` to ask before the end."""
        if self._position.to_move() is not None:
            raise ValueError("the match is not over, so it has no outcome yet")
        return self._position.outcome()

    @property
    def deal(self) -> dict[str, Any] | None:
        """All the chance in this match, as `Game.new_state` takes it; `None` for a sampled state."""
        return deal_of(self._origin)

    @property
    def moves(self) -> tuple[int, ...]:
        """Every move made since the deal, or since the state was sampled."""
        return tuple(self._caught_up().moves)

    def legal_moves(self) -> list[int]:
        """Return the moves allowed now, ascending; none once the match is over."""
        return self._position.legal_moves()

    def apply(self, move: int | str) -> None:
        """Make a move, given by id or by text.

        Raises `MalformedMoveError` or `IllegalMoveError`, and then leaves the state as it was.
        """
        number = native.small_int(move)
        if not 0 <= number < self._move_count:
            number = int(self.game.parse_move(move))
        if not self._position.is_legal(number):
            raise self._refusal(number)
        self._position.play(number)
        self._recent[self._recent_count] = number
        self._recent_count += 1
        self.move_number += 1
        if self._recent_count == c.RECENT_MOVES:
            self._log, self._recent_count = self._whole_log(), 0

    def clone(self) -> "State":
        """Return an independent copy."""
        twin = native.duplicate(self)
        twin._position = self._position.copy()
        twin._chronicle = None
        return twin

    def playout(self, seed: Seed | None = None, policy: str = "random") -> int:
        """Play to the end, in place, with every seat following one of `game.policies`; return the number of moves."""
        playout = self._policy_number(policy), seed_word(seed)
        # The GIL is released, so work on a copy that no other thread can reach.
        position = self._position.copy()
        log, before = self._whole_log(), self.move_number
        count = position.playout(*playout)
        log = (log, playout)
        self._position, self._log, self._recent_count, self.move_number = position, log, 0, before + count
        return count

    def suggest(self, policy: str = "greedy", seed: Seed | None = None) -> int:
        """Return the move that one of `game.policies` would make now, from what the seat to move knows."""
        if self._position.to_move() is None:
            raise ValueError("the match is over, so there is no move to suggest")
        return next(self._position.policy_moves(self._policy_number(policy), seed_word(seed)))

    def view(self, seat: int | None) -> Any:
        """Return just what that seat knows, as the game's own kind of `View`; for `None`, what a spectator does."""
        return self._position.view(self._checked(seat))

    def events(self, seat: int | None, since: int = 0) -> list[Event]:
        """Return what that seat, or a spectator for `None`, saw happen from move number `since` on."""
        return self._caught_up().seen_by(self._checked(seat), since)

    def _checked(self, seat: int | None) -> int | None:
        return seat if 0 <= native.small_int(seat) < self.game.players else self.game.check_seat(seat)

    def _whole_log(self) -> Log:
        return (self._log, native.pack(self._recent, self._recent_count)) if self._recent_count else self._log

    def _caught_up(self) -> Chronicle:
        if self._chronicle is None:
            self._chronicle = Chronicle(self.game, self._origin)
        self._chronicle.catch_up(self._log, self._recent, self._recent_count)
        return self._chronicle

    def _policy_number(self, policy: str) -> int:
        policies = self.game.policies
        if policy not in policies:
            raise ValueError(f"{self.game.name} has no policy {quote(policy)}; {hint(policy, policies)}")
        return policies.index(policy)

    def _refusal(self, move: int) -> IllegalMoveError:
        game, seat = self.game, self._position.to_move()
        name = game.move_name(move)
        if seat is None:
            return IllegalMoveError(f"{name!r} is not legal: the match is over")
        reason = game.why_illegal(self._position.view(seat), game.moves[move])
        legal = listing(map(game.move_name, self._position.legal_moves()))
        return IllegalMoveError(f"{name!r} is not legal for seat {seat}: {reason}. Legal moves: {legal}")

    def __copy__(self) -> "State":
        return self.clone()

    def __deepcopy__(self, memo: object) -> "State":
        return self.clone()

    def __reduce__(self) -> tuple[Any, ...]:
        # A pickle holds no array: it is played again from its origin, through the same checks as any other input.
        return rebuild, (self.game, self._origin, self.moves)

    def __repr__(self) -> str:
        seat = self._position.to_move()
        status = "over" if seat is None else f"seat {seat} to move"
        return f"<State of {self.game.name} for {self.game.players} at move {self.move_number}, {status}>"

    def __str__(self) -> str:
        return str(self._position.view(None))


def begin(game: "Game[Any]", position: Position, origin: Origin) -> State:
    """Return a state with no moves behind it."""
    state = State.__new__(State)
    native.allocate(state)
    state.game = game
    state.move_number = 0
    state._position = position
    state._move_count = game.move_count
    state._origin = origin
    state._log = None
    state._chronicle = None
    return state

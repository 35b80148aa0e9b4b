# Plain C methods, which the interpreter calls faster than Cython's own kind, with their signatures kept for `help`.
# cython: binding=False, embedsignature=True, embedsignature.format=clinic
"""A game, and a match of it in progress. They share a module, as a game makes states and a state has its game."""

import functools
import operator
import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeAlias, TypeVar

from hustings import _native as native
from hustings import codes as c
from hustings._chronicle import Chronicle
from hustings._plain import copy_plain, from_plain
from hustings._position import CompiledSampler, Position, check_hooks
from hustings.chance import Chance, Seed, seed_word
from hustings.edition import Edition, EditionSource
from hustings.errors import (
    DealError,
    EditionError,
    IllegalMoveError,
    MalformedMoveError,
    PlayerCountError,
    ViewError,
    hint,
    listing,
    quote,
)
from hustings.events import Event
from hustings.history import Log, Origin, deal_of
from hustings.moves import Move
from hustings.outcome import Outcome, ScorePart
from hustings.previews import Preview, try_moves
from hustings.view import View, check_same_facts

try:
    import cython
except ImportError:
    from hustings import _native as cython  # type: ignore[no-redef]

if TYPE_CHECKING:  # These need numpy.
    from hustings.encoding._compiled import CompiledEncoding
    from hustings.encoding._features import CompiledFeatures
    from hustings.encoding.layout import Encoding

V = TypeVar("V", bound=View)

Place: TypeAlias = tuple[str | int, ...]
"""The way to one entry of a deal: `("deck", 3)` is `deal["deck"][3]`."""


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
    _latest: list[Chronicle] | None
    """Shared with its clones: the chronicle that any of them last brought up to date, for another's to borrow from."""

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
        link, packed = self._whole_log(), []
        while link is not None:
            link, entry = link
            if not isinstance(entry, bytes):
                return tuple(self._caught_up().moves)
            packed.append(entry)
        return tuple(memoryview(b"".join(reversed(packed))).cast("i").tolist())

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
        if self._latest is None:
            self._latest = [] if self._chronicle is None else [self._chronicle]
        twin = native.duplicate(self)
        twin._position = self._position.copy()
        twin._chronicle = None
        return twin

    def playout(
        self, seed: Seed | None = None, policy: str | Sequence[str] = "random", *, moves: int | None = None
    ) -> int:
        """Play to the end in place, or for at most so many `moves`, and return how many were made.

        `policy` is one of `game.policies` for every seat, or a list with one for each.
        """
        word, policies = seed_word(seed), self._policy_numbers(policy)
        if moves is not None and (isinstance(moves, bool) or not hasattr(moves, "__index__") or moves < 0):
            raise ValueError(f"moves must be a whole number that is not negative, not {quote(moves)}")
        # The GIL is released, so work on a copy that no other thread can reach.
        position = self._position.copy()
        log, before = self._whole_log(), self.move_number
        if moves is None and isinstance(policy, str):
            count = position.playout(policies[0], word)
        else:
            count = position._play_by_seat(policies, word, sys.maxsize if moves is None else operator.index(moves))
        log = (log, (policies, word, count))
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
            game, origin = self.game, self._origin
            first = game.start(origin) if isinstance(origin, dict) else game.imagine(origin[0], origin[1], **origin[2])
            self._chronicle = Chronicle(first, game.moves, self._latest[0] if self._latest else None)
        self._chronicle.catch_up(self._log, self._recent, self._recent_count)
        if self._latest is not None:
            self._latest[:] = [self._chronicle]
        return self._chronicle

    def _policy_number(self, policy: str) -> int:
        policies = self.game.policies
        if policy not in policies:
            raise ValueError(f"{self.game.name} has no policy {quote(policy)}; {hint(policy, policies)}")
        return policies.index(policy)

    def _policy_numbers(self, policy: str | Sequence[str]) -> tuple[int, ...]:
        players: int = self.game.players
        if isinstance(policy, str) or not hasattr(policy, "__len__"):
            return (self._policy_number(policy),) * players  # type: ignore[arg-type]
        if len(policy) != players:
            raise ValueError(f"give one policy, or one for each of the {players} seats, not {quote(policy)}")
        return tuple([self._policy_number(each) for each in policy])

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
        return unpickled, (self.game, self._origin, self.moves)

    def __repr__(self) -> str:
        seat = self._position.to_move()
        status = "over" if seat is None else f"seat {seat} to move"
        return f"<State of {self.game.name} for {self.game.players} at move {self.move_number}, {status}>"

    def __str__(self) -> str:
        return str(self._position.view(None))


@cython.binding(True)
class Game(ABC, Generic[V]):
    """A game's rules, with one edition and one number of players. It never changes, and threads may share it.

    `hustings.load` gives one. To write one, set the class attributes and define the abstract hooks.
    """

    name: ClassVar[str]
    player_counts: ClassVar[range]
    view_type: type[V]
    house_edition: ClassVar[EditionSource | None] = None
    """The cards and figures that are played unless others are asked for; `None` if the game has no editions."""
    earlier_editions: ClassVar[tuple[EditionSource, ...]] = ()
    """Those that were once the house edition, oldest first. What was stored in one still means that one."""
    policies: ClassVar[tuple[str, ...]] = ("random",)
    """The ways of playing that `State.playout` and `State.suggest` offer."""
    search_policy: ClassVar[str | tuple[str, ...]] = "random"
    """The one or more of them that `hustings.search` plays out with, unless it is told another."""
    champion: ClassVar[str | None] = None
    """The path of a network that `hustings train` made for the house edition, at every size of table."""
    usual_lead: int = 0
    """A lead in score that is clear but common. If it is set, a search minds margins as well as ranks."""
    _search_trust: ClassVar[int] = 64
    """How many times longer a search follows a policy than it follows `random`, before it tries other moves."""
    _network_turns: ClassVar[int] = 1
    """How many of its seat's turns ahead a compiled search asks a network for a value."""
    _network_plays_rivals: ClassVar[bool] = True
    """Whether the network plays the rivals until then, and not `quick`."""
    rules_version: ClassVar[int] = 1
    """Changes whenever a deal and its moves could lead somewhere else."""
    moves_version: ClassVar[int] = 1
    """Changes whenever an edition's moves get other ids."""
    policies_version: ClassVar[int] = 1
    """Changes whenever a policy plays otherwise."""
    tally_meaning: ClassVar[str] = "The score so far."
    """What the figures of `tally` are before the end."""
    _shared = False

    def __init__(self, players: int, edition: Edition) -> None:
        self.players = players
        self.edition = edition
        self._last_beliefs: dict[str, Any] = {}
        self.moves = tuple(Move(number, text) for number, text in enumerate(self.set_up()))
        """Every move of the game, by id."""
        self.move_count = len(self.moves)
        self._by_text = {move.text: move for move in self.moves}
        if len(self._by_text) != self.move_count:
            raise TypeError(f"two moves of {self.name} have the same text")
        check_hooks(self.start(self.shuffle(Chance(0))))

    @classmethod
    def load(cls, players: int | None = None, edition: EditionSource | None = None) -> Self:
        """Return the game for that many players, by default the fewest, in the house edition or another."""
        counts = cls.player_counts
        if players is None:
            players = counts[0]
        if isinstance(players, bool) or not hasattr(players, "__index__") or players not in counts:
            allowed = str(counts[0]) if len(counts) == 1 else f"{counts[0]} to {max(counts)}"
            raise PlayerCountError(f"{cls.name} is for {allowed} players, not {quote(players)}")
        game: Self = _built(cls, int(players), _chosen_edition(cls, edition))
        return game

    @classmethod
    def house_editions(cls) -> tuple[Edition, ...]:
        """Return the editions that come with the game, oldest first. The last is the default."""
        return _house_editions(cls)

    def new_state(self, seed: Seed | None = None, *, deal: Mapping[str, Any] | None = None) -> State:
        """Start a match on the deal that a seed gives, or on a deal of your own, or else on a fresh random one."""
        if deal is None:
            dealt = self.shuffle(Chance(seed))
        elif seed is not None:
            raise ValueError("give a seed or a deal, not both")
        elif not isinstance(deal, Mapping):
            raise DealError(f"a deal is a mapping like `state.deal`, not {quote(deal)}")
        else:
            try:
                dealt = copy_plain(dict(deal))
            except RecursionError:
                raise DealError("the deal's lists are nested too deep") from None
        return begin(self, self.start(dealt), dealt)

    def sample(self, view: V, seed: Seed | None = None, **beliefs: Any) -> State:
        """Return a state that gives this very view, with all that its seat cannot know drawn at random.

        `beliefs` pin some of that; each game's page lists its own. Raises `ViewError` if no state could give the view.
        """
        if not isinstance(view, self.view_type):
            advice = "`state.view(state.seat)` gives one" if isinstance(view, State) else "`parse_view` reads a dict"
            raise ViewError(f"expected a {self.view_type.__name__}, not {quote(view)}; {advice}")
        word = seed_word(seed)
        if not beliefs:
            return begin(self, self.imagine(view, word), (view, word, beliefs))
        own = self._own_copy(beliefs)
        position = self.imagine(view, word, **own)
        self._last_beliefs = own
        return begin(self, position, (view, word, own))

    def _own_copy(self, beliefs: dict[str, Any]) -> Any:
        """Return beliefs that the caller cannot change. They recur, and comparing costs less than copying."""
        last = self._last_beliefs
        try:
            if beliefs == last:
                return last
        except ValueError:  # An array will not say.
            pass
        try:
            return copy_plain(beliefs)
        except RecursionError:
            raise ViewError("the beliefs' lists are nested too deep") from None

    def parse_view(self, data: Mapping[str, Any]) -> V:
        """Return the view that `View.to_dict` wrote. Raises `ViewError` if it is misshapen or does not add up."""
        view: V = from_plain(self.view_type, data, "view")
        if view.seat is not None and not 0 <= view.seat < self.players:
            raise ViewError(f"view.seat must be from 0 to {self.players - 1}, not {quote(view.seat)}")
        possible: V = self.imagine(view, 0).view(view.seat)
        if possible != view:
            check_same_facts(view, possible)
        return possible

    def move_name(self, move: int) -> str:
        """Return a move's text, as the rules spell it."""
        return self.parse_move(move).text

    def parse_move(self, move: int | str) -> Move:
        """Return the move with that text or id, legal now or not. Raises `MalformedMoveError` if there is none."""
        if isinstance(move, str):
            spaced = move if move in self._by_text else " ".join(move.split())
            found = self._by_text.get(spaced, self._by_text.get(spaced.lower()))
            if found is None:
                raise MalformedMoveError(f"{quote(move)} is not a move of {self.name}; {hint(spaced, self._by_text)}")
            return found
        if isinstance(move, bool) or not hasattr(move, "__index__"):
            raise MalformedMoveError(f"a move is an id or a text such as {self.moves[0].text!r}, not {quote(move)}")
        if not 0 <= operator.index(move) < self.move_count:
            raise MalformedMoveError(f"{self.name}'s move ids run from 0 to {self.move_count - 1}, not {quote(move)}")
        return self.moves[move]

    def check_seat(self, seat: int | None) -> int | None:
        """Return a seat of this table, or `None` for a spectator. Anything else is a `ValueError`."""
        if seat is None:
            return None
        if isinstance(seat, bool) or not hasattr(seat, "__index__") or not 0 <= seat < self.players:
            raise ValueError(f"a seat is from 0 to {self.players - 1}, or None for a spectator, not {quote(seat)}")
        return int(seat)

    @property
    @abstractmethod
    def rules(self) -> str:
        """The rules and this edition's cards as plain text, for people and language models."""

    @abstractmethod
    def set_up(self) -> Iterable[str]:
        """Hook, called once: read and check `self.edition`, and return the text of every move in the order of ids."""

    @abstractmethod
    def shuffle(self, chance: Chance) -> dict[str, Any]:
        """Hook: return a deal, which is all the chance in a match, as JSON could hold it."""

    @abstractmethod
    def start(self, deal: dict[str, Any]) -> Position:
        """Hook: return the position that a deal begins with, or raise `DealError`. Play must not change the deal."""

    @abstractmethod
    def imagine(self, view: V, seed: int) -> Position:
        """Hook: return a random position that gives the view, or raise `ViewError`. Beliefs come as keywords."""

    def infer(self, view: V, events: Sequence[Event]) -> dict[str, Any]:
        """Hook: return the beliefs for `sample` that follow from all the events that the view's seat has seen."""
        return {}

    def sampler(self, view: V, *args: Any, **beliefs: Any) -> CompiledSampler | None:
        """Hook for a compiled game: return what `imagine` draws from, so that a search can draw without the GIL."""
        return None

    def why_illegal(self, view: V, move: Move) -> str:
        """Hook: say, from the mover's own view, why a move is not allowed."""
        return "the rules do not allow it now"

    def secrets(self, state: State, seat: int | None) -> Iterable[Place] | None:
        """Hook for `check_game`: name entries of `state.deal` that the seat, or a spectator, cannot have seen so far.

        If changing only those leaves the match's moves legal, nothing that the seat is shown may change. It is safe to
        name too few. `None` declares nothing.
        """
        return None

    def introduce(self, view: V) -> str:
        """Hook: say what a seat alone knows at the start, such as its hand. The view is never a spectator's."""
        return f"Seat {view.seat} starts with this view: {view}"

    def tell(self, before: V, events: Sequence[Event], after: V) -> str:
        """Hook: put one move in plain sentences, with what it cost and brought; after the last, how the scores arose.

        The views are one seat's, or a spectator's. The events are that move's, and may show more than that seat saw.
        """
        return " ".join(f"{text[:1].upper()}{text[1:]}." for text in map(str, events))

    def previews(self, view: V) -> Mapping[int, Preview]:
        """Hook: say what legal moves will cost and bring, by id. Any view but that of the seat to move has none.

        By default each is tried in samples of the view, and its preview tells what that did to the seat's `tally` and
        to the view's whole numbers.
        """
        return try_moves(view, self.sample, self.tally)

    def pieces(self) -> dict[str, Any] | None:
        """Hook for the viewer: the edition's cards and places, with what each does in words, as JSON could hold them.

        It is for a game that the viewer has a drawing of. With `None`, the viewer shows `str(view)`.
        """
        return None

    def tally(self, view: V) -> Mapping[int, int] | Mapping[str, int]:
        """Hook for the viewer's chart: the score so far, from a spectator's view, by seat or by whatever else scores.

        The keys are the same all match, and `tally_meaning` says what the figures are. With none there is no chart.
        """
        return {}

    def break_down(self, view: V) -> Sequence[Sequence[ScorePart]]:
        """Hook for the viewer: for each seat, the parts that add up to its score, from a spectator's last view."""
        return [()] * self.players

    def encoding(self) -> "Encoding | CompiledEncoding | None":
        """Hook for `hustings.learning`: say how a view becomes numbers. With `None` the game has no observations."""
        return None

    def features(self) -> "CompiledFeatures | None":
        """Hook for a compiled game: say what a network reads of a position. With `None` it reads the observation."""
        return None

    if not TYPE_CHECKING:  # a type checker would take these to allow any attribute

        def __setattr__(self, name: str, value: object) -> None:
            if name[0] != "_":
                self._refuse_change(name)
            super().__setattr__(name, value)

        def __delattr__(self, name: str) -> None:
            self._refuse_change(name)
            super().__delattr__(name)

    def _refuse_change(self, name: str) -> None:
        if self._shared:
            raise AttributeError(
                f"a game is shared by all who load it, so its {name!r} cannot be changed; `hustings.load` takes other "
                "players or another edition, and a game's own cache needs a name that begins with _"
            )

    def __reduce__(self) -> tuple[Any, ...]:
        edition = self.edition
        return reload, (type(self), self.players, edition.content if edition.custom else edition.name)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Game) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple[type, int, str]:
        return type(self), self.players, self.edition.hash

    def __repr__(self) -> str:
        edition = ""
        if self.edition != _chosen_edition(type(self), None):
            edition = f", edition {self.edition.hash[:8] if self.edition.custom else self.edition.name}"
        return f"<Game {self.name} for {self.players}{edition}>"


def begin(game: Game[Any], position: Position, origin: Origin) -> State:
    """Return a state with no moves behind it."""
    state = State.__new__(State)
    native.allocate(state)
    state.game = game
    state.move_number = 0
    state._position = position
    state._move_count = game.move_count
    state._origin = origin
    state._log = None
    state._chronicle = state._latest = None
    return state


def rebuild(game: Game[Any], deal: Mapping[str, Any], moves: Iterable[int]) -> State:
    """Return the state that those moves lead to, checking all of it."""
    return unpickled(game, copy_plain(dict(deal)), moves)


def unpickled(game: Game[Any], origin: Origin, moves: Iterable[int]) -> State:
    """Return the same from an origin that no one else has, and that so needs no copy."""
    if isinstance(origin, dict):
        state = begin(game, game.start(origin), origin)
    else:
        view, seed, beliefs = origin
        state = game.sample(view, seed, **beliefs)
    for move in moves:
        state.apply(move)
    return state


def reload(kind: type[Game[Any]], players: int, edition: str | Mapping[str, Any]) -> Any:
    """Return the game that was pickled. A house edition goes by its name, if it has one."""
    return kind.load(players, edition or None)


@functools.cache
def _named_editions(kind: type[Game[Any]]) -> dict[str, Edition]:
    return {edition.name: edition for edition in _house_editions(kind) if edition.name}


@functools.cache
def _house_editions(kind: type[Game[Any]]) -> tuple[Edition, ...]:
    sources = (*kind.earlier_editions, {} if kind.house_edition is None else kind.house_edition)
    return tuple([Edition.read(source, custom=False) for source in sources])


def _chosen_edition(kind: type[Game[Any]], source: EditionSource | None) -> Edition:
    own = _house_editions(kind)
    if source is None:
        return own[len(own) - 1]
    if isinstance(source, (str, os.PathLike)) and kind.house_edition is not None:
        named = _named_editions(kind)
        if source in named:
            return named[source]
        name = os.path.basename(source)  # noqa: PTH119
        if named and name not in named and name.replace("-", "").isalnum() and not os.path.lexists(source):
            raise EditionError(f"{quote(name)} is neither a file nor an edition of {kind.name}; {hint(name, named)}")
    chosen = Edition.read(source)
    if chosen in own:
        return own[own.index(chosen)]
    if kind.house_edition is None:
        raise EditionError(f"{kind.name} has no editions; leave `edition` out")
    return chosen


@functools.lru_cache(maxsize=64)
def _built(kind: type[Game[Any]], players: int, edition: Edition) -> Any:
    game = kind(players, edition)
    game._shared = True
    return game

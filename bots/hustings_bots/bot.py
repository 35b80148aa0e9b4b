"""What a bot's author fills in."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from random import Random
from typing import Any, ClassVar, TypeVar

from hustings import Game
from hustings_bots.turn import Result, Turn

_B = TypeVar("_B", bound="Bot")


class Bot(ABC):
    """A way of playing. Each match gets a new instance, whose attributes are set before its `__init__` runs."""

    version: ClassVar[str] = ""
    """A label for this build, which is recorded with each match."""
    games: ClassVar[tuple[str, ...]] = ()
    """The games that it plays; empty for any."""

    game: Game[Any]
    seat: int
    params: Mapping[str, Any]
    """From the tournament file."""
    random: Random
    """Seeded by the referee. Take your chances from it, and a match can be repeated."""
    _seed: int

    def start(self) -> None:  # noqa: B027 - optional
        """Get ready for a match. This is off the move clock, and has the clock's `ready` limit."""

    @abstractmethod
    def move(self, turn: Turn) -> int | str:
        """Return one of `turn.moves`, or its id, or its text."""

    def end(self, result: Result) -> None:  # noqa: B027 - optional
        """Learn how the match ended."""


def seated(kind: type[_B], game: Game[Any], seat: int, params: Mapping[str, Any], seed: int) -> _B:
    """Return a new bot that is ready for its first turn."""
    bot = kind.__new__(kind)
    bot.game, bot.seat, bot.params, bot.random, bot._seed = game, seat, params, Random(seed), seed
    kind.__init__(bot)
    bot.start()
    return bot


def check_kind(kind: object) -> None:
    """Raise `TypeError` unless this is a class that bots can be made from."""
    if not (isinstance(kind, type) and issubclass(kind, Bot)):
        raise TypeError(f"expected a subclass of Bot, such as Mine and not Mine(), but got {kind!r}")
    if kind.__abstractmethods__:
        raise TypeError(f"{kind.__name__} must define {', '.join(sorted(kind.__abstractmethods__))}")
    if not isinstance(kind.version, str):
        raise TypeError(f'{kind.__name__}.version must be text, such as "2", not {kind.version!r}')
    if isinstance(kind.games, str):
        raise TypeError(f"{kind.__name__}.games must be a tuple of names, with its comma: ({kind.games!r},)")

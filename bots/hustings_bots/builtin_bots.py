"""The built-in bots: one for each of a game's policies, `search` and `champion`."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import hustings
from hustings.builtin_bots import CHAMPION, SEARCH, check_builtin_name
from hustings.errors import hint, quote
from hustings.searching.budget import MOST_SIMULATIONS
from hustings_bots.bot import Bot
from hustings_bots.searcher import Searcher
from hustings_bots.turn import Turn

_MADE = "BuiltIn_"
_PARAMS = {"mistakes": ("a number", (int, float), 0, 1)}
_SEARCH_PARAMS = _PARAMS | {
    "simulations": ("a whole number", (int,), 0, MOST_SIMULATIONS),
    "seconds": ("a number", (int, float), 0, 86_400),
}


def builtin(name: str) -> type[Bot]:
    """Return a built-in bot, such as "random", "greedy", "search" or "champion". `builtin_names` lists a game's.

    Each takes the param `mistakes`: the share of its moves, from 0 to 1, that it makes at random instead. "search" and
    "champion" also take `simulations` and `seconds`, which limit each move.
    """
    return Search if name == SEARCH else _champion() if name == CHAMPION else _follower(name)


class Search(Searcher):
    """The built-in `search`, with its params checked."""

    def start(self) -> None:
        _check_own(self, SEARCH, Search)
        super().start()


@cache
def _champion() -> type[Bot]:
    from hustings_bots.champion import Champion  # which needs numpy, and the others start sooner without

    class BuiltIn(Champion):
        __qualname__ = f"{_MADE}{CHAMPION}"

        def start(self) -> None:
            _check_own(self, CHAMPION, BuiltIn)
            super().start()

    return BuiltIn


@cache
def _follower(policy: str) -> type[Bot]:
    class BuiltIn(Bot):
        __qualname__ = f"{_MADE}{policy}"
        version = f"{policy} {hustings.__version__}"

        def start(self) -> None:
            _check_own(self, policy, BuiltIn)

        def move(self, turn: Turn) -> int:
            slips = self.random.random() < self.params.get("mistakes", 0)
            return turn.suggest("random" if slips or len(turn.moves) == 1 else policy)

    return BuiltIn


def __getattr__(name: str) -> type[Bot]:
    """Find a class that was made here by its name, as pickle does when it is sent to another process."""
    if not name.startswith(_MADE):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return builtin(name.removeprefix(_MADE))


def _check_own(bot: Bot, name: str, kind: type[Bot]) -> None:
    """A subclass may have params of its own, so only those that the built-in reads are checked for it."""
    own = type(bot) is kind
    check_builtin(name, bot.game, {key: value for key, value in bot.params.items() if own or key in _allowed(name)})


def _allowed(name: str) -> Mapping[str, tuple[str, tuple[type, ...], int, int]]:
    return _SEARCH_PARAMS if name in (SEARCH, CHAMPION) else _PARAMS


def check_builtin(name: str, game: hustings.Game[Any], params: Mapping[str, Any]) -> None:
    """Raise `ValueError` unless the game has that built-in bot, and it takes those params."""
    check_builtin_name(name, game)
    allowed = _allowed(name)
    for key, value in params.items():
        if key not in allowed:
            raise ValueError(f"params has the key {quote(key)}, which {name} does not take; {hint(key, allowed)}")
        kind, types, least, most = allowed[key]
        if type(value) not in types or not least <= value <= most:
            raise ValueError(f"params.{key} must be {kind} from {least} to {most:,}, not {quote(value)}")

"""The built-in bots: one for each of a game's policies, and `search`."""

from collections.abc import Mapping
from typing import Any

import hustings
from hustings.builtin_bots import SEARCH, builtin_names
from hustings.errors import hint, quote
from hustings.searching.budget import MOST_SIMULATIONS
from hustings_bots.bot import Bot
from hustings_bots.searcher import Searcher
from hustings_bots.turn import Turn

_PARAMS = {"mistakes": ("a number", (int, float), 0, 1)}
_SEARCH_PARAMS = _PARAMS | {
    "simulations": ("a whole number", (int,), 1, MOST_SIMULATIONS),
    "seconds": ("a number", (int, float), 0, 86_400),
}


def builtin(name: str) -> type[Bot]:
    """Return a built-in bot, such as "random", "greedy" or "search". `builtin_names` lists a game's.

    Each takes the param `mistakes`: the share of its moves, from 0 to 1, that it makes at random instead. "search" also
    takes `simulations` and `seconds`, which limit each move.
    """

    class Search(Searcher):
        def start(self) -> None:
            check_builtin(name, self.game, self.params)
            super().start()

    class BuiltIn(Bot):
        version = f"{name} {hustings.__version__}"

        def start(self) -> None:
            check_builtin(name, self.game, self.params)

        def move(self, turn: Turn) -> int:
            slips = self.random.random() < self.params.get("mistakes", 0)
            return turn.suggest("random" if slips or len(turn.moves) == 1 else name)

    return Search if name == SEARCH else BuiltIn


def check_builtin(name: str, game: hustings.Game[Any], params: Mapping[str, Any]) -> None:
    """Raise `ValueError` unless the game has that built-in bot, and it takes those params."""
    if name not in builtin_names(game):
        raise ValueError(f"{game.name} has no built-in bot {quote(name)}; {hint(name, builtin_names(game))}")
    allowed = _SEARCH_PARAMS if name == SEARCH else _PARAMS
    for key, value in params.items():
        if key not in allowed:
            raise ValueError(f"params has the key {quote(key)}, which {name} does not take; {hint(key, allowed)}")
        kind, types, least, most = allowed[key]
        if type(value) not in types or not least <= value <= most:
            raise ValueError(f"params.{key} must be {kind} from {least} to {most:,}, not {quote(value)}")

"""The built-in bots: one for each of a game's policies."""

from collections.abc import Mapping
from typing import Any

import hustings
from hustings.errors import hint, quote
from hustings_bots.bot import Bot
from hustings_bots.turn import Turn


def builtin(name: str) -> type[Bot]:
    """Return the bot that follows a policy, such as "random" or "greedy".

    It takes one param, `mistakes`: the share of its moves, from 0 to 1, that it makes at random instead.
    """

    class BuiltIn(Bot):
        version = f"{name} {hustings.__version__}"

        def start(self) -> None:
            check_builtin(name, self.game, self.params)

        def move(self, turn: Turn) -> int:
            slips = self.random.random() < self.params.get("mistakes", 0)
            return turn.suggest("random" if slips or len(turn.moves) == 1 else name)

    return BuiltIn


def check_builtin(name: str, game: hustings.Game[Any], params: Mapping[str, Any]) -> None:
    """Raise `ValueError` unless the game has that built-in bot, and it takes those params."""
    if name not in game.policies:
        raise ValueError(f"{game.name} has no built-in bot {quote(name)}; {hint(name, game.policies)}")
    for key, value in params.items():
        if key != "mistakes":
            raise ValueError(f"params has the key {quote(key)}, which {name} does not take; {hint(key, ['mistakes'])}")
        if type(value) not in (int, float) or not 0 <= value <= 1:
            raise ValueError(f"params.mistakes must be a number from 0 to 1, not {quote(value)}")

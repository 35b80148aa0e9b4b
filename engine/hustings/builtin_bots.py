"""Which built-in bots a game has. `hustings_bots` plays them; the list is here for those that may not import it."""

from typing import Any

from hustings._game import Game

SEARCH = "search"


def usual_rival(game: Game[Any]) -> str:
    """Return the policy that takes a seat for which no bot is named."""
    return "greedy" if "greedy" in game.policies else "random"


def builtin_names(game: Game[Any]) -> tuple[str, ...]:
    """Return the names of a game's built-in bots: one for each of its policies, and `search`."""
    return (*(policy for policy in game.policies if policy != SEARCH), SEARCH)

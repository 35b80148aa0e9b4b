"""Which built-in bots a game has. `hustings_bots` plays them; the list is here for those that may not import it."""

from typing import Any

from hustings.game import Game

SEARCH = "search"


def builtin_names(game: Game[Any]) -> tuple[str, ...]:
    """Return the names of a game's built-in bots: one for each of its policies, and `search`."""
    return (*(policy for policy in game.policies if policy != SEARCH), SEARCH)

"""Which built-in bots a game has. `hustings_bots` plays them; the list is here for those that may not import it."""

from collections.abc import Iterable
from typing import Any

from hustings._game import Game
from hustings.errors import NetworkError, hint, quote

SEARCH = "search"
CHAMPION = "champion"


def usual_rival(game: Game[Any]) -> str:
    """Return the policy that takes a seat for which no bot is named."""
    return "greedy" if "greedy" in game.policies else "random"


def builtin_names(game: Game[Any]) -> tuple[str, ...]:
    """Return a game's built-in bots: one for each of its policies, `search`, and `champion` if it has one."""
    own = (SEARCH, CHAMPION) if has_champion(game) else (SEARCH,)
    return (*(policy for policy in game.policies if policy not in (SEARCH, CHAMPION)), *own)


def has_champion(game: Game[Any]) -> bool:
    """Return whether a network comes with this game and edition."""
    return game.champion is not None and game.edition == game.house_editions()[-1]


def champion_file(game: Game[Any]) -> str:
    """Return that network's path, or raise `NetworkError` to say how to train one."""
    if game.champion is not None and has_champion(game):
        return game.champion
    raise NetworkError(_how_to_train(game))


def _how_to_train(game: Game[Any]) -> str:
    which, option, edition = game.name, "", game.edition
    if edition != game.house_editions()[-1]:
        which, option = f"this edition of {game.name}", f" --edition {'FILE' if edition.custom else edition.name}"
    command = f"hustings train {game.name} --players {game.players}{option}"
    return f"no champion comes with {which}, but `{command}` trains one, in a folder that can enter as a bot"


def check_builtin_name(name: object, game: Game[Any]) -> None:
    """Raise `ValueError` unless the game has that built-in bot."""
    if name not in builtin_names(game):
        raise ValueError(f"{game.name} has no built-in bot {quote(name)}; {advice(name, game)}")


def advice(name: object, game: Game[Any], others: Iterable[str] = ()) -> str:
    """Say what might have been meant by a name that is none of the game's built-in bots, nor of the `others`."""
    return _how_to_train(game) if name == CHAMPION else hint(name, [*builtin_names(game), *others])

"""Finding games by name. A package adds one through the `hustings.games` entry point."""

from importlib import import_module
from typing import Any

from hustings._game import Game
from hustings.edition import EditionSource
from hustings.errors import UnknownGameError, hint, quote

ENTRY_POINT = "hustings.games"

# These are entry points too. Naming them here spares a scan of every installed package, which is slow.
_BUILT_IN = {"election": "hustings.election:Election", "london": "hustings.london:London"}


def games() -> list[str]:
    """Return the names of the installed games."""
    return sorted(_installed())


def load(name: str, players: int | None = None, edition: EditionSource | None = None) -> Game[Any]:
    """Return a game, by default for the fewest players that it takes.

    `edition` is the name of a house edition, the path of a TOML file, or its parsed content. Without it, the newest
    house edition is played.
    """
    if isinstance(name, Game):
        raise UnknownGameError(f"give a game's name, {name.name!r}, with its players and edition, and not {name!r}")
    known = _BUILT_IN if isinstance(name, str) and name in _BUILT_IN else _installed()
    if not isinstance(name, str) or name not in known:
        raise UnknownGameError(f"there is no game {quote(name)}; {hint(name, sorted(known))}")
    module, _, attribute = known[name].partition(":")
    try:
        kind = getattr(import_module(module), attribute)
    except (ImportError, AttributeError) as error:
        raise UnknownGameError(f"the game {name!r} is installed as {known[name]}, which fails: {error}") from error
    if not (isinstance(kind, type) and issubclass(kind, Game) and getattr(kind, "name", None) == name):
        raise UnknownGameError(f"{known[name]} must be a subclass of hustings.Game whose name is {name!r}")
    game: Game[Any] = kind.load(players, edition)
    return game


def _installed() -> dict[str, str]:
    from importlib.metadata import entry_points  # It takes a third of the time of importing this package.

    return {entry.name: entry.value for entry in entry_points(group=ENTRY_POINT)} | _BUILT_IN

"""Which codec goes with a game, and which game goes with a `MatchStart`."""

import functools
import json
import pkgutil
import threading
from typing import Any

import hustings
from hustings.errors import quote
from hustings_api.codec import Codec
from hustings_api.v1 import arena_pb2

_TYPED = {"election": "hustings_api.election:ElectionCodec", "london": "hustings_api.london:LondonCodec"}
"""By name, so that a bot imports only the game that it plays."""
_LOADING = threading.Lock()


@functools.lru_cache(maxsize=64)
def codec_for(game: hustings.Game[Any]) -> Codec:
    """Return the codec of a game."""
    kind: type[Codec] = pkgutil.resolve_name(_TYPED[game.name]) if game.name in _TYPED else Codec
    return kind(game)


def load_game(start: arena_pb2.MatchStart) -> hustings.Game[Any]:
    """Return the game that a match is of, or raise `ValueError` if what is installed here would play it otherwise."""
    game = game_named(start.game, start.players, start.edition.json)
    if (game.rules_version, game.moves_version) != (start.rules_version, start.moves_version):
        raise ValueError(
            f"the server plays {game.name} with rules {start.rules_version} and moves {start.moves_version}, but here "
            f"they are {game.rules_version} and {game.moves_version}; install the release that the server runs"
        )
    return game


def game_named(name: str, players: int, edition_json: str) -> hustings.Game[Any]:
    """Return the game that a message describes, with no edition for the house's, or raise `ValueError`."""
    # Or a bot's streams, which all start at once, would each build and keep a copy.
    with _LOADING:
        return _load(name, players, edition_json)


@functools.lru_cache(maxsize=16)
def _load(name: str, players: int, edition_json: str) -> hustings.Game[Any]:
    if not edition_json:
        return hustings.load(name, players)
    try:
        edition = json.loads(edition_json)
    except (ValueError, RecursionError):
        edition = None
    if not isinstance(edition, dict):  # The engine would take a text for a path.
        raise hustings.EditionError(f"an edition must be sent as a JSON object, not {quote(edition_json)}")
    return hustings.load(name, players, edition)

"""An event's conditions, for an entrant to try a bot under."""

import os
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from hustings import Game
from hustings_service.launch.named_bots import tournament_of
from hustings_tournament.names import shown
from hustings_tournament.spec.disk import locate, read_file
from hustings_tournament.spec.mistakes import validate
from hustings_tournament.spec.tables import TournamentFile
from hustings_tournament.tournament import USUAL_INDEX, Tournament

DEFAULTS = {"sandbox": "bubblewrap"}
"""What a submission meets if the tournament file says nothing."""
_TABLE = ("game", "players", "edition")
_LIMITS = ("clock", "max_strikes", "sandbox", "memory", "processes", "simulator", "builds")


def read_conditions(path: Path) -> dict[str, Any]:
    """Return the keys of a tournament file that bear on a submission, or raise `TournamentFileError`.

    An entrant has none of its bots, nor perhaps its folders, so those are left out. No wrapper is run.
    """
    content, _ = read_file(path)
    file = validate(TournamentFile, content, str(path))

    def here(places: tuple[str, ...]) -> Iterator[str]:
        found = (it if it == USUAL_INDEX or "://" in it else str(locate(path.parent, it)) for it in places)
        for place in found:
            if not os.path.isabs(place) or os.path.isdir(place):  # noqa: PTH112, PTH117
                yield place
            else:
                print(f"note: the event also has the folder {shown(place)}, which is not here", file=sys.stderr)

    keys = {**DEFAULTS, **{key: content[key] for key in (*_TABLE, *_LIMITS) if key in content}}
    keys["mounts"] = [*here(file.mounts)]
    keys["builds"] = {**keys.get("builds", {}), "packages": [*here(file.builds.packages)]}
    return keys | ({"edition": locate(path.parent, file.edition)} if file.edition else {})


def tournament_under(
    event: Mapping[str, Any], name: str, game: Game[Any], bots: list[dict[str, Any]], clock: Mapping[str, str]
) -> Tournament:
    """Return `tournament_of` those bots. In an event, each folder is a submission."""
    keys = {key: value for key, value in event.items() if key not in _TABLE}
    if event:
        bots = [bot | {"copied": True} if "folder" in bot else bot for bot in bots]
    return tournament_of(name, game, bots, **keys | {"clock": {**event.get("clock", {}), **clock}, "max_crashes": 1})

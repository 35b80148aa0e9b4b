"""Reading and checking the tournament file and `bot.toml`. `docs/tournament-file.md` lists their keys.

To add a key, give it a field in `tables`, with a check from `checks`, and carry it over in `resolve`, or in
`format_keys` if only some formats have it. If it decides results, list it in `store.settings` too.
"""

from hustings_tournament.spec.commands import split_command
from hustings_tournament.spec.disk import read_bot_file
from hustings_tournament.spec.entrants import under_limits, uploaded
from hustings_tournament.spec.final import final_of
from hustings_tournament.spec.resolve import (
    parse_tournament,
    parse_tournament_text,
    read_tournament,
    with_bot,
    with_entrants,
)
from hustings_tournament.spec.tables import BotFile
from hustings_tournament.tournament import Entrant, Tournament, TournamentFileError

__all__ = [
    "BotFile",
    "Entrant",
    "Tournament",
    "TournamentFileError",
    "final_of",
    "parse_tournament",
    "parse_tournament_text",
    "read_bot_file",
    "read_tournament",
    "split_command",
    "under_limits",
    "uploaded",
    "with_bot",
    "with_entrants",
]

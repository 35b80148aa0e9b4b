"""A knockout among the best of another tournament's bots, which come just as they were entered there."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from hustings.errors import hint, quote
from hustings_tournament.names import LONGEST_NAME
from hustings_tournament.spec.resolve import parse_tournament
from hustings_tournament.tournament import Entrant, Tournament, TournamentFileError

QUALIFIERS = 8
OWN_KEYS = ("name", "qualifiers", "players", "advance", "deals", "fill", "duplicate", "max_strikes", "hold", "clock")
"""Those of a tournament file that may differ from the earlier tournament's."""
_HOW_BOTS_RUN = ("cores", "sandbox", "mounts", "builds", "fresh_process", "max_crashes", "shared")
_SUFFIX = " Final"


def final_of(earlier: Tournament, eligible: Collection[str], keys: Mapping[str, Any]) -> Tournament:
    """The final, still to be seeded. No built-in is in it. Raises `TournamentFileError`, as for a file."""
    for key in keys:
        if key not in OWN_KEYS:
            raise TournamentFileError(f"final: {quote(key)} cannot be set for a final; {hint(key, OWN_KEYS)}")
    entered = {bot.name: bot for bot in earlier.bots if bot.name in eligible and bot.kind != "builtin"}
    qualifiers = keys.get("qualifiers", max(2, min(QUALIFIERS, len(entered))))
    if isinstance(qualifiers, int) and qualifiers > len(entered):
        raise TournamentFileError(
            f"final: {qualifiers} are to qualify, but {quote(earlier.name)} has {len(entered)} that could: "
            "bots that have played enough, and are not built in, left out, withdrawn or disqualified"
        )
    content = {
        "name": earlier.name[: LONGEST_NAME - len(_SUFFIX)].rstrip() + _SUFFIX,
        "game": earlier.game,
        "players": earlier.players,
        "format": "knockout",
        "seeds": earlier.name,
        "qualifiers": qualifiers,
        "max_strikes": earlier.max_strikes,
        # They stand in for the real ones, so that the keys are checked against the size of the field.
        "bots": [{"name": name, "remote": True} for name in entered],
        **keys,
    }
    final = parse_tournament(
        content, folder=Path(), source="final", edition=earlier.load_game().edition, allow_commands=False
    )
    bots = [_carried_over(entered.get(bot.name, bot), bot, keys.get("clock", ())) for bot in final.bots]
    inherited = {key: getattr(earlier, key) for key in _HOW_BOTS_RUN}
    return replace(final, bots=tuple(bots), bots_from=earlier.bots_from or earlier.name, source="", **inherited)


def _carried_over(bot: Entrant, stand_in: Entrant, times: Collection[str]) -> Entrant:
    """The bot, with those of the stand-in's times that were given for the final."""
    given = {key: getattr(stand_in.clock, key) for key in times if key not in ("start", "absent")}
    start = stand_in.start if "start" in times else bot.start
    # A ladder can wait all weekend for a bot, but a final has an audience.
    absent = stand_in.absent if "absent" in times else min(bot.absent, stand_in.absent)
    return replace(bot, clock=replace(bot.clock, **given), start=start, absent=absent, joined=False)

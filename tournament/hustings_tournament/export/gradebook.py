"""`gradebook.csv`: a row for each entrant, whatever became of it. Like the other sheets, it follows from the JSON."""

from collections.abc import Iterator, Mapping
from typing import Any

from hustings_tournament.export.sheets import Cells, cells, rounded
from hustings_tournament.tournament import DID_NOT_BUILD, Tournament

_FIGURES = ("elo", "low", "high", "matches", "wins", "strikes", "forfeits")


def header(tournament: Tournament) -> Cells:
    """Each baseline has two columns."""
    against = [title for bot in tournament.baselines for title in (f"beat {bot}", f"chance better than {bot}")]
    return ["bot", "rank", "status", *_FIGURES, *against, "failure", "submission", "content_hash"]


def rows(tournament: Tournament, table: Mapping[str, Any]) -> Iterator[Cells]:
    """In the format's own order, from `standings.json`. The baselines and `fill` are no entrants, and take no rank."""
    rated = {row["bot"]: row for row in table["standings"]}
    placed = {placing["bot"]: placing for placing in table["placings"]}
    entrants = {bot.name: bot for bot in tournament.bots if bot.name not in (*tournament.baselines, tournament.fill)}
    rank = 0
    for name in (name for name in placed | entrants if name in entrants):
        bot, row = entrants[name], rated.get(name, {})
        status = row.get("status", "disqualified")
        if status != DID_NOT_BUILD and placed.get(name, {}).get("withdrawn"):
            status = "withdrawn"
        is_ranked = status in ("played", "withdrawn") and row["matches"] > 0
        rank += is_ranked
        against: list[object] = []
        for baseline in tournament.baselines:
            chance = table["baselines"].get(baseline, {}).get(name)
            # With no link between two bots that both played, the results do not say.
            against += [None if is_ranked else False, None] if chance is None else [chance > 0.5, round(chance, 3)]
        figures = (*(rounded(row, column) for column in _FIGURES), *against)
        yield cells(name, rank if is_ranked else None, status, *figures, bot.failure, bot.submission, bot.content_hash)

"""`gradebook.csv`: a row for each entrant, whatever became of it. Like the other sheets, it follows from the JSON."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from hustings_tournament.export.layout import VERSION, MatchResult
from hustings_tournament.export.sheets import Cells, cells, rounded
from hustings_tournament.rulings import Verdict
from hustings_tournament.tournament import Tournament

_FIGURES = ("elo", "low", "high", "matches", "wins", "strikes", "forfeits")


class ProcessorTimes:
    """Each bot's processor time, added up over its seats that count and were measured."""

    def __init__(self, verdict: Verdict) -> None:
        self._verdict = verdict
        self._seconds = defaultdict[str, float](float)
        self._seats = Counter[str]()

    def add(self, result: MatchResult) -> None:
        """Takes in one match."""
        for place in self._verdict.seats_that_count(result.summary):
            seat = result.seats[place]
            if seat.cpu_seconds is not None:
                self._seconds[seat.bot] += seat.cpu_seconds
                self._seats[seat.bot] += 1

    def mean(self, bot: str) -> float | None:
        """Its seconds a match, to a thousandth; `None` if it was never measured."""
        return round(self._seconds[bot] / self._seats[bot], 3) if self._seats[bot] else None


def header(tournament: Tournament, version: int = VERSION) -> Cells:
    """Each baseline has two columns. An export of an earlier `version` lacks those at the end."""
    against = [title for bot in tournament.baselines for title in (f"beat {bot}", f"chance better than {bot}")]
    added = ["mean_cpu_seconds"] if version >= 2 else []
    return ["bot", "rank", "status", *_FIGURES, *against, "failure", "submission", "content_hash", *added]


def rows(tournament: Tournament, table: Mapping[str, Any], times: ProcessorTimes) -> Iterator[Cells]:
    """In the format's own order, from `standings.json`. The baselines and `fill` are no entrants, and take no rank."""
    rated = {row["bot"]: row for row in table["standings"]}
    placed = {placing["bot"]: placing for placing in table["placings"]}
    entrants = {bot.name: bot for bot in tournament.bots if bot.name not in (*tournament.baselines, tournament.fill)}
    rank = 0
    for name in (name for name in placed | entrants if name in entrants):
        bot, row = entrants[name], rated.get(name, {})
        status = row.get("status", "disqualified")
        if bot.failure is None and placed.get(name, {}).get("withdrawn"):
            status = "withdrawn"
        is_ranked = status in ("played", "withdrawn") and row["matches"] > 0
        rank += is_ranked
        against: list[object] = []
        for baseline in tournament.baselines:
            chance = table["baselines"].get(baseline, {}).get(name)
            # With no link between two bots that both played, the results do not say.
            against += [None if is_ranked else False, None] if chance is None else [chance > 0.5, round(chance, 3)]
        figures = (*(rounded(row, column) for column in _FIGURES), *against)
        build = bot.failure, bot.submission, bot.content_hash
        yield cells(name, rank if is_ranked else None, status, *figures, *build, times.mean(name))

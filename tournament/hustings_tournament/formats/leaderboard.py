"""How a tournament stands. The terminal, the pages and an export all show this one value. It loads scipy."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from hustings_tournament.formats.history import History
from hustings_tournament.formats.knockout import knockout_placings
from hustings_tournament.formats.schedule import has_rounds
from hustings_tournament.formats.scoring import Placing
from hustings_tournament.formats.standings import standings_of
from hustings_tournament.formats.swiss import swiss_placings
from hustings_tournament.standings import Standings
from hustings_tournament.tournament import DID_NOT_BUILD, DID_NOT_START, Tournament


@dataclass(frozen=True, kw_only=True)
class Leaderboard:
    """The ratings, and the format's own order."""

    standings: Standings
    placings: tuple[Placing, ...]
    """Best first: a knockout's by how far they got, a Swiss's by points, and others' by Elo.

    Neither `fill` nor a disqualified bot is among them.
    """
    withdrawn: tuple[str, ...]
    disqualified: tuple[str, ...]
    baselines: Mapping[str, Mapping[str, float | None]]
    """For each baseline, the chance that each other bot is truly the stronger; `None` unless matches link the two."""

    @property
    def ranking(self) -> list[str]:
        """The bots that could be seeded in another tournament, best first."""
        return [it.bot for it in self.placings if not it.withdrawn and it.note not in (DID_NOT_BUILD, DID_NOT_START)]

    def to_dict(self) -> dict[str, Any]:
        """Return it as JSON has it."""
        return self.standings.to_dict() | {
            "placings": [asdict(placing) for placing in self.placings],
            "withdrawn": list(self.withdrawn),
            "disqualified": list(self.disqualified),
            "baselines": {baseline: dict(chances) for baseline, chances in self.baselines.items()},
        }


def leaderboard_of(tournament: Tournament, history: History) -> Leaderboard:
    """The history needs its pairings only in a format that `has_rounds`."""
    table = standings_of(tournament, history)
    bots = [row.bot for row in table.rows]
    order = _by_rounds(tournament, history) if has_rounds(tournament) else _by_elo(tournament, history, table)
    return Leaderboard(
        standings=table,
        placings=tuple(order),
        withdrawn=tuple(sorted(history.withdrawn)),
        disqualified=tuple(sorted(history.verdict.disqualified)),
        baselines={
            baseline: {bot: table.pairs.chance_better(bot, baseline) for bot in bots if bot != baseline}
            for baseline in tournament.baselines
            if baseline in bots
        },
    )


def _by_rounds(tournament: Tournament, history: History) -> Iterator[Placing]:
    placings = knockout_placings if tournament.format == "knockout" else swiss_placings
    for placing in placings(tournament.fielded, history):
        yield placing if history.summaries else replace(placing, place=None)
    disqualified = history.verdict.disqualified
    for bot in tournament.bots:
        if bot.failure_status and bot.name not in disqualified:
            yield Placing(None, bot.name, bot.failure_status, bot.name in history.withdrawn)


def _by_elo(tournament: Tournament, history: History, table: Standings) -> Iterator[Placing]:
    for place, row in enumerate((row for row in table.rows if row.bot != tournament.fill), start=1):
        is_withdrawn = row.bot in history.withdrawn
        if row.elo is None:
            yield Placing(None, row.bot, "not rated" if row.failure is None else row.status, is_withdrawn)
        else:
            yield Placing(place, row.bot, f"{round(row.elo)} Elo", is_withdrawn)

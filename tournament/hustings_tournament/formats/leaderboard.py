"""How a tournament stands. The terminal, the pages and an export all show this one value. It loads scipy."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import groupby
from operator import attrgetter
from typing import Any

from hustings_tournament.formats.history import History
from hustings_tournament.formats.knockout import knockout_placings
from hustings_tournament.formats.old_scoring import numbered
from hustings_tournament.formats.schedule import has_rounds
from hustings_tournament.formats.scoring import Placing, shared_places
from hustings_tournament.formats.standings import standings_of
from hustings_tournament.formats.swiss import swiss_placings
from hustings_tournament.standings import PLAYED, Standings
from hustings_tournament.tournament import Tournament


@dataclass(frozen=True, kw_only=True)
class Leaderboard:
    """The ratings, and the format's own order."""

    standings: Standings
    placings: tuple[Placing, ...]
    """Best first: a knockout's by how far they got, a Swiss's by points, and others' by Elo, a group at a time.

    Neither `fill` nor a disqualified bot is among them.
    """
    withdrawn: tuple[str, ...]
    disqualified: tuple[str, ...]
    baselines: Mapping[str, Mapping[str, float | None]]
    """For each baseline, the chance that each other bot is truly the stronger; `None` unless matches link the two."""
    ranking: list[str]
    """The bots that could be seeded in another tournament, best first."""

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
    if has_rounds(tournament):
        order = list(_by_rounds(tournament, history))
    else:
        order = list(placings_by_elo(table, history.withdrawn, fill=tournament.fill))
    if tournament.old_scoring:
        order = numbered(order)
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
        ranking=_ranking(tournament, table, order, history),
    )


def _by_rounds(tournament: Tournament, history: History) -> Iterator[Placing]:
    placings = knockout_placings if tournament.format == "knockout" else swiss_placings
    has_result = any(tournament.old_scoring or not all(match.forfeits) for match in history.summaries)
    for placing in placings(tournament.fielded, history):
        yield placing if has_result else replace(placing, place=None)
    disqualified = history.verdict.disqualified
    for bot in tournament.bots:
        if bot.failure_status and bot.name not in disqualified:
            yield Placing(None, bot.name, bot.failure_status, bot.name in history.withdrawn)


def placings_by_elo(table: Standings, withdrawn: Collection[str] = (), *, fill: str | None = None) -> Iterator[Placing]:
    """In the order of the rows. Each group has places of its own, and bots with the same Elo share one."""
    for group, members in groupby((row for row in table.rows if row.bot != fill), key=attrgetter("group")):
        rows = list(members)
        for row, place in zip(rows, shared_places((row.doubt, round(row.elo or 0, 4)) for row in rows), strict=True):
            if row.elo is None:
                yield Placing(None, row.bot, "not rated" if row.failure is None else row.status, row.bot in withdrawn)
            else:
                yield Placing(place, row.bot, f"{round(row.elo)} Elo", row.bot in withdrawn, group=group)


def _ranking(tournament: Tournament, table: Standings, placings: Sequence[Placing], history: History) -> list[str]:
    """Seeds cannot be shared, so groups take turns, and equals go by more deals and then the order of the draw."""
    rows, drawn = (
        {row.bot: row for row in table.rows},
        {bot: at for at, bot in enumerate(tournament.fielded.contenders)},
    )
    able = [it for it in placings if not it.withdrawn and rows[it.bot].failure is None]
    if not tournament.old_scoring:
        unproven = _never_finished({it.bot for it in able if rows[it.bot].forfeits}, history)
        # A ladder's row counts only the latest version, which is the one that would play.
        unproven |= {bot for bot, row in rows.items() if 0 < row.matches == row.forfeits}
        able = [it for it in able if rows[it.bot].status == PLAYED and it.bot not in unproven]
    if not (has_rounds(tournament) or tournament.old_scoring):
        able.sort(
            key=lambda it: (not it.place, rows[it.bot].doubt, it.place or 0, -rows[it.bot].deals, drawn.get(it.bot, 0))
        )
    return [it.bot for it in able]


def _never_finished(bots: set[str], history: History) -> set[str]:
    """Those of these bots that have forfeited every match in which they had a rival."""
    for match in history.summaries:
        if not bots.isdisjoint(match.bots):
            bots = bots - {match.bots[seat] for seat in match.rated_seats() if not match.forfeits[seat]}
    return bots

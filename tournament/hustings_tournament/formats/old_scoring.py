"""The table of a tournament that began under the first scoring, by which it is still read and audited."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from statistics import fmean

from hustings_tournament.formats.scoring import Placing
from hustings_tournament.standings import Row, Standings

NOTE = "This tournament began under release 0.1.0, and keeps that release's rules for ratings and places."


def by_elo_alone(table: Standings, earlier_versions: Collection[str]) -> Standings:
    """The standings in order of Elo whatever a bot's group or deals, without a ladder's earlier versions."""
    groups: defaultdict[int | None, list[Row]] = defaultdict(list)
    for row in sorted(table.rows, key=lambda row: (_best_first(row), row.bot)):
        if row.bot not in earlier_versions:
            groups[row.group].append(row)
    rows = groups.pop(None, [])
    for group in groups.values():
        anchored = table.anchor is not None and any(row.bot == table.anchor.bot for row in group)
        mean = 0.0 if anchored or not earlier_versions else fmean(row.elo or 0.0 for row in group)
        for row, below in zip(group, [*group[1:], None], strict=True):
            elo, low, high = ((figure or 0.0) - mean for figure in (row.elo, row.low, row.high))
            chance = None if below is None else table.pairs.chance_better(row.bot, below.bot)
            rows.append(replace(row, elo=elo, low=low, high=high, better_than_next=chance))
    rows.sort(key=lambda row: (_best_first(row), "" if earlier_versions else row.bot))
    return replace(table, rows=tuple(rows), notes=(*table.notes, NOTE), is_by_elo_alone=True)


def numbered(placings: Sequence[Placing]) -> list[Placing]:
    """No place is shared, and places run on from one group to the next."""
    return [replace(it, place=it.place and place, group=None) for place, it in enumerate(placings, start=1)]


def _best_first(row: Row) -> float:
    return math.inf if row.elo is None else -round(row.elo, 4)

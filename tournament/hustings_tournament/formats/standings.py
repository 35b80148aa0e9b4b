"""A tournament's ratings, by its rulings and its format. This loads scipy, so keep it off a referee's event loop."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean

from hustings_tournament.formats.history import History
from hustings_tournament.formats.versions import by_version
from hustings_tournament.rulings import name_matches
from hustings_tournament.standings import Row, Standings, standings
from hustings_tournament.tournament import Tournament


def standings_of(tournament: Tournament, history: History) -> Standings:
    """The ratings. A ladder shows each bot's latest version, and `fill` is shown once it has played.

    They rest on what the rulings leave of the results, and a disqualified bot has no row.
    """
    verdict, anchor = history.verdict, tournament.anchor
    bots = [bot for bot in tournament.contenders if bot not in verdict.disqualified]
    if anchor and anchor.bot == tournament.fill:
        bots.append(anchor.bot)
    if anchor and anchor.bot not in bots:  # It did not qualify, or is disqualified.
        anchor = None
    summaries, earlier = list(verdict.counted(history.summaries)), set[str]()
    if tournament.format == "ladder":
        summaries, earlier = by_version(summaries, bots)
    table = standings(summaries, bots, anchor=anchor, players=tournament.players)
    table = _without(table, earlier) if earlier else table
    failed = {bot.name: (bot.failure, status) for bot in tournament.bots if (status := bot.failure_status)}
    rows = (replace(row, failure=it[0], status=it[1]) if (it := failed.get(row.bot)) else row for row in table.rows)
    ordered = tuple(sorted(rows, key=lambda row: row.failure is not None and row.elo is None))
    return replace(table, rows=ordered, notes=(*table.notes, *_ruling_notes(tournament, history)))


def _ruling_notes(tournament: Tournament, history: History) -> Iterator[str]:
    verdict = history.verdict
    if not verdict.in_force:
        return
    if struck := sorted(match.number for match in history.summaries if match.number in verdict.struck):
        yield f"Struck out by the organiser, and not counted: {name_matches(struck)}."
    for bot, ruling in verdict.disqualified.items():
        anchored = " It was the anchor, so Elo averages 0." * bool(tournament.anchor and tournament.anchor.bot == bot)
        yield f"Disqualified by ruling {ruling}, with no rank and no part in the others' ratings: {bot}.{anchored}"


def _without(table: Standings, hidden: set[str]) -> Standings:
    groups: defaultdict[int | None, list[Row]] = defaultdict(list)
    for row in table.rows:
        if row.bot not in hidden:
            groups[row.group].append(row)
    rows = groups.pop(None, [])
    for group in groups.values():
        anchored = table.anchor is not None and any(row.bot == table.anchor.bot for row in group)
        mean = 0.0 if anchored else fmean(row.elo or 0.0 for row in group)
        for row, below in zip(group, [*group[1:], None], strict=True):
            elo, low, high = ((figure or 0.0) - mean for figure in (row.elo, row.low, row.high))
            chance = None if below is None else table.pairs.chance_better(row.bot, below.bot)
            rows.append(replace(row, elo=elo, low=low, high=high, better_than_next=chance))
    rows.sort(key=lambda row: math.inf if row.elo is None else -round(row.elo, 4))
    note = "Each bot is shown as its latest version. Matches against earlier versions still count for their rivals."
    return replace(table, rows=tuple(rows), notes=(*table.notes, note))

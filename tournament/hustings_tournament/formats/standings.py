"""A tournament's ratings, by its rulings and its format. This loads scipy, so keep it off a referee's event loop."""

from collections.abc import Iterator
from dataclasses import replace

from hustings.errors import listing
from hustings_tournament.elo import PROVISIONAL_BELOW
from hustings_tournament.formats.history import History
from hustings_tournament.formats.old_scoring import by_elo_alone
from hustings_tournament.formats.versions import by_version
from hustings_tournament.ratings.values import Version
from hustings_tournament.rulings import name_matches
from hustings_tournament.standings import Standings, standings
from hustings_tournament.tournament import ONE_ROUND_FORMATS, Tournament

MAY_MISS = 0.1
"""The share of a fixed schedule from which a bot may be absent, and still be placed among the rest.

It may always miss one match.
"""
_VERSIONS = "Each bot is shown as its latest version. Matches against earlier versions still count for their rivals."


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
    summaries, versions, old = list(verdict.counted(history.summaries)), dict[str, Version](), tournament.old_scoring
    if tournament.format == "ladder":
        summaries, versions = by_version(summaries, bots, old_scoring=old)
    linked = {} if old else versions
    table = standings(summaries, bots, anchor=anchor, players=tournament.players, versions=linked, old_scoring=old)
    if old:
        table = by_elo_alone(table, {name for name, version in versions.items() if name != version.bot})
    elif tournament.format in ONE_ROUND_FORMATS:
        table = _on_a_fixed_schedule(table)
    elif tournament.format == "ladder":  # A bot may stop at any time, and owes nothing for what was drawn just then.
        sat = (replace(it, matches=it.matches - it.absences, forfeits=it.forfeits - it.absences) for it in table.rows)
        table = replace(table, rows=tuple(sat))
    failed = {bot.name: (bot.failure, status) for bot in tournament.bots if (status := bot.failure_status)}
    rows = (replace(row, failure=it[0], status=it[1]) if (it := failed.get(row.bot)) else row for row in table.rows)
    ordered = tuple(sorted(rows, key=lambda row: row.failure is not None and row.elo is None))
    return replace(
        table, rows=ordered, notes=(*table.notes, *[_VERSIONS] * bool(versions), *_ruling_notes(tournament, history))
    )


def _on_a_fixed_schedule(table: Standings) -> Standings:
    """The format chooses how many deals each bot has, so ratings settle together. Only staying away sets one back."""
    rated = [row for row in table.rows if row.elo is not None]
    away = {row.bot: row for row in rated if row.absences > max(MAY_MISS * row.matches, 1)}
    settled = {not row.provisional for row in rated if row.bot not in away}
    notes = []
    if len(settled) > 1:
        notes.append(f"Every rating is provisional until all the bots that turn up have {PROVISIONAL_BELOW} deals.")
    if away:
        notes.append(f"Absent from over {MAY_MISS:.0%} of their matches, and so placed last: {listing(away)}.")
    rows = tuple(
        replace(row, provisional=row.provisional or row.bot in away or not all(settled), stayed_away=row.bot in away)
        for row in table.rows
    )
    return replace(table, rows=rows, notes=(*table.notes, *notes)).in_order() if notes else table


def _ruling_notes(tournament: Tournament, history: History) -> Iterator[str]:
    verdict = history.verdict
    if not verdict.in_force:
        return
    if struck := sorted(match.number for match in history.summaries if match.number in verdict.struck):
        yield f"Struck out by the organiser, and not counted: {name_matches(struck)}."
    for bot, ruling in verdict.disqualified.items():
        anchored = " It was the anchor, so Elo averages 0." * bool(tournament.anchor and tournament.anchor.bot == bot)
        yield f"Disqualified by ruling {ruling}, with no rank and no part in the others' ratings: {bot}.{anchored}"

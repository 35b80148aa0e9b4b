"""Laying out a knockout: the order of each round's tables, and which of them lead to which."""

from collections.abc import Sequence
from dataclasses import dataclass

from hustings_service.web.site.rounds import Round, Table
from hustings_tournament.tournament import Tournament

MOST_TABLES = 8
"""In a round of the bracket. Larger rounds have only their own pages."""


@dataclass(frozen=True, slots=True)
class Column:
    """One round, from the top down."""

    round: Round
    tables: Sequence[Table]
    joins: Sequence[tuple[float, float]]
    """For each way in from the column before, its height there and here, in hundredths."""


def bracket(tournament: Tournament, rounds: Sequence[Round]) -> list[Column]:
    """Return the last rounds, with the tables that lead to one table next to each other."""
    feeders = _feeders(tournament, rounds)
    first = max((at + 1 for at, it in enumerate(rounds) if len(it.tables) > MOST_TABLES), default=0)
    columns: list[Column] = []
    order = list(range(len(rounds[-1].tables))) if rounds else []
    for at in reversed(range(first, len(rounds))):
        ways = [(source, table) for table in order for source in feeders[at][table]] if at > first else []
        count = len(rounds[at - 1].tables) if at > first else 0
        before = list(dict.fromkeys([*(source for source, _ in ways), *range(count)]))
        joins = [(_height(before, source), _height(order, table)) for source, table in ways]
        columns.insert(0, Column(rounds[at], [rounds[at].tables[table] for table in order], joins))
        order = before
    return columns


def _height(order: Sequence[int], table: int) -> float:
    return round(100 * (order.index(table) + 0.5) / len(order), 2)


def _feeders(tournament: Tournament, rounds: Sequence[Round]) -> list[list[list[int]]]:
    """For each table of each round, the tables of the round before that its bots come from.

    Where its bots may not be named, this follows the places in the bracket as the format deals them.
    """
    seats, advance = tournament.players, tournament.advance or 1
    places: list[int | None] = [None] * len(tournament.fielded.contenders)
    last_table: dict[str, int] = {}
    found = []
    for round_ in rounds:
        count = len(round_.tables)
        there_and_back = [table for row in range(seats) for table in range(count)[:: -1 if row % 2 else 1]]
        byes = max(len(places) - count * seats, 0)
        sources: list[list[int | None]] = [[] for _ in range(count)]
        for source, table in zip(places[byes:], there_and_back, strict=False):
            sources[table].append(source)
        for at, it in enumerate(round_.tables):
            sources[at] = [last_table.get(entry.bot) for entry in it.seated] or sources[at]
        found.append([sorted({source for source in each if source is not None}) for each in sources])
        places = [*[None] * byes, *there_and_back[: count * advance]]
        last_table = {entry.bot: at for at, it in enumerate(round_.tables) for entry in it.seated}
    return found

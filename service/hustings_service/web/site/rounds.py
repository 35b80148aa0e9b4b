"""The rounds of a Swiss or a knockout, as far as they may be shown, and the layout of a knockout's bracket."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from hustings_tournament.formats import History
from hustings_tournament.formats.knockout import knockout_order, knockout_round_name
from hustings_tournament.formats.schedule import plan
from hustings_tournament.formats.scoring import TableResults, results_by_round
from hustings_tournament.formats.swiss import points_at
from hustings_tournament.store import StoredResult
from hustings_tournament.tournament import Tournament

MOST_TABLES = 8
"""In a round of the bracket. Larger rounds have only their own pages."""


@dataclass(frozen=True, slots=True)
class Seated:
    """A bot at a table."""

    bot: str
    seed: int | None
    score: float | None
    """The share of its rivals that it finished ahead of; `None` before any result."""
    points: float | None
    """What a Swiss's table gave it, once that has ended."""
    is_through: bool


@dataclass(frozen=True, slots=True)
class RoundTable:
    """A table of a round. It seats no one while the names would tell a bot whom it is about to play."""

    state: Literal["to come", "drawn", "playing", "held", "ended"]
    seated: Sequence[Seated] = ()
    matches: Sequence[int] = ()
    """Those whose results are public."""

    @property
    def had_tie_break(self) -> bool:
        """Whether a bot went through on the same score as one that went out."""
        through = {it.score for it in self.seated if it.is_through}
        return any(it.score in through for it in self.seated if it.seed and not it.is_through)


@dataclass(frozen=True, slots=True)
class Round:
    """A round. One that has not been drawn, or may not be shown, has only tables that are to come."""

    number: int
    title: str
    tables: Sequence[RoundTable]

    @property
    def is_drawn(self) -> bool:
        """Whether it has anything to show."""
        return any(table.state != "to come" for table in self.tables)


def rounds_of(tournament: Tournament, public: History, played: Sequence[StoredResult]) -> list[Round]:
    """Return every round. Of the results that are `played` and not public, it uses only that they have ended."""
    is_knockout = tournament.format == "knockout"
    ended, shown = {it.summary.number for it in played}, {it.number for it in public.summaries}
    struck = public.verdict.struck
    numbers: dict[int, dict[frozenset[str], list[int]]] = {}
    for pairing in public.pairings:
        numbers.setdefault(pairing.round, {}).setdefault(frozenset(pairing.bots), []).append(pairing.number)
    drawn = results_by_round(tournament, public, as_drawn=is_knockout)
    to_come = plan(tournament)[len(drawn) :]
    seeds = {bot: seed for seed, bot in enumerate(tournament.fielded.seeds, 1)}
    rounds = []
    for number, tables in enumerate(drawn, 1):
        through = (1 if len(tables) == 1 and not to_come else tournament.advance or 1) * is_knockout
        made = []
        for results, own in zip(tables, numbers.get(number, {}).values(), strict=True):
            table = RoundTable("drawn", matches=[match for match in own if match in shown])
            is_played = all(match in ended or match in struck for match in own)
            if table.matches or is_played:
                state: Literal["ended", "held", "playing"] = (
                    "ended" if results.ended else "held" if is_played else "playing"
                )
                table = replace(table, state=state, seated=_seated(tournament, results, seeds, through))
            made.append(table)
        rounds.append(made)
    rounds += ([RoundTable("to come")] * count for count in to_come)
    counts = [len(tables) for tables in rounds]
    names = (knockout_round_name(at, counts) if is_knockout else f"round {at}" for at in range(1, len(rounds) + 1))
    return [Round(at, name.removeprefix("the ").capitalize(), rounds[at - 1]) for at, name in enumerate(names, 1)]


def _seated(tournament: Tournament, table: TableResults, seeds: dict[str, int], through: int) -> list[Seated]:
    if through:
        order = knockout_order(tournament, table)
        order += (bot for bot in Counter(table.bots) if bot not in order)
    else:
        order = sorted(Counter(table.bots), key=table.score, reverse=True)
    has_points = table.ended and not through and len(order) > 1
    return [
        Seated(
            bot,
            seeds.get(bot),
            float(table.score(bot)) if table.matches else None,
            float(points_at(table, bot)) if has_points else None,
            table.ended and place < through and bot != tournament.fill and not table.is_forfeited_by(bot),
        )
        for place, bot in enumerate(order)
    ]


@dataclass(frozen=True, slots=True)
class BracketColumn:
    """One round, from the top down."""

    round: Round
    tables: Sequence[RoundTable]
    joins: Sequence[tuple[float, float]]
    """For each way in from the column before, its height there and here, in hundredths."""


def bracket(tournament: Tournament, rounds: Sequence[Round]) -> list[BracketColumn]:
    """Return the last rounds, with the tables that lead to one table next to each other."""
    feeders = _feeders(tournament, rounds)
    first = max((at + 1 for at, it in enumerate(rounds) if len(it.tables) > MOST_TABLES), default=0)
    columns: list[BracketColumn] = []
    order = list(range(len(rounds[-1].tables))) if rounds else []
    for at in reversed(range(first, len(rounds))):
        ways = [(source, table) for table in order for source in feeders[at][table]] if at > first else []
        count = len(rounds[at - 1].tables) if at > first else 0
        before = list(dict.fromkeys([*(source for source, _ in ways), *range(count)]))
        joins = [(_height(before, source), _height(order, table)) for source, table in ways]
        columns.insert(0, BracketColumn(rounds[at], [rounds[at].tables[table] for table in order], joins))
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

"""The Swiss: each round seats bots with others on about the same points, whom they have not met."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import groupby

from hustings_tournament.formats.evening import Meetings
from hustings_tournament.formats.history import History
from hustings_tournament.formats.scoring import Placing, Sitting, sittings
from hustings_tournament.formats.seating import Table, filled, shuffled
from hustings_tournament.formats.strangers import seat_strangers
from hustings_tournament.tournament import Tournament

BYE = Fraction(1, 2)
"""The points for a round that a bot sits out, or that came before it joined: those of an average result."""


@dataclass(slots=True)
class _Card:
    """One bot's results."""

    bot: str
    tables: dict[int, Sitting] = field(default_factory=dict)
    """By round, from 0."""
    byes: int = 0
    points: Fraction = Fraction()


def swiss_tables(tournament: Tournament, history: History) -> list[Table]:
    """The next round's tables, from the top down."""
    rounds = sittings(history)
    if len(rounds) >= (tournament.rounds or 0):
        return []
    cards = [card for card in _ranked(tournament, history, rounds) if card.bot not in history.withdrawn]
    # To sit with `fill` stands in for a bye, so it is shared out in the same way.
    short = Counter(bot for tables in rounds for table in tables if tournament.fill in table.bots for bot in table.bots)
    by_claim = sorted(cards, key=lambda card: -card.byes - short[card.bot])
    odd = [card.bot for card in by_claim[len(cards) - len(cards) % tournament.players :]]

    playing = list(_folded([card for card in cards if card.bot not in odd], tournament.players))
    numbers = {card.bot: number for number, card in enumerate(playing)}
    meetings = Meetings(len(playing))
    for tables in rounds:
        for table in tables:
            meetings.add([numbers[bot] for bot in table.bots if bot in numbers])
    seated = seat_strangers(meetings, [float(card.points) for card in playing], tournament.players)
    full = [tuple(playing[number].bot for number in table) for table in seated]
    return shuffled([*full, *filled(tournament, odd)], len(rounds))


def swiss_plan(tournament: Tournament) -> list[int]:
    """The number of tables in each round."""
    full, odd = divmod(len(tournament.contenders), tournament.players)
    return [full + bool(odd and tournament.fill)] * (tournament.rounds or 0)


def swiss_placings(tournament: Tournament, history: History) -> list[Placing]:
    """By points, and then the tie-breaks. A table counts once all its matches have ended."""
    return [
        Placing(place, card.bot, _note(card), card.bot in history.withdrawn)
        for place, card in enumerate(_ranked(tournament, history, sittings(history)), start=1)
    ]


def _note(card: _Card) -> str:
    points = f"{round(float(card.points), 2):g} point{'' if card.points == 1 else 's'}"
    return f"{points}, with {card.byes} bye{'' if card.byes == 1 else 's'}" if card.byes else points


def _ranked(tournament: Tournament, history: History, rounds: Sequence[Sequence[Sitting]]) -> list[_Card]:
    disqualified = history.verdict.disqualified
    cards = {bot: _Card(bot) for bot in tournament.contenders if bot not in disqualified}
    for number, tables in enumerate(rounds):
        # A bot whose rivals are all disqualified has had a bye.
        for table in (table for table in tables if len(table.bots) > 1):
            for bot in cards.keys() & table.bots:
                cards[bot].tables[number] = table
    for card in cards.values():
        entered = max(card.tables, default=-1) + 1 if card.bot in history.withdrawn else len(rounds)
        card.byes = entered - len(card.tables)
        card.points = card.byes * BYE + sum(points_at(table, card.bot) for table in card.tables.values() if table.ended)

    def merit(card: _Card) -> tuple[Fraction | int, ...]:
        ended = [table for table in card.tables.values() if table.ended]
        opposition = card.byes * card.points
        for table in ended:
            rivals = [cards[bot].points for bot in table.bots if bot != card.bot and bot in cards] or [card.points]
            opposition += sum(rivals, Fraction()) / len(rivals)
        return (
            card.points,
            opposition,
            card.byes * BYE + sum(table.score(card.bot) for table in ended),
            -sum(table.forfeits[card.bot] for table in ended),
            -sum(table.strikes[card.bot] for table in ended),
        )

    return sorted(cards.values(), key=merit, reverse=True)


def points_at(table: Sitting, bot: str) -> Fraction:
    """1 for the best score at the table and 0 for the worst, in even steps; equal scores share theirs."""
    mine = table.score(bot)
    others = [table.score(rival) for rival in table.bots if rival != bot]
    return Fraction(sum((mine > other) + (mine >= other) for other in others), 2 * len(others))


def _folded(cards: Sequence[_Card], seats: int) -> Iterator[_Card]:
    """Reorders bots on equal points so that, taken a table at a time, the best of them are kept apart."""
    seated = 0
    for _, equals in groupby(cards, key=lambda card: card.points):
        group = list(equals)
        joining = -seated % seats  # those that complete the table above
        tables = max(len(group) - joining, 0) // seats
        end = joining + tables * seats
        yield from group[:joining]
        for table in range(tables):
            yield from group[joining + table : end : tables]
        yield from group[end:]
        seated += len(group)

"""The matches that tables play: every rotation of the seats, on each deal."""

from collections.abc import Sequence
from random import Random
from typing import TypeAlias

from hustings_tournament.records import Pairing
from hustings_tournament.tournament import Tournament

Table: TypeAlias = tuple[str, ...]
"""The bots that play together, in their order round the table."""

# Rotating the seats never changes who follows whom, so a table's deals go through these orders in turn. After a whole
# list each bot has followed each other equally often. Part of the way through, the counts differ by at most one,
# except after three deals of four and five deals of six, where no orders do better than two.
_CYCLIC_ORDERS = {
    2: ("01",),
    3: ("012", "021"),
    4: ("0123", "0321", "0132", "0231", "0213", "0312"),
    5: ("01234", "02413", "03142", "04321"),
    6: ("012345", "021354", "041532", "052431", "014253", "032451", "021435", "031254", "041523", "051342"),
}
LARGEST_TABLE = max(_CYCLIC_ORDERS)


def rotations(
    tournament: Tournament, tables: Sequence[Table], *, last_match: int, last_deal: int, round: int = 1
) -> list[Pairing]:
    """The matches of these tables, in the order of play, numbered on from the last.

    Each table plays one deal before any plays a second, and a deal's rotations of the seats are adjacent.
    """
    orders = _CYCLIC_ORDERS[tournament.players]
    matches: list[Pairing] = []
    deal = last_deal
    for lap in range(tournament.deals):
        order = [int(place) for place in orders[lap % len(orders)]]
        for table in tables:
            circle = tuple(table[place] for place in order)
            for turn in range(tournament.players):
                deal += turn == 0 or not tournament.duplicate
                matches.append(Pairing(last_match + len(matches) + 1, circle[turn:] + circle[:turn], deal, round=round))
    return matches


def filled(tournament: Tournament, bots: Sequence[str]) -> list[Table]:
    """One table of these bots, with `fill` in the seats that they leave; or none, if that cannot be."""
    empty = tournament.players - len(bots)
    if not empty:
        return [tuple(bots)]
    return [(*bots, *[tournament.fill] * empty)] if bots and tournament.fill else []


def shuffled(tables: Sequence[Table], seed: int) -> list[Table]:
    """The same tables, each in an order that owes nothing to how its bots were chosen."""
    random = Random(seed)
    return [tuple(random.sample(table, len(table))) for table in tables]

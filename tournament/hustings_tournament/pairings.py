"""Who plays whom, in which seats and on which deal.

A tournament is resumed by match number, so the same tournament must give the same list in every release.
"""

import math
from collections.abc import Iterator
from itertools import combinations, permutations

from hustings_tournament.records import Pairing
from hustings_tournament.tournament import Tournament

MOST_MATCHES = 1_000_000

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


def count_matches(tournament: Tournament) -> int:
    """How many pairings there are, without making them."""
    return math.comb(len(tournament.bots), tournament.players) * tournament.deals * tournament.players


def pairings(tournament: Tournament) -> list[Pairing]:
    """Every match of a round robin, in the order of play.

    Each table plays one deal before any plays a second, and a deal's rotations of the seats are adjacent.
    """
    seats = tournament.players
    tables = [[tournament.bots[bot].name for bot in table] for table in _tables(len(tournament.bots), seats)]
    orders = _CYCLIC_ORDERS[seats]
    matches: list[Pairing] = []
    for lap in range(tournament.deals):
        order = [int(place) for place in orders[lap % len(orders)]]
        for index, table in enumerate(tables):
            circle = tuple(table[place] for place in order)
            for turn in range(seats):
                number = len(matches) + 1
                deal = lap * len(tables) + index + 1 if tournament.duplicate else number
                matches.append(Pairing(number, circle[turn:] + circle[:turn], deal))
    return matches


def _tables(bots: int, seats: int) -> Iterator[tuple[int, ...]]:
    """Every set of bots once, in an order that keeps their numbers of matches close.

    Sliding one table all the way round the list of bots seats each equally often. Sliding it a table's width at a time
    reaches them all soonest.
    """
    slides = sorted(range(bots), key=lambda slide: (slide % seats, slide))
    arrangements = [(0, *rest) for rest in permutations(range(1, seats))]
    seen: set[tuple[int, ...]] = set()
    for first in combinations(range(bots), seats):
        if first in seen:
            continue
        for slide in slides:
            table = tuple(sorted((bot + slide) % bots for bot in first))
            if table not in seen:
                seen.add(table)
                # Or else, with few deals, a bot would nearly always follow the one above it in the file.
                yield tuple(table[place] for place in arrangements[sum(table) % len(arrangements)])

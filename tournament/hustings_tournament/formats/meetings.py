"""Swapping bots between tables until every pair meets about equally often."""

from collections.abc import Iterator
from itertools import combinations
from random import Random

_SWAPS = 2500
"""How many are considered at most. A count, and not a time, so that the result is the same on every machine."""
_CHOICES = 24
"""How many places are tried for each."""
_SCANS = 200_000
"""About how many tables are looked through for them. A hundred pairs' counts take as long as one."""


class Meetings:
    """How often each two bots, known by number, share a table."""

    def __init__(self, bots: int) -> None:
        self.counts = [[0] * bots for _ in range(bots)]

    def add(self, table: list[int], times: int = 1) -> None:
        """Counts a table, or with -1 takes it back."""
        for one, other in combinations(table, 2):
            self.counts[one][other] += times
            self.counts[other][one] += times

    def change(self, table: list[int], leaving: int, coming: int) -> int:
        """The newcomer's meetings with the rest of the table, less those of the bot whose place it would take."""
        old, new = self.counts[leaving], self.counts[coming]
        return sum([new[bot] - old[bot] for bot in table if bot != leaving])


def even_out(tables: list[list[int]], bots: int, random: Random) -> None:
    """Lowers the sum of the squares of the pairs' meetings, in place. Each bot keeps its number of tables."""
    meetings = Meetings(bots)
    for table in tables:
        meetings.add(table)
    for _, (table, bot) in zip(range(_SWAPS), _crowded(tables, meetings), strict=False):
        offers = [
            (_cost(meetings, table, bot, other, rival), other, rival)
            for other in random.choices(tables, k=_CHOICES)
            if bot not in other and (rival := random.choice(other)) not in table
        ]
        if not offers:
            continue
        cost, other, rival = min(offers, key=lambda offer: offer[0])
        if cost <= 0:  # A swap that gains nothing may open the way to one that does.
            for changed, leaving, coming in ((table, bot, rival), (other, rival, bot)):
                meetings.add(changed, -1)
                changed[changed.index(leaving)] = coming
                meetings.add(changed)


def _cost(meetings: Meetings, table: list[int], bot: int, other: list[int], rival: int) -> int:
    """Half of what the swap would add to the sum of squares. A bot at both tables meets the same bots afterwards."""
    moved = sum([each not in other for each in table]) - 1
    return meetings.change(table, bot, rival) + meetings.change(other, rival, bot) + 2 * moved


def _crowded(tables: list[list[int]], meetings: Meetings) -> Iterator[tuple[list[int], int]]:
    """Over and over, each bot at a table with one that it meets most often, until no two pairs differ by over one."""
    for _ in range(1 + _SCANS // (len(tables) + len(meetings.counts) ** 2 // 100)):
        rows = [row[:bot] for bot, row in enumerate(meetings.counts) if bot]
        fewest, most = min(map(min, rows)), max(map(max, rows))
        if most - fewest <= 1:
            return
        for table in tables:
            for seat in range(len(table)):
                row = meetings.counts[table[seat]]
                if most in [row[other] for other in table]:
                    yield table, table[seat]

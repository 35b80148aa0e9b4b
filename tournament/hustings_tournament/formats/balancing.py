"""Choosing tables so that bots, known here by number, play equally often and meet about equally often."""

import math
from collections.abc import Iterator
from itertools import combinations, permutations
from random import Random

from hustings_tournament.formats.meetings import even_out

_LOOK_AHEAD = 12
"""Among how many of a bot's tables its next is chosen."""


def balanced_tables(bots: int, seats: int, count: int) -> list[tuple[int, ...]]:
    """Seats the bots at that many tables. The numbers of them at which the bots sit differ by one at most."""
    whole, rest = divmod(count, math.comb(bots, seats))
    tables = list(_every_table(bots, seats)) * whole if whole else []
    if rest:
        random = Random(0)
        slides, odd = divmod(rest, bots)
        drawn = [*_slid_tables(bots, seats, slides, random), *_dealt_tables(bots, seats, odd, random)]
        even_out(drawn, bots, random)
        tables += [tuple(random.sample(table, seats)) for table in _in_turn(drawn, bots, random)]
    return tables


def _every_table(bots: int, seats: int) -> Iterator[tuple[int, ...]]:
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


def _slid_tables(bots: int, seats: int, patterns: int, random: Random) -> Iterator[list[int]]:
    """Slides each of some patterns all the way round the list of bots.

    How often two bots then meet depends only on the distance between them, so each pattern takes the rarest distances.
    """
    uses = [0] * bots
    for _ in range(patterns):
        pattern = [0]
        free = random.sample(range(1, bots), bots - 1)
        while len(pattern) < seats:
            chosen = min(free, key=lambda bot: _wear(uses, [(bot - other) % bots for other in pattern]))
            free.remove(chosen)
            for other in pattern:
                uses[chosen - other] += 1
                uses[other - chosen] += 1
            pattern.append(chosen)
        yield from ([(bot + slide) % bots for bot in pattern] for slide in range(bots))


def _wear(uses: list[int], distances: list[int]) -> int:
    """How much these distances would add to the sum of the squares of `uses`. Each is also its opposite."""
    return sum(2 * uses[step] + distances.count(step) + distances.count(len(uses) - step) for step in distances)


def _dealt_tables(bots: int, seats: int, count: int, random: Random) -> Iterator[list[int]]:
    """Deals the bots out to tables, shuffling them again each time that all have been seated."""
    pack: list[int] = []
    for _ in range(count):
        table, pack = pack[:seats], pack[seats:]
        if len(table) < seats:
            pack = random.sample(range(bots), bots)
            for bot in [bot for bot in pack if bot not in table][: seats - len(table)]:
                table.append(bot)
                pack.remove(bot)
        yield table


def _in_turn(tables: list[list[int]], bots: int, random: Random) -> Iterator[list[int]]:
    """Orders the tables so that no bot gets far ahead, and a tournament which is cut short is still fair."""
    played = [0] * bots
    own: list[list[int]] = [[] for _ in range(bots)]
    for number in random.sample(range(len(tables)), len(tables)):
        for bot in tables[number]:
            own[bot].append(number)
    done = [False] * len(tables)
    while any(own):
        fewest = min(played[bot] for bot in range(bots) if own[bot])
        for bot in range(bots):
            if played[bot] > fewest:
                continue
            offers: list[int] = []
            while own[bot] and len(offers) < _LOOK_AHEAD:
                if not done[number := own[bot].pop()]:
                    offers.append(number)
            if offers:
                chosen = min(offers, key=lambda number: sum([played[each] for each in tables[number]]))
                own[bot] += [number for number in offers if number != chosen]
                done[chosen] = True
                for each in tables[chosen]:
                    played[each] += 1
                yield tables[chosen]

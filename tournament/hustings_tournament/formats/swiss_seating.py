"""Seating one round so that bots do not meet again, and after that so that they meet others on like points."""

from collections.abc import Sequence
from itertools import combinations

from hustings_tournament.formats.meetings import Meetings

_REACH = 48
"""How far along the order a bot's rivals are looked for."""
_STEPS = 40
"""How many swaps in a row may bring no gain before the search ends."""
_TRIALS = 150_000
"""How many swaps are weighed at most. A count, and not a time, so that the result is the same on every machine."""
_REST = 5
"""For how many steps a bot may not go back to a table that it has left."""


def seat_strangers(meetings: Meetings, points: Sequence[float], seats: int) -> list[list[int]]:
    """Divides the bots, which are numbered from the top down, into tables."""
    waiting = list(range(len(points)))
    tables = []
    while waiting:
        table = [waiting.pop(0)]
        while len(table) < seats:
            rival = min(waiting[:_REACH], key=lambda bot: sum([meetings.counts[bot][other] for other in table]))
            waiting.remove(rival)
            table.append(rival)
        tables.append(table)
    return sorted(_untangled(tables, meetings, points), key=min)


def _untangled(tables: list[list[int]], meetings: Meetings, points: Sequence[float]) -> list[list[int]]:
    """Going from the top down can leave old rivals together at the bottom. A tabu search swaps them away."""
    counts, seats = meetings.counts, len(tables[0]) if tables else 0
    repeats = fewest = sum(counts[one][other] for table in tables for one, other in combinations(table, 2))
    best = [list(table) for table in tables]
    barred: dict[tuple[int, int], int] = {}
    step = gained = trials = 0
    while fewest and step - gained < _STEPS and trials < _TRIALS:
        step += 1
        clashes = [(at, bot) for at, table in enumerate(tables) for bot in table if any(counts[bot][b] for b in table)]
        offers = [
            (
                meetings.change(tables[here], bot, rival) + meetings.change(tables[there], rival, bot),
                abs(points[bot] - points[rival]),
                abs(bot - rival),
                (here, bot, there, rival),
            )
            for here, bot in clashes[-2 * seats :]
            for there in range(max(here - _REACH, 0), min(here + _REACH, len(tables)))
            if there != here and barred.get((bot, there), 0) < step
            for rival in tables[there]
            if barred.get((rival, here), 0) < step
        ]
        trials += len(offers)
        if not offers:
            continue
        change, _, _, (here, bot, there, rival) = min(offers)
        for at, leaving, coming in ((here, bot, rival), (there, rival, bot)):
            tables[at][tables[at].index(leaving)] = coming
            barred[leaving, at] = step + _REST
        repeats += change
        if repeats < fewest:
            best, fewest, gained = [list(table) for table in tables], repeats, step
    return best

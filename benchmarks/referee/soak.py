"""Memory, and the cost of a match, as a ladder's results pile up. The peer is the same run's own second stretch."""

import re
from importlib.resources import files

from benchmarks.referee import servers
from benchmarks.referee.load import playing

BOTS, SEATS, STREAMS = 8, 2, 4
STRETCHES = 10
MOST_GROWTH, MOST_DEARER = 1.03, 1.25


async def measure(matches: int) -> bool:
    """Print a row for each tenth, and return whether the last is like the second. The first pays for starting."""
    # One round of four cards, so that it is many matches that are measured and not many moves.
    house = (files("hustings.election") / "house.toml").read_text()
    edition = re.sub(r"(max_rounds|copies) = \d+", r"\1 = 1", house).replace("quorum = 3", "quorum = 4")
    print("| Matches stored | Runner's MiB | Its ms a match | Fits' MiB | Their ms a match |\n|---|---|---|---|---|")
    rows = []
    with servers.referee(f'game = "election"\nformat = "ladder"\nplayers = {SEATS}', BOTS, edition) as server:
        async with playing(server, STREAMS) as tally:
            for stretch in range(1, STRETCHES + 1):
                before, busy, fitting = tally.seats_ended, server.busy(), server.others_busy()
                goal = SEATS * matches * stretch // STRETCHES
                await tally.until(lambda: tally.seats_ended >= goal, 600)  # noqa: B023 - used at once
                played = (tally.seats_ended - before) / SEATS
                tally.arrivals.clear()
                rows.append((server.memory(), 1000 * (server.busy() - busy) / played))
                fits = f"{server.others_memory():.0f} | {1000 * (server.others_busy() - fitting) / played:.2f}"
                print(f"| {goal // SEATS:,} | {rows[-1][0]:.1f} | {rows[-1][1]:.1f} | {fits} |", flush=True)
    growth, dearer = (last / second for last, second in zip(rows[-1], rows[1], strict=True))
    print(f"\nThe last stretch has {growth:.3f} times the second's memory, and {dearer:.2f} times its cost a match.")
    return not tally.faults and growth <= MOST_GROWTH and dearer <= MOST_DEARER

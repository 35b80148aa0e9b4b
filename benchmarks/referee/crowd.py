"""A thousand bots, each on a connection of its own, in 250 matches of London for four at once."""

import time

from benchmarks.clocks import measure as sum_up
from benchmarks.referee import servers
from benchmarks.referee.load import playing
from hustings_tournament.store import Store

BOTS, SEATS = 1000, 4
THINKING = 0.1
MOST_MIB = 500
SETTINGS = f"""
game = "london"
players = {SEATS}
format = "swiss"
rounds = 1
deals = 1
clock = {{ move = "1s", bank = "0s", grace = "0s" }}
"""


async def measure() -> bool:
    """Play until each bot has ended about one match. Return whether none had a fault, and the memory sufficed."""
    peak = whole = 0.0
    with servers.referee(SETTINGS, BOTS) as server:

        def has_ended() -> bool:
            nonlocal peak, whole
            peak, whole = max(peak, server.memory()), max(whole, server.memory() + server.others_memory())
            return tally.seats_ended >= 1.1 * BOTS

        async with playing(server, 1, THINKING) as tally:
            began, busy = time.monotonic(), server.busy()
            await tally.until(has_ended, 480)
            load = (server.busy() - busy) / (time.monotonic() - began)
        with Store.open(server.folder / "hustings-data" / "hustings.db", create=False) as store:
            records = store.records(store.tournaments()[0].id, first=1, last=BOTS)
    with servers.bare(tally.turns, BOTS) as server:
        async with playing(server, 1, SEATS * THINKING) as quiet:
            await quiet.until(lambda: len(quiet.arrivals) > 20 * BOTS, 60)
            bare = server.memory()
    figures = sum_up(records)
    print(f"{tally.connected:,} bots, {figures.at_once} matches at once, {len(records)} ended, {figures.moves:,} moves")
    print(f"{tally.faults} faults. Charged: median {figures.median * 1000:.0f} ms, ", end="")
    print(f"99th percentile {figures.p99 * 1000:.0f} ms, longest {figures.longest * 1000:.0f} ms")
    print(f"The runner took {load:.0%} of a core, and {peak:.0f} MiB: {peak / bare:.1f} times the peer's {bare:.0f}")
    print(f"With the process that fits ratings, {whole:.0f} MiB")
    return not tally.faults and whole < MOST_MIB and figures.at_once == BOTS // SEATS

"""Round trips a second with 64 streams, and the time of one alone."""

import asyncio
import statistics
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from benchmarks.referee import servers
from benchmarks.referee.load import playing
from benchmarks.referee.servers import Server

GAMES = ("london", "election")
STREAMS = 64
WARMING_SECONDS, SECONDS = 2.5, 4.0
LEAST_SHARE, MOST_DELAY = 0.75, 1.5


@dataclass(frozen=True)
class Spell:
    """Some seconds of play."""

    rate: float
    median: float
    """Seconds from one turn to the next."""
    cost: float
    """The server's processor seconds for each."""
    turns: list[bytes]


async def spell(server: Server, streams: int, *, has_matches: bool = False) -> Spell:
    """Play for a while with so many streams for each bot."""
    async with playing(server, streams) as tally:
        if has_matches:  # The first result starts the process that fits ratings, which is no part of steady play.
            await tally.until(lambda: bool(server.process.children()), 60)
        await asyncio.sleep(WARMING_SECONDS)
        tally.arrivals.clear()
        began, busy = time.perf_counter(), server.busy()
        await tally.until(lambda: time.perf_counter() - began > SECONDS, 2 * SECONDS)
        count, seconds, busy = len(tally.arrivals), time.perf_counter() - began, server.busy() - busy
    if tally.faults:
        raise RuntimeError("a bot had a fault, so this was not ordinary play")
    median = statistics.median(later - earlier for earlier, later in pairwise(tally.arrivals))
    return Spell(count / seconds, median, busy / count, tally.turns)


async def pair(game: str, streams: int) -> tuple[Spell, Spell]:
    """Return the referee's spell and the peer's. For one stream, the referee has a match whose two take turns."""
    with servers.referee(f'game = "{game}"\ndeals = 2000', bots=2) as server:
        ours = await spell(server, max(1, streams // 2), has_matches=True)
    with servers.bare(ours.turns, bots=min(streams, 2)) as server:
        return ours, await spell(server, max(1, streams // 2))


async def measure(rounds: int) -> bool:
    """Print the table, and return whether each target is met."""
    print("| | Bare | Referee | Ratio |\n|---|---|---|---|")
    met = []
    for game in GAMES:
        many = [await pair(game, STREAMS) for _ in range(rounds)]
        one = [await pair(game, 1) for _ in range(rounds)]
        size = statistics.mean(map(len, many[0][0].turns))
        name = game.title()
        share = _row(f"{name}: round trips a second, {STREAMS} streams", [(a.rate, b.rate) for a, b in many])
        _row(f"{name}: the server's µs for each, of {size:.0f} bytes", [(a.cost * 1e6, b.cost * 1e6) for a, b in many])
        delay = _row(f"{name}: median µs, one stream", [(a.median * 1e6, b.median * 1e6) for a, b in one])
        met += [share >= LEAST_SHARE, delay <= MOST_DELAY]
    return all(met)


def _row(label: str, pairs: Sequence[tuple[float, float]]) -> float:
    ours, theirs = map(statistics.median, zip(*pairs, strict=True))
    ratios = [one / other for one, other in pairs]
    ratio = statistics.median(ratios)
    print(f"| {label} | {theirs:,.0f} | {ours:,.0f} | {ratio:.2f} ({min(ratios):.2f}–{max(ratios):.2f}) |", flush=True)
    return ratio

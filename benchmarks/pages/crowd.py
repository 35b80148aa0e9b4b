"""Whether 200 spectators cost a bot a strike, and how far their standings trail the results.

The peer is the same tournament with no one watching. Run as a module, this is the spectators' process.
"""

import asyncio
import contextlib
import functools
import gzip
import json
import math
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks import clocks

SPECTATORS = 200
AT_ONCE, DEALS = 10, 15
MOST_BEHIND = 5.0
"""In seconds, from the end of any match until any spectator's standings count it."""


@dataclass
class Spectator:
    """What one was sent."""

    pages: list[tuple[float, float, int]] = field(default_factory=list)
    """When each was asked for, when it had come, and how many matches it counted."""
    moves: int = 0

    def behind(self, ends: Sequence[float]) -> list[float]:
        """Return how long each result took to reach it, given when the matches ended, in order."""
        return [
            min((came for _, came, played in self.pages if played >= count), default=math.inf) - end
            for count, end in enumerate(ends, 1)
        ]


async def ask(url: str) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    address = urlsplit(url)
    reader, writer = await asyncio.open_connection(address.hostname, address.port, limit=1 << 22)
    head = "host: here\r\naccept-encoding: gzip\r\nconnection: close"
    writer.write(f"GET {address.path} HTTP/1.1\r\n{head}\r\n\r\n".encode())
    return reader, writer


@functools.cache
def matches_played(page: bytes) -> int:
    (count,) = re.findall(rb'<progress max="\d+" value="(\d+)"', gzip.decompress(page))
    return int(count)


async def follow_standings(url: str, spectator: Spectator) -> None:
    """As an open page does: it fetches itself whenever the stream says that it has changed."""
    stream, held = await ask(f"{url}events")
    with contextlib.closing(held):
        async for line in stream:
            if line.startswith(b"data:"):
                asked = time.time()
                reader, writer = await ask(url)
                with contextlib.closing(writer):
                    head, _, page = (await reader.read()).partition(b"\r\n\r\n")
                if head.startswith(b"HTTP/1.1 200"):
                    spectator.pages.append((asked, time.time(), matches_played(page)))


async def watch_live(url: str, spectator: Spectator) -> None:
    """One match after another."""
    while True:
        stream, held = await ask(url)
        with contextlib.closing(held):
            async for line in stream:
                spectator.moves += line.count(b'"words"')


async def spectate(url: str, report: Path) -> None:
    """Until the server has gone."""
    followers, watchers = ([Spectator() for _ in range(SPECTATORS // 2)] for _ in range(2))
    endings = await asyncio.gather(
        *(follow_standings(url, it) for it in followers),
        *(watch_live(f"{url}live/frames?channel={place % 4 + 1}", it) for place, it in enumerate(watchers)),
        return_exceptions=True,
    )
    if failures := [it for it in endings if it is not None and not isinstance(it, OSError)]:
        raise failures[0]
    await asyncio.to_thread(report.write_text, json.dumps([list(map(asdict, it)) for it in (followers, watchers)]))


def measure() -> bool:
    """Print the figures, and return whether there was no strike, and every spectator was kept up to date."""
    alone = clocks.measure(clocks.play(AT_ONCE, DEALS))
    with tempfile.TemporaryDirectory() as name:
        report = Path(name) / "spectators.json"
        records = clocks.play(AT_ONCE, DEALS, [sys.executable, "-m", __name__, str(report)])
        followers, watchers = ([Spectator(**it) for it in half] for half in json.loads(report.read_text()))
    watched = clocks.measure(records)
    print("\n| Spectators | Moves | Strikes | Median charged | 99th percentile | Longest |\n|---|---|---|---|---|---|")
    for count, it in ((0, alone), (SPECTATORS, watched)):
        times = " | ".join(f"{1000 * seconds:.1f} ms" for seconds in (it.median, it.p99, it.longest))
        print(f"| {count} | {it.moves:,} | {it.strikes} | {times} |")
    ends = sorted(record.started.timestamp() + record.seconds for record in records)
    behind = [seconds for it in followers for seconds in it.behind(ends)]
    waits = [1000 * (came - asked) for it in followers for asked, came, _ in it.pages] or [math.inf]
    print(f"\n{len(waits):,} pages, in a median of {statistics.median(waits):.0f} ms and at most {max(waits):.0f} ms.")
    print(f"Each of {len(ends)} results was on them in {statistics.median(behind):.1f} s, at most {max(behind):.1f} s.")
    print(f"{sum(it.moves for it in watchers):,} live moves, and at least {min(it.moves for it in watchers):,} each.")
    return not watched.strikes and max(behind) < MOST_BEHIND and all(it.moves for it in watchers)


if __name__ == "__main__":
    asyncio.run(spectate(f"{sys.argv[2]}/t/clocks/", Path(sys.argv[1])))

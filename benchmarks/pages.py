"""The pages: how soon each answers with 100,000 matches stored, and whether 200 spectators cost a bot a strike.

The peers, in the same run, are a bare Starlette route and the same tournament with no one watching. Everything stays
on loopback. It exits with 1 if a page takes 200 ms, or there is a strike.

    python -m benchmarks.pages [answers] [crowd] [--matches N]
"""

import argparse
import asyncio
import contextlib
import http.client
import json
import random
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import uvicorn
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route

from benchmarks import clocks
from benchmarks.store import played
from hustings_service.schedule.options import Address
from hustings_tournament.records import MatchRecord, Pairing
from hustings_tournament.secret import Secret
from hustings_tournament.spec import parse_tournament
from hustings_tournament.store import Store

LIMIT = 0.2
ROUNDS = 3
SPECTATORS = 200
AT_ONCE, DEALS = 10, 10
PAGES = {
    "Standings": "",
    "Matches, page 1": "matches-1",
    "Matches, page 20": "matches-20",
    "A bot": "bots/bot0",
    "Its worst defeats in one seat": "bots/bot1?order=worst&seat=1",
    "A replay's page": "matches/{round}",
    "That replay's data": "matches/{round}.json.gz",
}
BARE, NOT_A_PAGE = "A bare Starlette route", "That replay's data"


def fill(path: Path, bots: int, matches: int) -> MatchRecord:
    """Store a ladder of London for three. Its rows are copies of one real match's, with other bots and ranks."""
    field = [{"name": f"bot{number}", "remote": True} for number in range(bots)]
    content = {"name": "Big", "game": "london", "players": 3, "format": "ladder", "bots": field}
    tournament, secret, dice = parse_tournament(content, folder=Path(), source="big"), Secret.fresh(), random.Random(1)
    record = played(tournament.load_game(), secret, Pairing(1, ("bot0", "bot1", "bot2"), 1))
    with Store.open(path) as store:
        store.add_match(store.create_tournament(tournament, secret).id, record)
    seats = []
    for number in range(2, matches + 1):
        table = dice.sample(range(1, bots + 1), 3)
        scores = [round(dice.gauss(60 - 40 * bot / bots, 20)) for bot in table]
        ranks = [1 + sum(other > score for other in scores) for score in scores]
        seats += [(number, seat, *row) for seat, row in enumerate(zip(table, ranks, scores, strict=True))]
    numbers = [(number,) for number in range(2, matches + 1)]
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        database.executemany("INSERT INTO bots (name) VALUES (?)", [(bot["name"],) for bot in field[3:]])
        same = "attempt, round, period, started, seconds, referee_lag FROM matches WHERE id = 1"
        database.executemany(f"INSERT INTO matches SELECT ?1, 1, ?1, ?1, {same}", numbers)
        same = "replay, move_seconds, notes FROM replays WHERE match_id = 1"
        database.executemany(f"INSERT INTO replays SELECT ?, {same}", numbers)
        same = "strikes, forfeited, version, clock, params, faults, outages, content_hash FROM seats"
        database.executemany(f"INSERT INTO seats SELECT ?, ?, ?, ?, ?, {same} WHERE match_id = 1 AND seat = 0", seats)
    return record


@contextlib.contextmanager
def server(folder: Path, *words: str) -> Iterator[tuple[str, int]]:
    """Yield the address that a command logs, and its process's id."""
    process = subprocess.Popen([sys.executable, "-m", *words], stderr=subprocess.PIPE, cwd=folder)
    with process:
        try:
            assert process.stderr is not None
            yield next(json.loads(line)["url"] for line in process.stderr if b'"url"' in line), process.pid
        finally:
            process.kill()


@contextlib.contextmanager
def asking(url: str) -> Iterator[http.client.HTTPResponse]:
    with contextlib.closing(http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)) as connection:
        connection.request("GET", "/" + url.split("/", 3)[3], headers={"accept-encoding": "gzip"})
        yield connection.getresponse()


def seconds_for(url: str) -> float:
    began = time.perf_counter()
    with asking(url) as response:
        response.read()
    assert response.status == 200, url
    return time.perf_counter() - began


@contextlib.contextmanager
def browsing(url: str, bots: int) -> Iterator[list[float]]:
    """Ask for a new page of some bot's matches a few times a second, and yield the list of their times."""
    times: list[float] = []
    done = threading.Event()

    def browse() -> None:
        while not done.wait(0.3):
            page, bot = divmod(len(times), bots)
            times.append(seconds_for(f"{url}bots/bot{bot}?page={page + 2}"))

    with ThreadPoolExecutor(1) as thread:
        reader = thread.submit(browse)
        try:
            yield times
        finally:
            done.set()
        reader.result()


def time_answers(bots: int, matches: int, bare: str) -> dict[str, list[float]]:
    """Each page is asked for once in each edition, so none is cached. Another reader goes on through the fits."""
    times = defaultdict(list)
    with tempfile.TemporaryDirectory() as name:
        path = Path(name) / "hustings.db"
        record = fill(path, bots, matches)
        with server(path.parent, "hustings_service", "serve", "--data", name) as (url, pid), Store.open(path) as store:
            first = seconds_for(f"{url}/t/big/")
            with asking(f"{url}/t/big/events") as stream, browsing(f"{url}/t/big/", bots) as meanwhile:
                stamps = (line for line in stream if line.startswith(b"data:"))
                next(stamps)
                for round_ in range(1, ROUNDS + 1):
                    number = matches + round_
                    store.add_match(1, replace(record, pairing=replace(record.pairing, number=number, deal=number)))
                    next(stamps)
                    times[BARE].append(seconds_for(f"{bare}/"))
                    for title, page in PAGES.items():
                        times[title].append(seconds_for(f"{url}/t/big/{page.format(round=round_)}"))
            times["Other bots' pages, all through the fits"] = meanwhile
            pages = next(it for it in psutil.Process(pid).children() if "hustings_service.web.site" in it.cmdline())
            print(f"{bots:,} bots: the first reader waited {first:.1f} s; {pages.memory_info().rss >> 20} MiB.")
    return times


def answers(matches: int) -> bool:
    with server(Path.cwd(), "benchmarks.pages", "--bare") as (bare, _):
        seconds_for(f"{bare}/")
        fields = [time_answers(bots, matches, bare) for bots in (4, 1000)]
    print("\n| Median, and slowest | 4 bots | 1,000 bots |\n|---|---|---|")
    for title in fields[0]:
        cells = []
        for times in fields:
            median, peer = statistics.median(times[title]), statistics.median(times[BARE])
            cells.append(f"{1000 * median:.1f} ms ({median / peer:.0f}×), {1000 * max(times[title]):.1f} ms")
        print(f"| {title} | {' | '.join(cells)} |")
    return all(max(each) < LIMIT for times in fields for title, each in times.items() if title != NOT_A_PAGE)


async def spectate(url: str, number: int, counts: Counter[str]) -> None:
    """Half do as an open page of standings does, and half watch one live match after another."""
    address = urlsplit(url)

    async def ask(path: str) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        reader, writer = await asyncio.open_connection(address.hostname, address.port, limit=1 << 22)
        head = "host: here\r\naccept-encoding: gzip\r\nconnection: close"
        writer.write(f"GET /t/clocks/{path} HTTP/1.1\r\n{head}\r\n\r\n".encode())
        return reader, writer

    with contextlib.suppress(OSError):
        while True:
            stream, held = await ask("events" if number % 2 else f"frames-{number // 2 % 4 + 1}")
            async for line in stream:
                if line.startswith(b"data:") and number % 2:
                    page, writer = await ask("")
                    counts["pages"] += (await page.read()).startswith(b"HTTP/1.1 200")
                    writer.close()
                elif line.startswith(b"data:"):
                    counts["moves"] += line.count(b'"words"')
            held.close()


async def gather_a_crowd(url: str, report: Path) -> None:
    counts = Counter[str]()
    crowd = asyncio.gather(*(spectate(url, number, counts) for number in range(SPECTATORS)))
    while not (await asyncio.wait([crowd], timeout=1))[0]:
        await asyncio.to_thread(report.write_text, json.dumps(counts))


def crowd() -> bool:
    with tempfile.TemporaryDirectory() as name:
        report = Path(name) / "counts.json"
        alone = clocks.measure(clocks.play(AT_ONCE, DEALS))
        audience = [sys.executable, "-m", "benchmarks.pages", "--report", str(report), "--watch"]
        watched = clocks.measure(clocks.play(AT_ONCE, DEALS, audience))
        counts = Counter(json.loads(report.read_text()))
    print("\n| Spectators | Moves | Strikes | Median charged | 99th percentile | Longest |\n|---|---|---|---|---|---|")
    for count, it in ((0, alone), (SPECTATORS, watched)):
        times = " | ".join(f"{1000 * seconds:.1f} ms" for seconds in (it.median, it.p99, it.longest))
        print(f"| {count} | {it.moves:,} | {it.strikes} | {times} |")
    print(f"\nThey were sent {counts['pages']:,} pages and {counts['moves']:,} moves.")
    return not watched.strikes and min(counts["pages"], counts["moves"]) >= SPECTATORS


def serve_bare() -> None:
    listener = Address().bind("")
    print(json.dumps({"url": f"http://{Address(port=listener.getsockname()[1])}"}), file=sys.stderr, flush=True)
    application = Starlette(routes=[Route("/", PlainTextResponse("Hello"))])
    uvicorn.Server(uvicorn.Config(application, log_config=None, access_log=False)).run([listener])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["answers", "crowd"], metavar="answers | crowd")
    parser.add_argument("--matches", type=int, default=100_000)
    parser.add_argument("--bare", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("--watch", help=argparse.SUPPRESS)
    parser.add_argument("--report", type=Path, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.bare:
        serve_bare()
    elif given.watch:
        asyncio.run(gather_a_crowd(given.watch, given.report))
    elif set(given.parts) - {"answers", "crowd"}:
        parser.error("the parts are answers and crowd")
    else:
        passed = [answers(given.matches) if part == "answers" else crowd() for part in given.parts]
        sys.exit(not all(passed))


if __name__ == "__main__":
    main()

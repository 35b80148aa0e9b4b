"""How soon each page answers with 100,000 matches stored.

The peer is a bare Starlette route. Run as a module, this is its server.
"""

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
from collections import defaultdict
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

from benchmarks.store import played
from hustings_service.options import Address
from hustings_service.web.site.routes import FRAMES_A_PART
from hustings_tournament.records import Pairing
from hustings_tournament.secret import Secret
from hustings_tournament.spec import parse_tournament
from hustings_tournament.store import Store

LIMIT = 0.2
ROUNDS = 5
PAGES = {
    "Standings": "",
    "Matches, page 1": "matches",
    "Matches, page 20": "matches?page=20",
    "A bot": "bots/bot0",
    "Its worst defeats in one seat": "bots/bot1?order=worst&seat=1",
    "A replay's page": "matches/{round}",
    "The first part of its data": "matches/{round}.json.gz",
    "Its fourth part": f"matches/{{round}}.json.gz?from={3 * FRAMES_A_PART}",
}
BARE = "A bare Starlette route"


def fill(path: Path, bots: int, matches: int) -> None:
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
        same = "attempt, round, period, started, seconds, referee_lag, node, NULL FROM matches WHERE id = 1"
        database.executemany(f"INSERT INTO matches SELECT ?1, 1, ?1, ?1, {same}", numbers)
        same = "replay, move_seconds, notes FROM replays WHERE match_id = 1"
        database.executemany(f"INSERT INTO replays SELECT ?, {same}", numbers)
        same = "strikes, forfeited, version, clock, params, faults, outages, content_hash, cpu_seconds FROM seats"
        database.executemany(f"INSERT INTO seats SELECT ?, ?, ?, ?, ?, {same} WHERE match_id = 1 AND seat = 0", seats)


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
def asking(url: str, accept: str = "*/*") -> Iterator[http.client.HTTPResponse]:
    with contextlib.closing(http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)) as connection:
        connection.request("GET", "/" + url.split("/", 3)[3], headers={"accept": accept, "accept-encoding": "gzip"})
        yield connection.getresponse()


def seconds_for(url: str, accept: str = "*/*", status: int = 200) -> float:
    began = time.perf_counter()
    with asking(url, accept) as response:
        response.read()
    assert response.status == status, (url, response.status)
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


def time_answers(path: Path, bots: int, bare: str) -> dict[str, list[float]]:
    """Each page is asked for once after each update, so none is cached. Another reader goes on through the fits."""
    times = defaultdict(list)
    command = "hustings_service", "serve", "--data", str(path.parent)
    with Store.open(path) as store, server(path.parent, *command) as (url, pid):
        record, matches = store.match(1, 1), store.count_matches(1)
        told = seconds_for(f"{url}/t/big/", "text/html", 202)
        first = told + seconds_for(f"{url}/t/big/")
        with asking(f"{url}/t/big/events") as stream, browsing(f"{url}/t/big/", bots) as meanwhile:
            stamps = (line for line in stream if line.startswith(b"data:"))
            next(stamps)
            for round_ in range(1, ROUNDS + 1):
                number = matches + round_
                store.add_match(1, replace(record, pairing=replace(record.pairing, number=number, deal=number)))
                next(_ for _ in stamps if is_shown(f"{url}/t/big/matches/{number}"))
                times[BARE].append(seconds_for(f"{bare}/"))
                for title, page in PAGES.items():
                    times[title].append(seconds_for(f"{url}/t/big/{page.format(round=round_)}"))
        times["Other bots' pages, all through the fits"] = meanwhile
        pages = next(it for it in psutil.Process(pid).children() if "hustings_service.web.site" in it.cmdline())
        waits = f"the first reader was asked to wait after {told:.1f} s, and had the standings after {first:.1f} s"
        held = sum(it.memory_info().rss for it in [pages, *pages.children()]) >> 20
        print(f"{bots:,} bots: {waits}; {len(meanwhile)} other pages; {held} MiB with the ratings' process.")
    return times


def is_shown(url: str) -> bool:
    with asking(url) as response:
        return response.status == 200


def measure(matches: int, keep: Path | None) -> bool:
    """Print the figures, and return whether every answer came in time."""
    fields = []
    with server(Path.cwd(), __name__) as (bare, _):
        seconds_for(f"{bare}/")
        for bots in (4, 1000):
            with tempfile.TemporaryDirectory() as name:
                path = (keep or Path(name)).resolve() / f"{bots}-bots-{matches}-matches" / "hustings.db"
                if not path.exists():
                    fill(path, bots, matches)
                fields.append(time_answers(path, bots, bare))
    print("\n| Median, and slowest | 4 bots | 1,000 bots |\n|---|---|---|")
    for title in fields[0]:
        cells = []
        for times in fields:
            median, peer = statistics.median(times[title]), statistics.median(times[BARE])
            cells.append(f"{1000 * median:.1f} ms ({median / peer:.0f}×), {1000 * max(times[title]):.1f} ms")
        print(f"| {title} | {' | '.join(cells)} |")
    return all(max(each) < LIMIT for times in fields for each in times.values())


def serve_bare() -> None:
    listener = Address().bind("")
    print(json.dumps({"url": f"http://{Address(port=listener.getsockname()[1])}"}), file=sys.stderr, flush=True)
    application = Starlette(routes=[Route("/", PlainTextResponse("Hello"))])
    uvicorn.Server(uvicorn.Config(application, log_config=None, access_log=False)).run([listener])


if __name__ == "__main__":
    serve_bare()

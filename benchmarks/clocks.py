"""Fair clocks under load: fifty matches at once, at 100 ms a move and no bank, between remote bots that sleep 20 ms.

The peer is the same tournament played one match at a time, in the same run. Everything stays on loopback.

    python -m benchmarks.clocks
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hustings_bots import Bot, Turn, run
from hustings_tournament.records import MatchRecord
from hustings_tournament.store import Store

AT_ONCE = 50
SLEEP = 0.02
TIME_LIMIT = 300
CUP = """
name = "Clocks"
game = "london"
deals = {deals}
clock = {{ move = "100ms", bank = "0s", grace = "0s" }}
bots = [{{ name = "a", remote = true }}, {{ name = "b", remote = true }}]
"""


class Sleeper(Bot):
    """Reads its view, as a real bot would."""

    def move(self, turn: Turn) -> int:
        assert turn.view.seat == self.seat
        time.sleep(SLEEP)
        return turn.suggest("random")


@dataclass(frozen=True)
class Figures:
    """Of one tournament."""

    at_once: int
    moves: int
    strikes: int
    median: float
    p99: float
    longest: float


def play(streams: int, deals: int, audience: Sequence[str] = ()) -> list[MatchRecord]:
    """Run the tournament with the real command, and each bot in a process of its own.

    `audience` is a command to run meanwhile, which is given the address of the pages, and ends when they do.
    """
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "cup.toml").write_text(CUP.format(deals=deals))
        command = [sys.executable, "-m", "hustings_service", "run", "cup.toml", "--json"]
        server = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        processes = [server]
        try:
            assert server.stderr is not None
            url = next(it["url"] for it in map(json.loads, server.stderr) if it["event"] == "tournament started")
            spectators = [subprocess.Popen([*audience, url])] if audience else []
            processes += spectators
            for file in (folder / "hustings-tokens").glob("bot-*.env"):
                settings = dict(line.split("=", 1) for line in file.read_text().splitlines())
                bot = [sys.executable, "-m", "benchmarks.clocks", str(streams)]
                processes.append(subprocess.Popen(bot, env=os.environ | settings))
            server.communicate(timeout=TIME_LIMIT)
            for process in spectators:
                process.wait(TIME_LIMIT)
        finally:
            for process in processes:
                process.kill()
                process.wait()
        with Store.open(folder / "hustings-data" / "hustings.db") as store:
            (stored,) = store.tournaments()
            return [store.match(stored.id, summary.number) for summary in store.summaries(stored.id)]


def measure(records: list[MatchRecord]) -> Figures:
    """Sum up what the bots were charged."""
    times = sorted(seconds for record in records for seconds in record.move_seconds if seconds is not None)
    spans = [(record.started.timestamp(), record.started.timestamp() + record.seconds) for record in records]
    at_once = max(sum(start <= moment + 0.01 < end for start, end in spans) for moment, _ in spans)
    strikes = sum(seat.strikes for record in records for seat in record.seats)
    return Figures(at_once, len(times), strikes, statistics.median(times), times[len(times) * 99 // 100], times[-1])


def main() -> None:
    """Print both tournaments' figures, and exit with 1 if there was a strike."""
    alone, crowd = measure(play(1, 1)), measure(play(AT_ONCE, AT_ONCE))
    print(
        "| Matches at once | Moves | Strikes | Median charged | 99th percentile | Longest |\n|---|---|---|---|---|---|"
    )
    for it in (alone, crowd):
        times = " | ".join(f"{1000 * seconds:.1f} ms" for seconds in (it.median, it.p99, it.longest))
        print(f"| {it.at_once} | {it.moves:,} | {it.strikes} | {times} |")
    print(f"\nThe median move is charged {crowd.median / alone.median:.2f} times as much in the crowd.")
    sys.exit(bool(alone.strikes or crowd.strikes))


if __name__ == "__main__":
    if len(sys.argv) > 1:
        run(Sleeper, streams=int(sys.argv[1]), patience=5)
    else:
        main()

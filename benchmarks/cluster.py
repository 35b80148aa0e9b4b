"""What Ray costs a tournament: matches a second on a cluster of two nodes, and the memory of a worker.

The peer is the same tournament with as many tables and no cluster, in the same run. Both nodes are on this machine, in
a namespace with nothing but loopback, so bots sleep in place of thinking. It needs `bwrap`.

    python -m benchmarks.cluster
"""

import contextlib
import sys
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.sealed_ray import nodes, run_sealed
from hustings_service import run_tournament
from hustings_tournament.records import MatchRecord

_BOT = """
import time
from hustings_bots import Bot, run

class Sleeper(Bot):
    def move(self, turn):
        time.sleep(self.params["sleep"])
        return turn.suggest("random")

run(Sleeper)
"""
CASES = ((0.0, 1, 6), (0.01, 2, 3))
"""The seconds of a move, the tables, and the deals."""


def play(folder: Path, sleep: float, tables: int, deals: int, ray: str | None) -> tuple[float, list[int]]:
    """Return the matches a second from the start of the first until the last is stored, and workers' memory."""
    spans: list[tuple[float, float]] = []
    memory: list[int] = []
    bot = {"command": "python bot.py", "cwd": str(folder / "bot"), "params": {"sleep": sleep}}
    content = {"name": "Spread", "game": "london", "seed": 1, "deals": deals, "cores": tables}

    def note(record: MatchRecord) -> None:
        assert not any(seat.faults for seat in record.seats)
        spans.append((record.started.timestamp(), time.time()))
        if len(spans) == 2 * deals:
            memory.extend(_workers_memory())

    run_tournament(content | {"bots": [{"name": name, **bot} for name in "ab"]}, ray=ray, on_match=note)
    return len(spans) / (spans[-1][1] - min(spans)[0]), memory


def _workers_memory() -> list[int]:
    found = []
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            if "HustingsWorker" in "".join(process.cmdline()):
                found.append(process.memory_info().rss)
    return found


def measure() -> None:
    """Print a line for each case."""
    with tempfile.TemporaryDirectory() as name, nodes(folder := Path(name)) as cluster:
        (folder / "bot").mkdir()
        (folder / "bot" / "bot.py").write_text(_BOT)
        for node in ("first", "second"):
            cluster.start(node, cpus=1, RAY_worker_niceness="0")
        for sleep, tables, deals in CASES:
            local, _ = play(folder, sleep, tables, deals, None)
            spread, memory = play(folder, sleep, tables, deals, cluster.address)
            print(
                f"{sleep * 1000:.0f} ms a move, {tables} at once: {local:.2f} matches/s locally, {spread:.2f} on Ray "
                f"({spread / local:.2f}×); {len(memory)} workers of at most {max(memory) >> 20} MiB"
            )


if __name__ == "__main__":
    if sys.argv[1:] == ["sealed"]:
        measure()
    else:
        sys.exit(run_sealed([sys.executable, "-m", "benchmarks.cluster", "sealed"]).returncode)

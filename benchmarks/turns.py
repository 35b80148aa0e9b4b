"""Equal thinking: what a submission gets done in 100 ms beside a bot that burns processor time, and with four threads.

It exits with 1 if the hog takes a twentieth of its rivals' work, or if the threads gain as much.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from hustings_service import run_tournament
from hustings_tournament.records import MatchRecord

TOLERANCE = 0.05
THINKER = """
import hashlib, threading, time
from hustings_bots import Bot, run

def work(until, done):
    block = bytes(1 << 16)
    while time.monotonic() < until:
        done.append(hashlib.sha256(block))  # which lets other threads run

class Thinker(Bot):
    def start(self):
        self.moves = 0

    def move(self, turn):
        self.moves += 1
        if self.moves <= 6:
            until, done = time.monotonic() + 0.1, []
            threads = [threading.Thread(target=work, args=(until, done)) for _ in range(THREADS)]
            [each.start() for each in threads], [each.join() for each in threads]
            turn.note(str(len(done)))
        return turn.suggest("random")

run(Thinker)
"""
THIRD = """
import subprocess, sys
from hustings_bots import Bot, run

BURN = "import time\\nend = time.time() + 60\\nwhile time.time() < end: pass"
burners = []

class Third(Bot):
    def move(self, turn):
        return turn.suggest("random")

    def end(self, result):
        while len(burners) < BURNERS:
            burners.append(subprocess.Popen([sys.executable, "-S", "-c", BURN], start_new_session=True))

run(Third)
"""


def work_done(*, cores: int, burners: int = 0, threads: int = 1) -> float:
    """Return the mean count of two thinkers' moves, in a round robin with a third bot that has so many burners."""
    bots = {"a-third": f"BURNERS = {burners}{THIRD}"} | dict.fromkeys(("one", "two"), f"THREADS = {threads}{THINKER}")
    records: list[MatchRecord] = []
    with tempfile.TemporaryDirectory() as folder:
        for name, code in bots.items():
            Path(folder, name).mkdir()
            Path(folder, name, "bot.py").write_text(code)
            Path(folder, name, "bot.toml").write_text('command = "python bot.py"')
        content = {"name": "Turns", "game": "london", "folders": f"{folder}/*", "deals": 1, "cores": cores}
        run_tournament(content, on_match=records.append)
    return statistics.fmean(int(note.text) for record in records for seat in record.seats for note in seat.notes)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds, is_fair = parser.parse_args().rounds, True
    print("| `cores` | With the hog in the field | With four threads |\n|---|---|---|")
    for cores in (1, 2):
        ratios = []
        for _ in range(rounds):
            alone = work_done(cores=cores)
            ratios.append((work_done(cores=cores, burners=12) / alone, work_done(cores=cores, threads=4) / alone))
        hog, threads = ([each[column] for each in ratios] for column in (0, 1))
        cells = (f"{statistics.median(it):.2f} ({min(it):.2f}–{max(it):.2f})" for it in (hog, threads))
        print(f"| {cores} | {' | '.join(cells)} |", flush=True)
        is_fair &= statistics.median(hog) > 1 - TOLERANCE and statistics.median(threads) < 1 + TOLERANCE
    return int(not is_fair)


if __name__ == "__main__":
    sys.exit(main())

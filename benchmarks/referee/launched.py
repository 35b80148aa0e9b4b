"""Whole tournaments of launched bots that do not think, beside the least that a referee on pipes could do."""

import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from benchmarks.referee import floor
from hustings_tournament.store import Store

GAMES = ("london", "election")
TABLES, SECONDS = 2, 5.0
LEAST_SHARE = 0.8
CUP = """
name = "Launched"
game = "{game}"
deals = {deals}
cores = {tables}
bots = [
    {{ name = "one", command = "python bot.py", protocol = "{protocol}" }},
    {{ name = "two", command = "python bot.py", protocol = "{protocol}" }},
]
"""
READS_JSON = """
import json, random, sys
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] != "end":
        sys.stdout.write(random.choice(message["moves"]) + "\\n" if message["type"] == "turn" else "ready\\n")
        sys.stdout.flush()
"""
READS_MOVES = """
import os, random, sys
for line in sys.stdin.buffer:
    if line.startswith(b'{"type":"turn"'):
        os.write(1, random.choice(line[line.rindex(b"[") + 2 : -4].split(b'","')) + b"\\n")
    elif line.startswith(b'{"type":"start"'):
        os.write(1, b"ready\\n")
"""
CLIENT = """
from hustings_bots import Bot, run

class Dice(Bot):
    def move(self, turn):
        return self.random.choice(turn.moves)

run(Dice)
"""


@dataclass(frozen=True)
class Kind:
    """A bot, and the one that does as little on the floor's pipes."""

    label: str
    protocol: str
    program: str
    on_the_floor: str
    least_share: float = 0.0


KINDS = (
    Kind("`stdio`, parsing every line", "stdio", READS_JSON, READS_JSON, LEAST_SHARE),
    Kind("`stdio`, reading only the moves", "stdio", READS_MOVES, READS_MOVES),
    Kind("Python's gRPC client", "grpc", CLIENT, READS_MOVES),
)


def tournament_rate(game: str, kind: Kind, matches: int) -> tuple[float, float]:
    """Return the moves and the matches a second of `hustings run`, from its first match's start to its last's end."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "bot.py").write_text(kind.program)
        (folder / "cup.toml").write_text(
            CUP.format(game=game, deals=matches // 2, tables=TABLES, protocol=kind.protocol)
        )
        command = [sys.executable, "-m", "hustings_service", "run", "cup.toml"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        with Store.open(folder / "hustings-data" / "hustings.db") as store:
            records = store.records(store.tournaments()[0].id, first=1, last=matches)
    if any(seat.faults for record in records for seat in record.seats):
        raise RuntimeError("a bot had a fault, so this was not ordinary play")
    seconds = max(it.started.timestamp() + it.seconds for it in records) - records[0].started.timestamp()
    return sum(len(record.move_seconds) for record in records) / seconds, len(records) / seconds


async def measure(rounds: int) -> bool:
    """Print the table, and return whether the target is met."""
    print("| Moves a second | Floor | Tournament | Ratio |\n|---|---|---|---|")
    met = []
    for game in GAMES:
        for kind in KINDS:
            matches = round(SECONDS * tournament_rate(game, kind, 20)[1])
            ours, theirs = [], []
            for _ in range(rounds):
                ours.append(tournament_rate(game, kind, matches)[0])
                theirs.append(await floor.rate(game, kind.on_the_floor, TABLES, matches))
            ratios = [one / other for one, other in zip(ours, theirs, strict=True)]
            share = statistics.median(ratios)
            rates = f"{statistics.median(theirs):,.0f} | {statistics.median(ours):,.0f}"
            spread = f"{min(ratios):.2f}–{max(ratios):.2f}"
            print(f"| {game.title()}: {kind.label} | {rates} | {share:.2f} ({spread}) |", flush=True)
            met.append(share >= kind.least_share)
    return all(met)

"""Measures the store, an export and an audit.

python -m benchmarks.store [--store URL] [--matches N] [--pairings N]

A URL must be of an empty database or schema. Without one, the store is a temporary SQLite file.
"""

import argparse
import resource
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from hustings import Game, Replay
from hustings_tournament.audit import audit
from hustings_tournament.export.writer import export
from hustings_tournament.formats import History, next_round
from hustings_tournament.records import Clock, MatchRecord, Pairing, SeatRecord
from hustings_tournament.secret import Secret
from hustings_tournament.spec import Tournament, parse_tournament
from hustings_tournament.store import Store, TournamentState, Witness

MATCHES_PER_DEAL = 30
"""Five bots make ten tables of three, and each plays three rotations."""


@contextmanager
def timed(what: str, count: int = 1) -> Iterator[None]:
    began, busy = time.perf_counter(), time.process_time()
    yield
    wall, own = (
        (end - start) / count * 1000 for end, start in ((time.perf_counter(), began), (time.process_time(), busy))
    )
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    print(f"{what:<36} {wall:>10,.1f} ms, {own:>10,.1f} ms of it on this process's core; peak so far {peak} MiB")


def cup(name: str, matches: int) -> Tournament:
    bots = [{"name": f"bot {number}", "builtin": "random"} for number in range(5)]
    content = {"name": name, "game": "london", "players": 3, "deals": max(matches // MATCHES_PER_DEAL, 1), "bots": bots}
    return parse_tournament(content, folder=Path(), source=name)


def played(game: Game[Any], secret: Secret, pairing: Pairing) -> MatchRecord:
    state = game.new_state(secret.deal_seed(pairing))
    moves = state.playout(pairing.number)
    results = zip(pairing.bots, state.outcome.ranks, state.outcome.scores, strict=True)
    seats = tuple(SeatRecord(bot, "1", rank, score, False, Clock()) for bot, rank, score in results)
    times = tuple(round(move / 70_001, 6) for move in range(moves))
    return MatchRecord(pairing, seats, Replay.of(state), times, datetime.now(UTC), 0.1, 0.0)


def measure_matches(store: Store, matches: int, folder: Path) -> None:
    tournament, secret = cup("Matches", matches), Secret.fresh()
    key, game = store.create_tournament(tournament, secret).id, tournament.load_game()
    schedule = next_round(tournament, History())
    store.add_pairings(key, schedule)
    with timed("play a match out, and keep it", len(schedule)):
        for pairing in schedule:
            store.add_match(key, played(game, secret, pairing))
    with timed("a page of 50 for one bot", 20):
        for _ in range(20):
            store.page(key, after=len(schedule) // 2, limit=50, bot="bot 1")
    store.set_state(key, TournamentState.FINISHED)
    with timed(f"export {len(schedule):,} matches"):
        store.check(key)
        export(store, store.tournaments()[-1], folder)
    with timed("audit them"):
        if any(check.failures for check in audit(folder, {1: secret.commitment})):
            raise SystemExit("the audit failed")
    print(f"the export is {sum(file.stat().st_size for file in folder.rglob('*.*')) >> 20} MiB")


def measure_schedule(store: Store, count: int) -> None:
    key = store.create_tournament(cup("Schedule", 1), Secret.fresh()).id
    tables = [tuple(f"bot {(first + seat) % 5}" for seat in range(3)) for first in range(5)]
    schedule = [Pairing(number + 1, tables[number % 5], number // 3 + 1) for number in range(count)]
    with timed(f"schedule {count:,} matches"):
        store.add_pairings(key, schedule)
    del schedule
    with timed("read them back"):
        store.pairings(key)


def measure_opening(place: str | Path) -> None:
    with timed("open it to read, unchecked", 5):
        for _ in range(5):
            Store.read(place, check=False).close()
    with timed("open it to read", 5):
        for _ in range(5):
            Store.read(place).close()
    if isinstance(place, Path):
        place.touch()
        with timed(f"the same, when something else has changed its {place.stat().st_size >> 20} MiB"):
            Store.read(place).close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--store")
    parser.add_argument("--matches", type=int, default=3000)
    parser.add_argument("--pairings", type=int, default=1_000_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        place, witness = options.store or Path(folder, "store.db"), Witness([Path(folder)], [], print)
        with Store.open(place, witness=witness) as store:
            measure_matches(store, options.matches, Path(folder, "export"))
        measure_opening(place)
        with Store.open(place, witness=witness) as store:
            measure_schedule(store, options.pairings)


if __name__ == "__main__":
    main()

"""Measures the learning environments beside a PettingZoo classic card game, and prints a Markdown table of ratios.

python -m benchmarks.learning [--rounds N] [--seconds S] [--matches M]

A step is one move by the caller, with the observation and mask that follow it. Both sides pay for choosing a random
legal move in numpy, and for dealing again. The peer is whichever of Leduc, Texas hold'em and Hanabi is fastest here,
without its wrappers. Every round times a game and then the peer; the table has the median ratio and the range.
"""

import argparse
import platform
import statistics
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from importlib.metadata import version
from typing import Any

import numpy as np

import hustings
from benchmarks.engine import GAMES, rate
from hustings.learning import BatchEnv

PEERS = ("leduc_holdem", "texas_holdem", "hanabi")
TABLE_SIZES = (2, 4)
STEPS = 200

Work = Callable[[], float]
"""Makes some steps, and returns how many."""


def aec_work(env: Any) -> Work:
    """Return the work of random play in a PettingZoo environment."""
    env, dice = env.unwrapped, np.random.default_rng(1)
    env.reset(seed=1)

    def play() -> float:
        for chance in dice.random(STEPS).tolist():
            legal = np.flatnonzero(env.observe(env.agent_selection)["action_mask"])
            env.step(int(legal[int(chance * len(legal))]))
            if any(env.terminations.values()):
                env.reset()
        return STEPS

    return play


def batch_work(game: hustings.Game[Any], matches: int, opponents: str | None = None) -> Work:
    """Return the work of one step of random play in a batch."""
    env, dice = BatchEnv(game, matches, opponents=opponents), np.random.default_rng(1)
    last, rows = env.reset(1), np.arange(matches + 1) * game.move_count

    def play() -> float:
        nonlocal last
        legal = np.flatnonzero(last.masks)
        starts = np.searchsorted(legal, rows)
        last = env.step(legal[dice.integers(starts[:-1], starts[1:])] - rows[:-1], out=last)
        return matches

    # Rows that start together make the same kind of move at first, which is easier on the processor.
    for _ in range(STEPS):
        play()
    return play


def threaded_work(game: hustings.Game[Any], matches: int) -> Work:
    """Return the work of two threads, each with half of the batch."""
    halves, threads = [batch_work(game, matches // 2) for _ in range(2)], ThreadPoolExecutor(2)
    return lambda: sum(threads.map(lambda half: sum(half() for _ in range(10)), halves))


def cell(work: Work, peer: Work, rounds: int, seconds: float) -> str:
    """Return the median rate, and its ratio to the peer's with the lowest and highest."""
    timed = [(rate(work, seconds), rate(peer, seconds)) for _ in range(rounds)]
    ratios = [own / other for own, other in timed]
    spread = f"{min(ratios):,.0f}–{max(ratios):,.0f}"
    return f"{statistics.median(ratios):,.0f}× ({spread}), {statistics.median(own for own, _ in timed):,.0f}/s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=5, help="ratios taken for each figure (default: 5)")
    parser.add_argument("--seconds", type=float, default=0.2, help="length of one timing (default: 0.2)")
    parser.add_argument("--matches", type=int, default=2048, help="size of a batch (default: 2048)")
    options = parser.parse_args()
    if options.rounds < 1 or options.seconds < 0.001 or options.matches < 2:
        parser.error("--rounds must be at least 1, --seconds at least 0.001, and --matches at least 2")
    if not hustings.compiled:
        parser.error("the engine is not compiled; install a C compiler and run `make setup`")
    try:
        adapter = import_module("hustings.learning.pettingzoo")
        for needed in ("rlcard", "pygame", "shimmy"):
            import_module(needed)
    except ModuleNotFoundError:
        parser.error("PettingZoo's classic games are not installed; `make bench` installs them and runs this")
    peers = {name: aec_work(adapter.pettingzoo.make("aec", f"classic/{name}")) for name in PEERS}
    speeds = {name: max(rate(work, options.seconds) for _ in range(3)) for name, work in peers.items()}
    peer = max(speeds, key=speeds.__getitem__)
    measures: dict[str, Callable[[hustings.Game[Any]], Work]] = {
        "BatchEnv, self-play": lambda game: batch_work(game, options.matches),
        "against `quick`": lambda game: batch_work(game, options.matches, "quick"),
        "against `greedy`": lambda game: batch_work(game, options.matches, "greedy"),
        "self-play on two threads": lambda game: threaded_work(game, options.matches),
        "PettingZoo environment": lambda game: aec_work(adapter.env(game)),
    }
    games = {f"{name} for {size}": hustings.load(name, size) for name in GAMES for size in TABLE_SIZES}
    print(f"hustings {hustings.__version__}, PettingZoo {version('pettingzoo')}, Python {platform.python_version()}")
    print(", ".join(f"{name} {speed:,.0f}/s" for name, speed in speeds.items()), end="\n\n")
    print(f"| Steps, against {peer} | {' | '.join(games)} |\n|{'---|' * (len(games) + 1)}")
    for measure, work_for in measures.items():
        cells = [cell(work_for(game), peers[peer], options.rounds, options.seconds) for game in games.values()]
        print(f"| {measure} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()

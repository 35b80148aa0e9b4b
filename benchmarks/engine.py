"""Measures each built-in game beside OpenSpiel's C++ hearts, and prints the ratios as a Markdown table.

python -m benchmarks.engine [--rounds N] [--seconds S]

A move is one player's decision. Both engines start from dealt positions, so dealing is neither timed nor counted, and
both pay for a clone of the position before each playout. Every round times hearts and then each game in turn,
and gives one ratio for each; the table has the median ratio, and the lowest and highest.
"""

import argparse
import platform
import random
import statistics
import time
from collections.abc import Callable, Mapping
from importlib import import_module
from importlib.metadata import version
from itertools import count
from typing import Any

import hustings
from hustings import registry

GAMES = tuple(registry._BUILT_IN)
TABLE_SIZES = (3, 4)
ROOTS = 8
BATCH = 50

PLAYOUTS = "compiled playouts, moves"
LOOP = "Python loop, moves"
CLONES = "clones"
SAMPLES = "samples of one view"
FIRST_SAMPLES = "samples, each of a new view"

Work = Callable[[], float]
"""Does a batch of something, and returns how many."""


def hustings_work(game: hustings.Game[Any]) -> dict[str, Work]:
    """Return each measure's work for one of our games."""
    uniform, seeds = random.Random(1).random, count()
    roots = [game.new_state(seed) for seed in range(ROOTS)]
    middles = [_halfway(root) for root in roots]
    views = [state.view(state.seat) for state in middles]

    def playouts() -> float:
        return sum(root.clone().playout(next(seeds)) for root in roots for _ in range(BATCH))

    def loop() -> float:
        moves = 0
        for root in roots:
            state = root.clone()
            while not state.over:
                legal = state.legal_moves()
                state.apply(legal[int(uniform() * len(legal))])
                moves += 1
        return moves

    def samples(order: list[Any]) -> float:
        for view in order:
            game.sample(view, next(seeds))
        return len(order)

    # A game remembers the last view that it checked, which a search gains by and a single sample does not.
    in_runs = [view for view in views for _ in range(20 * BATCH)]
    return {
        PLAYOUTS: playouts,
        LOOP: loop,
        CLONES: _cloning(middles),
        SAMPLES: lambda: samples(in_runs),
        FIRST_SAMPLES: lambda: samples(views),
    }


def hearts_work() -> dict[str, Work]:
    """Return each measure's work for OpenSpiel's hearts."""
    pyspiel = import_module("pyspiel")
    game, chance = pyspiel.load_game("hearts"), random.Random(1)
    uniform = chance.random

    def play(state: Any) -> int:
        moves = 0
        while not state.is_terminal():
            legal = state.legal_actions()
            state.apply_action(legal[int(uniform() * len(legal))])
            moves += 1
        return moves

    roots = [game.new_initial_state() for _ in range(ROOTS)]
    for root in roots:
        while root.is_chance_node():
            root.apply_action(chance.choice(root.legal_actions()))
    # C++ does not report how many moves it made, so take the mean length of random play from the same positions.
    lengths = [statistics.mean(play(root.clone()) for _ in range(100)) for root in roots]
    middles = [root.clone() for root in roots]
    for state, length in zip(middles, lengths, strict=True):
        for _ in range(int(length / 2)):
            state.apply_action(chance.choice(state.legal_actions()))
    # A search of one simulation evaluates only its root, which is BATCH playouts, all in C++.
    searcher = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(BATCH, 1), 2.0, 1, 1000, False, 1, False)
    sampler = pyspiel.UniformProbabilitySampler(1, 0.0, 1.0)
    movers = [(state, state.current_player()) for state in middles]

    def playouts() -> float:
        for root in roots:
            searcher.mcts_search(root)
        return BATCH * sum(lengths)

    def samples() -> float:
        for state, seat in movers:
            state.resample_from_infostate(seat, sampler)
        return ROOTS

    return {
        PLAYOUTS: playouts,
        LOOP: lambda: sum(play(root.clone()) for root in roots),
        CLONES: _cloning(middles),
        SAMPLES: samples,
        FIRST_SAMPLES: samples,
    }


def _halfway(root: hustings.State) -> hustings.State:
    whole, state = root.clone(), root.clone()
    length = whole.playout(1)
    for move in whole.moves[: length // 2]:
        state.apply(move)
    return state


def _cloning(states: list[Any]) -> Work:
    batch = states * BATCH

    def clones() -> float:
        for state in batch:
            state.clone()
        return len(batch)

    return clones


def rate(work: Work, seconds: float) -> float:
    """Return how many the work does in a second."""
    done, start = 0.0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < seconds:
        done += work()
    return done / elapsed


def row(measure: str, peer: Work, ours: Mapping[str, Work], rounds: int, seconds: float) -> str:
    """Return one measure's line of the table."""
    timed = [[rate(work, seconds) for work in (peer, *ours.values())] for _ in range(rounds)]
    peer_rates, *our_rates = zip(*timed, strict=True)
    cells = [measure, f"{statistics.median(peer_rates):,.0f}/s"]
    for rates in our_rates:
        ratios = [own / other for own, other in zip(rates, peer_rates, strict=True)]
        spread = f"{min(ratios):.2f}–{max(ratios):.2f}"
        cells.append(f"{statistics.median(ratios):.2f}× ({spread}), {statistics.median(rates):,.0f}/s")
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=7, help="ratios taken for each figure (default: 7)")
    parser.add_argument("--seconds", type=float, default=0.2, help="length of one timing (default: 0.2)")
    options = parser.parse_args()
    if options.rounds < 1 or options.seconds < 0.001:
        parser.error("--rounds must be at least 1, and --seconds at least 0.001")
    if not hustings.compiled:
        parser.error("the engine is not compiled; install a C compiler and run `make setup`")
    try:
        peer = hearts_work()
    except ModuleNotFoundError:
        parser.error("OpenSpiel is not installed; `make bench` installs it and runs this")
    ours = {f"{name} for {size}": hustings_work(hustings.load(name, size)) for name in GAMES for size in TABLE_SIZES}
    print(f"hustings {hustings.__version__}, OpenSpiel {version('open-spiel')}, Python {platform.python_version()}\n")
    print(f"| Measure | hearts | {' | '.join(ours)} |\n|{'---|' * (len(ours) + 2)}")
    for measure, work in peer.items():
        column = {name: works[measure] for name, works in ours.items()}
        print(row(measure, work, column, options.rounds, options.seconds), flush=True)


if __name__ == "__main__":
    main()

"""Measures each built-in game beside OpenSpiel's C++ hearts, and prints the ratios as a Markdown table.

python -m benchmarks.engine [ROW ...] [--rounds N] [--seconds S]

Every round times hearts and then each game in turn, and gives one ratio for each; the table has the median ratio, the
lowest and highest, and whether the median meets its target. The work itself is in benchmarks/workloads.py.
"""

import argparse
import platform
import statistics
import time
import tracemalloc
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any, NamedTuple

import hustings
from benchmarks.workloads import Hearts, Ours, Work
from hustings import registry

__all__ = ["GAMES", "Work", "rate", "row"]

GAMES = tuple(registry._BUILT_IN)
TABLE_SIZES = (3, 4)
MOST_BYTES = 2048


class Measure(NamedTuple):
    """A row of ratios. `ours` names a method of `Ours`, and `base` one of `Hearts` or, for threads, of `Ours` again."""

    title: str
    ours: str
    base: str
    target: float | None = None


AGAINST_HEARTS = {
    "playouts": Measure("Moves of random playouts, compiled", "playouts", "playouts", 5),
    "loop": Measure("Moves from a Python loop", "loop", "loop", 3),
    "bare-loop": Measure("The same, with the dice rolled beforehand", "bare_loop", "bare_loop"),
    "clones": Measure("Clones", "clones", "clones", 8),
    "samples": Measure("Samples of one view", "samples", "samples", 10),
    "first-samples": Measure("Samples, each of a new view", "first_samples", "samples"),
    "search": Measure("Moves of tree search, against its MCTS", "search", "mcts", 4),
    "ismcts": Measure("The same, against its ISMCTS", "search", "ismcts"),
    "guided-search": Measure("With our default policy, against its MCTS", "guided_search", "mcts"),
}
AGAINST_ONE_THREAD = {
    "threads": Measure("Two threads against one: search", "search_on_two", "search", 1.7),
    "processes": Measure(
        "Two processes against one, which is all that the machine allows", "search_in_two", "search_in_one"
    ),
    "playout-threads": Measure("Two threads against one: single playouts", "playouts_on_two", "playouts"),
}
ROWS = (*AGAINST_HEARTS, *AGAINST_ONE_THREAD, "size")


def rate(work: Work, seconds: float) -> float:
    """Return how many the work does in a second."""
    done, start = 0.0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < seconds:
        done += work()
    return done / elapsed


def row(
    measure: str, peer: Work, ours: Mapping[str, Work], rounds: int, seconds: float, target: float | None = None
) -> str:
    """Return the line of one measure against a peer."""
    timed = [[rate(work, seconds) for work in (peer, *ours.values())] for _ in range(rounds)]
    peer_rates, *our_rates = zip(*timed, strict=True)
    cells = [_ratios([own / other for own, other in zip(it, peer_rates, strict=True)], target) for it in our_rates]
    return _line([_aim(measure, target), f"{float(f'{statistics.median(peer_rates):.2g}'):,.0f}", *cells])


def threads_row(measure: Measure, ours: Iterable[Ours], rounds: int, seconds: float) -> str:
    """Return the line of one measure in which each game is set against itself."""
    pairs = [(getattr(each, measure.ours), getattr(each, measure.base)) for each in ours]
    for two, _ in pairs:
        two()  # starts any processes
    timed = [[rate(two, seconds) / rate(one, seconds) for two, one in pairs] for _ in range(rounds)]
    cells = [_ratios(ratios, measure.target) for ratios in zip(*timed, strict=True)]
    return _line([_aim(measure.title, measure.target), "", *cells])


def size_row(games: Iterable[hustings.Game[Any]]) -> str:
    """Return the line of how much memory each clone takes. They share their game, their deal and their past."""
    cells = []
    for game in games:
        state = game.new_state(1)
        clones = [state] * 1000
        tracemalloc.start()
        for index in range(len(clones)):
            clones[index] = state.clone()
        size = round(tracemalloc.get_traced_memory()[0] / len(clones))
        tracemalloc.stop()
        cells.append(f"{size:,}{_mark(size < MOST_BYTES)}")
    return _line([f"Bytes of a state (target under {MOST_BYTES:,})", "", *cells])


def _ratios(ratios: Sequence[float], target: float | None) -> str:
    median = statistics.median(ratios)
    form = ".0f" if median >= 10 else ".1f" if median >= 2 and abs(median - (target or 0)) > 0.1 else ".2f"
    spread = f"{median:{form}}× ({min(ratios):{form}}–{max(ratios):{form}})"
    return spread + ("" if target is None else _mark(median >= target))


def _aim(title: str, target: float | None) -> str:
    return title if target is None else f"{title} (target {target}×)"


def _mark(met: bool) -> str:
    return " met" if met else " **missed**"


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)} (default: all)")
    parser.add_argument("--rounds", type=int, default=15, help="ratios taken for each figure (default: 15)")
    parser.add_argument("--seconds", type=float, default=0.1, help="length of one timing (default: 0.1)")
    options = parser.parse_args()
    if unknown := [name for name in options.rows if name not in ROWS]:
        parser.error(f"there is no row {unknown[0]!r}; use any of {', '.join(ROWS)}")
    if options.rounds < 1 or not 0.001 <= options.seconds <= 3600:
        parser.error("--rounds must be at least 1, and --seconds from 0.001 to 3600")
    if not hustings.compiled:
        parser.error("the engine is not compiled; install a C compiler and run `make setup`")
    if find_spec("pyspiel") is None:
        parser.error("OpenSpiel is not installed; `make bench` installs it and runs this")
    games = {f"{name.title()} for {size}": hustings.load(name, size) for name in GAMES for size in TABLE_SIZES}
    hearts, ours = Hearts(), {title: Ours(game) for title, game in games.items()}
    print(f"hustings {hustings.__version__}, OpenSpiel {version('open-spiel')}, Python {platform.python_version()}\n")
    print(f"{_line(['A second', 'hearts', *games])}\n|{'---|' * (len(games) + 2)}")
    for name in options.rows or ROWS:
        if measure := AGAINST_HEARTS.get(name):
            column = {title: getattr(each, measure.ours) for title, each in ours.items()}
            peer = getattr(hearts, measure.base)
            line = row(measure.title, peer, column, options.rounds, options.seconds, measure.target)
        elif measure := AGAINST_ONE_THREAD.get(name):
            line = threads_row(measure, ours.values(), options.rounds, options.seconds)
        else:
            line = size_row(games.values())
        print(line, flush=True)


if __name__ == "__main__":
    main()

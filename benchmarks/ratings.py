"""Measures the ratings: how often their intervals cover the truth, and their time and memory on a large field.

python benchmarks/ratings.py cover [--runs N]
python benchmarks/ratings.py speed [--bots N] [--matches N] [--players N]
"""

import argparse
import resource
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hustings_tournament.ratings import Result, rate
from hustings_tournament.ratings.fit import ELO_PER_UNIT


@dataclass(frozen=True)
class Field:
    """Simulated bots, evenly spaced in strength, whose every pair follows the Bradley-Terry model exactly."""

    bots: int
    players: int
    deals: int
    spread: float = 400
    """Elo from the weakest to the strongest."""
    luck: float | None = None
    """With duplicate play, the share of deals on which the cards settle the luck of each seat in every rotation."""

    def truth(self) -> dict[str, float]:
        """Each bot's real Elo."""
        return {f"bot{n}": elo for n, elo in enumerate(np.linspace(-self.spread / 2, self.spread / 2, self.bots))}

    def play(self, seed: int) -> Iterator[Result]:
        """Results at random tables."""
        random = np.random.default_rng(seed)
        names = np.array(list(self.truth()), dtype=object)
        strengths = np.array(list(self.truth().values())) / ELO_PER_UNIT
        rotations = 1 if self.luck is None else self.players
        for first in range(0, self.deals, 1000):
            deals = range(first, min(first + 1000, self.deals))
            tables = np.array([random.choice(self.bots, self.players, replace=False) for _ in deals])
            cards = random.gumbel(size=tables.shape)
            settled = random.random((len(deals), 1)) < (self.luck or 0)
            for rotation in range(rotations):
                seated = np.roll(tables, rotation, axis=1)
                form = strengths[seated] + np.where(settled, cards, random.gumbel(size=tables.shape))
                ranks = 1 + (-form).argsort(axis=1).argsort(axis=1)
                yield from map(Result, map(tuple, names[seated].tolist()), map(tuple, ranks.tolist()), deals)


FIELDS = {
    "2 seats, 480 deals": Field(8, 2, 480),
    "2 seats, 240 duplicate deals": Field(8, 2, 240, luck=0.7),
    "4 seats, 480 deals": Field(8, 4, 480),
    "4 seats, 120 duplicate deals": Field(8, 4, 120, luck=0.7),
    "6 seats, 80 duplicate deals": Field(8, 6, 80, luck=0.7),
    "2 seats, 480 deals, 960 Elo wide": Field(8, 2, 480, spread=960),
    "2 seats, 480 deals, 2,000 Elo wide": Field(8, 2, 480, spread=2000),
    "4 bots, 3 seats, 16 duplicate deals": Field(4, 3, 16, luck=0.7),
    "2 bots, 5 duplicate deals": Field(2, 2, 5, spread=200, luck=0.7),
    "40 bots, 6 seats, 40 deals": Field(40, 6, 40),
}


def cover(runs: int) -> None:
    """Prints, for each field, how often an interval held the truth and how wide it was."""
    print(f"{'Field':40}{'Cover':>8}{'Median width':>14}")
    for title, field in FIELDS.items():
        truth = field.truth()
        held, widths = [], []
        for seed in range(runs):
            for rating in rate(field.play(seed)).by_bot.values():
                if rating.low is not None and rating.high is not None:
                    held.append(rating.low <= truth[rating.bot] <= rating.high)
                    widths.append(rating.high - rating.low)
        print(f"{title:40}{np.mean(held):8.1%}{np.median(widths):14.0f}")


def speed(field: Field) -> None:
    """Prints the time of one fit, and the peak memory of the process, which also holds all the results."""
    results = list(field.play(seed=0))
    started = time.perf_counter()
    rate(results)
    seconds = time.perf_counter() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"{field.bots:,} bots, {len(results):,} matches of {field.players}: {seconds:.1f} s, peak {peak:.0f} MiB")


def main() -> None:
    """Runs the measurement that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["cover", "speed"])
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--bots", type=int, default=1000)
    parser.add_argument("--matches", type=int, default=1_000_000)
    parser.add_argument("--players", type=int, default=4)
    options = parser.parse_args()
    if options.measure == "cover":
        cover(options.runs)
    else:
        speed(Field(options.bots, options.players, options.matches))


if __name__ == "__main__":
    main()

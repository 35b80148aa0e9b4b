"""Measures the statistics.

python -m benchmarks.ratings cover [--runs N]    how often intervals hold the truth
python -m benchmarks.ratings versions [--runs N] what new labels gain in a ladder, and how soon a true gain shows
python -m benchmarks.ratings sprt [--runs N]     how often the sequential test errs
python -m benchmarks.ratings speed [--bots N] [--matches N]    time and memory on a large field, and beside choix
"""

import argparse
import itertools
import resource
import sys
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context

import numpy as np

from benchmarks.fields import Field
from benchmarks.ladders import SCHEMES, SimulatedLadder
from hustings_tournament.elo import ELO_PER_UNIT, TAIL, Anchor
from hustings_tournament.ratings import Rating, Result, SeatAdvantage, rate
from hustings_tournament.sprt import Sprt, Verdict
from hustings_tournament.standings import MatchSummary, standings

FIELDS = {
    "2 seats, 480 deals": Field(8, 2, 480),
    "2 seats, 240 duplicate deals": Field(8, 2, 240, luck=0.7),
    "3 seats, 160 duplicate deals": Field(8, 3, 160, luck=0.7),
    "4 seats, 480 deals": Field(8, 4, 480),
    "4 seats, 120 duplicate deals": Field(8, 4, 120, luck=0.7),
    "6 seats, 80 duplicate deals": Field(8, 6, 80, luck=0.7),
    "2 seats, 480 deals, half drawn": Field(8, 2, 480, coarse=550),
    "4 seats, 120 duplicate deals, ties": Field(8, 4, 120, luck=0.7, coarse=200),
    "3 seats, 480 deals, uneven schedule": Field(8, 3, 480, schedule="uneven"),
    "2 seats, 480 deals, gauntlet": Field(8, 2, 480, schedule="gauntlet"),
    "20 bots, 2 seats, 1,000 deals, ladder": Field(20, 2, 1000, spread=800, schedule="ladder"),
    "30 bots, 4 seats, 300 deals": Field(30, 4, 300),
    "3 seats, 480 deals, first seat +100": Field(8, 3, 480, first_seat=100),
    "the same, 70% seated strongest first": Field(8, 3, 480, first_seat=100, seeded=0.7),
    "2 seats, 480 deals, 960 Elo wide": Field(8, 2, 480, spread=960),
    "2 seats, 480 deals, 2,000 Elo wide": Field(8, 2, 480, spread=2000),
    "2 seats, 480 deals, 4,000 Elo wide": Field(8, 2, 480, spread=4000),
    "4 bots, 3 seats, 16 duplicate deals": Field(4, 3, 16, luck=0.7),
    "2 bots, 5 duplicate deals": Field(2, 2, 5, spread=200, luck=0.7),
    "40 bots, 6 seats, 40 deals": Field(40, 6, 40),
}
DUELS = {
    "2 seats": Field(2, 2, 0, luck=0),
    "2 seats, cards settle 70% of deals": Field(2, 2, 0, luck=0.7),
    "4 seats": Field(2, 4, 0, luck=0),
    "6 seats, cards settle 70% of deals": Field(2, 6, 0, luck=0.7),
}
PEER_FIELD = Field(200, 2, 200_000)
LADDER_MATCHES, GAIN = 400, 300


def cover(runs: int) -> None:
    """Prints, for each field, how often each kind of interval held the truth, and the median width of a bot's."""
    print(f"{'Field':40}{'Elo':>8}{'Width':>7}{'Anchored':>10}{'Gaps':>8}{'Seats':>8}")
    for title, field in FIELDS.items():
        truth, middle = field.truth(), field.names[field.bots // 2]
        centred, anchored, gaps, seats, widths = [], [], [], [], []
        for seed in range(runs):
            results = list(field.play(seed))
            ratings = rate(results, seats=True)
            centred += _held((rating, truth[bot]) for bot, rating in ratings.by_bot.items())
            seats += _held(zip(ratings.seats, field.seat_truth(), strict=True))
            widths += [r.high - r.low for r in ratings.by_bot.values() if r.low is not None and r.high is not None]
            fixed = rate(results, bots=[middle], anchor=Anchor(middle, truth[middle])).by_bot
            anchored += _held((rating, truth[bot]) for bot, rating in fixed.items() if bot != middle)
            gaps += _not_misled(replace(field, spread=0), seed)
        figures = f"{np.mean(centred):8.1%}{np.median(widths):7.0f}{np.mean(anchored):10.1%}{np.mean(gaps):8.1%}"
        print(f"{title:40}{figures}{np.mean(seats):8.1%}", flush=True)


def _held(figures: Iterable[tuple[Rating | SeatAdvantage, float]]) -> list[bool]:
    return [got.low <= true <= got.high for got, true in figures if got.low is not None and got.high is not None]


def _not_misled(level: Field, seed: int) -> list[bool]:
    """Among equal bots, the chance that one is better should be within 2.5% of certain only one time in twenty."""
    pairs = rate(replace(level, seeded=0).play(seed), bots=level.names).pairs
    chances = [pairs.chance_better(*two) for two in itertools.pairwise(level.names)]
    return [TAIL < chance < 1 - TAIL for chance in chances if chance is not None]


def versions(runs: int) -> None:
    """Prints how often the weakest of eight bots tops a ladder by its labels, and how soon a true gain shows."""
    print(f"{'The weakest changes its label':44}{'First':>8}{'Elo gained':>12}")
    for title, scheme in SCHEMES.items():
        ends = [SimulatedLadder(seed, scheme).play(LADDER_MATCHES).weakest() for seed in range(runs)]
        first, gained = np.mean([end.place == 1 for end in ends]), np.mean([end.error for end in ends])
        print(f"{title:44}{first:8.1%}{gained:+12.0f}", flush=True)
    print(f"\n{f'Matches after a gain of {GAIN} Elo':44}{'Shown':>8}{'Over half':>12}{'Cover':>8}")
    ladders = [SimulatedLadder(seed).play(LADDER_MATCHES) for seed in range(runs)]
    for ladder in ladders:
        ladder.improve(GAIN)
    for matches in (10, 20, 30, 60):
        ends = [ladder.play_until_version_has(matches).weakest() for ladder in ladders]
        # The gain lifts the average, from which Elo is measured, by an eighth of itself.
        shown = np.array([GAIN + end.error * 8 / 7 for end in ends])
        held = np.mean([end.is_covered for end in ends])
        print(f"{matches:<44}{np.median(shown):+8.0f}{np.mean(shown > GAIN / 2):12.1%}{held:8.1%}", flush=True)


def errors(runs: int) -> None:
    """Prints how often a test of 0 against 50 Elo decides wrongly at each, and how its intervals fare when it stops."""
    test = Sprt(0, 50)
    print(f"{'Table':40}{'False yes':>10}{'False no':>10}{'Mean deals':>12}{'Cover':>8}")
    for title, field in DUELS.items():
        level, ahead = ([_decide(test, _duel(field, elo, seed)) for seed in range(runs)] for elo in (0, 50))
        yes = np.mean([verdict.decision == "stronger" for verdict in level])
        no = np.mean([verdict.decision == "not-stronger" for verdict in ahead])
        held = [each.low <= elo <= each.high for elo, side in ((0, level), (50, ahead)) for each in side]
        deals = np.mean([verdict.deals for verdict in level + ahead])
        print(f"{title:40}{yes:10.1%}{no:10.1%}{deals:12.0f}{np.mean(held):8.1%}", flush=True)


def _duel(field: Field, elo: float, seed: int) -> Iterator[float]:
    """The score on each deal of a candidate that takes each seat in turn, with the baseline in all the others."""
    random = np.random.default_rng([seed, round(elo)])
    size = field.players
    while True:
        settled = random.random() < (field.luck or 0)
        form = random.gumbel(size=(1 if settled else size, size)) + np.eye(size) * elo / ELO_PER_UNIT
        yield float((form.diagonal()[:, None] > form).sum() / (size * (size - 1)))


def _decide(test: Sprt, scores: Iterator[float]) -> Verdict:
    played = [next(scores)]
    while (verdict := test.judge(played)).decision is None:
        played.append(next(scores))
    return verdict


def speed(bots: int, matches: int) -> None:
    """Prints the time of `standings`, and the peak memory of a fresh process that also holds all the matches."""
    print(f"{bots:,} bots, {matches:,} matches\n{'Seats':>5}  {'Field':18}{'Seconds':>8}{'Peak MiB':>10}")
    for players, (title, spread) in itertools.product(range(2, 7), [("800 Elo wide", 800), ("strictly ordered", 1e9)]):
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            seconds, peak = process.submit(_measure, Field(bots, players, matches, spread, first_seat=30)).result()
        print(f"{players:5}  {title:18}{seconds:8.1f}{peak:10.0f}", flush=True)
    _beside_choix(PEER_FIELD)


def _measure(field: Field) -> tuple[float, float]:
    played = _summaries(field.play(seed=0))
    started = time.perf_counter()
    standings(played, field.names)
    seconds = time.perf_counter() - started
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def _summaries(results: Iterable[Result]) -> list[MatchSummary]:
    """As the store returns them: names are shared, and every tuple is the match's own."""
    found = []
    for deal, result in enumerate(results):
        bots, ranks = tuple(result.bots), tuple(result.ranks)
        strikes, forfeits, versions = (0,) * len(bots), (False,) * len(bots), ("",) * len(bots)
        found.append(MatchSummary(deal + 1, deal, bots, ranks, strikes, forfeits, versions))
    return found


def _beside_choix(field: Field) -> None:
    """choix gives strengths alone, from its quickest method for pairs, and is handed the bots as numbers."""
    import choix

    played = _summaries(field.play(seed=0))
    number = {name: index for index, name in enumerate(field.names)}
    beat = [(number[each.bots[each.ranks.index(1)]], number[each.bots[each.ranks.index(2)]]) for each in played]
    times = []
    for run in (partial(standings, played, field.names), partial(choix.ilsr_pairwise, field.bots, beat)):
        started = time.perf_counter()
        run()
        times.append(time.perf_counter() - started)
    ours, theirs = times
    print(
        f"{field.bots:,} bots, {field.deals:,} matches of 2: standings {ours:.2f} s, "
        f"choix.ilsr_pairwise {theirs:.2f} s, ratio {theirs / ours:.1f}"
    )


def main() -> None:
    """Runs the measurement that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["cover", "versions", "sprt", "speed"], nargs="?", default="speed")
    parser.add_argument("--runs", type=int, default=300)
    parser.add_argument("--bots", type=int, default=1000)
    parser.add_argument("--matches", type=int, default=1_000_000)
    options = parser.parse_args()
    if options.measure == "cover":
        cover(options.runs)
    elif options.measure == "versions":
        versions(options.runs)
    elif options.measure == "sprt":
        errors(options.runs)
    else:
        speed(options.bots, options.matches)


if __name__ == "__main__":
    main()

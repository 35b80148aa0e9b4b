"""Reports what `search` playing itself says about the house editions, as Markdown.

python -m benchmarks.editions [seats] [adversaries] [patience] [--tables london:2 ...] [--edition house-1]

A seat's *result* is the share of its rivals that it finished ahead of, a tie being half, so 50% is even. Each ± is
a 95% interval. `seats` has each seat's result and what is chosen. `adversaries` sets each of `benchmarks.adversaries`
against a table of searches that think as much. `patience` counts the matches of Election between deep searches in
which no one scores. It exits with 1 if an adversary is measurably over 50%, or 2% of those matches have no score.
"""

import argparse
import functools
import statistics
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

import hustings
from benchmarks.adversaries import ADVERSARIES, Adversary
from benchmarks.matches import TABLES, error, lead, mean, play, row, table, title
from hustings.learning import payoffs
from hustings_bots import Turn
from hustings_bots.searcher import Searcher

_T = TypeVar("_T")

QUICK_MATCHES = 4000
MOST_SCORELESS = 0.02
ITEMISED = {"london": ("play", "activate", "buy"), "election": ("play", "vote", "call")}
"""The verbs that are counted by card, borough or district."""


def results(state: hustings.State) -> list[float]:
    """Return each seat's result, in percent."""
    return [50 + 50 * payoff for payoff in payoffs(state.outcome)]


def summary(bot: str, ends: Sequence[hustings.State]) -> str:
    """Return the line for some matches' lengths, scores, ties and seats."""
    return row(
        [
            bot,
            len(ends),
            mean([end.move_number for end in ends]),
            f"{statistics.mean(end.view(None).round for end in ends):.1f}",
            mean([max(end.outcome.scores) for end in ends]),
            f"{statistics.mean(len(end.outcome.winners) > 1 for end in ends):.1%}",
            *(mean(by_seat, "%") for by_seat in zip(*map(results, ends), strict=True)),
        ]
    )


def choices(game: hustings.Game[Any], ends: Sequence[hustings.State]) -> Iterator[str]:
    """Yield a line for each verb and each itemised target, chosen or not, with its choosers' mean result."""

    def labels(move: hustings.Move) -> list[str]:
        return [move.verb, *([f"{move.verb} {move.targets[0]}"] if move.verb in ITEMISED[game.name] else [])]

    times: Counter[str] = Counter()
    fortunes: defaultdict[str, list[float]] = defaultdict(list)
    for end in ends:
        state, result = game.new_state(deal=end.deal), results(end)
        choosers: defaultdict[str, list[float]] = defaultdict(list)
        for move in end.moves:
            for label in labels(game.moves[move]):
                choosers[label].append(result[state.seat or 0])
            state.apply(move)
        for label, each_time in choosers.items():
            times[label] += len(each_time)
            fortunes[label].append(statistics.mean(each_time))
    for label in sorted({label for move in game.moves for label in labels(move)}):
        yield row([f"`{label}`", f"{times[label] / len(ends):.2f}", mean(fortunes[label], "%")])


def on_every_core(work: Callable[[int], _T], count: int) -> list[_T]:
    """Return the work's result for each number below `count`."""
    with ProcessPoolExecutor() as pool:
        return list(pool.map(work, range(count)))


def self_play(game: hustings.Game[Any], options: argparse.Namespace, number: int) -> hustings.State:
    """Play one match between searches."""
    return play(game, [("search", options.simulations)] * game.players, f"{options.seed} {number}")


def report_seats(game: hustings.Game[Any], options: argparse.Namespace) -> bool:
    """Print how the seats fare, and what they choose."""
    seats = [f"Seat {seat}" for seat in range(game.players)]
    print(row(["Bots", "Matches", "Moves", "Rounds", "Top score", "Shared wins", *seats], heading=True))
    ends = on_every_core(functools.partial(self_play, game, options), options.matches)
    print(summary("`search`", ends))
    quick = [game.new_state(f"{options.seed} {number}".encode()) for number in range(QUICK_MATCHES)]
    for state in quick:
        state.playout(options.seed, "quick")
    print(summary("`quick`", quick), end="\n\n")
    print(
        row(["Choice", "Times a match", "Result of those who chose it"], heading=True), *choices(game, ends), sep="\n"
    )
    return True


def challenge(
    game: hustings.Game[Any], kind: type[Adversary], options: argparse.Namespace, number: int
) -> tuple[float, float]:
    """Return an adversary's result and lead in one match. It takes each seat of a deal in turn."""
    deal, place = divmod(number, game.players)
    seats = [(kind if seat == place else "search", options.simulations) for seat in range(game.players)]
    end = play(game, seats, f"{options.seed} {deal}")
    return results(end)[place], lead(end.outcome, place)


def report_adversaries(game: hustings.Game[Any], options: argparse.Namespace) -> bool:
    """Print how each adversary fares, and return whether none is measurably over half."""
    print(row(["One seat", "Matches", "Result", "Lead in points"], heading=True))
    is_sound = True
    for kind in ADVERSARIES[game.name]:
        work = functools.partial(challenge, game, kind, options)
        shares, leads = zip(*on_every_core(work, options.adversary_matches), strict=True)
        print(row([kind.plan, len(shares), mean(shares, "%"), mean(leads, places=1)]), flush=True)
        is_sound &= statistics.mean(shares) - error(shares) <= 50
    return is_sound


class _ScoredError(Exception):
    """Someone has scored, so the rest of the match need not be played."""


class _UntilScoring(Searcher):
    def move(self, turn: Turn) -> int:
        if self.game.tally(turn.view)[turn.view.me.party]:
            raise _ScoredError
        return super().move(turn)


def is_scoreless(game: hustings.Game[Any], options: argparse.Namespace, number: int) -> bool:
    """Return whether no one scores in one match between deep searches."""
    try:
        end = play(game, [(_UntilScoring, options.deep_simulations)] * game.players, f"{options.seed} {number}")
    except _ScoredError:
        return False
    return not any(end.outcome.scores)


def report_patience(game: hustings.Game[Any], options: argparse.Namespace) -> bool:
    """Print how many matches have no score, and return whether they are few enough. London always has one."""
    if game.name != "election":
        return True
    count = sum(on_every_core(functools.partial(is_scoreless, game, options), options.matches))
    print(f"No one scored in {count} of {options.matches} matches at {options.deep_simulations:,} simulations.")
    return bool(count < MOST_SCORELESS * options.matches)


REPORTS = {"seats": report_seats, "adversaries": report_adversaries, "patience": report_patience}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("reports", nargs="*", metavar="REPORT", help=f"default: {' '.join(REPORTS)}")
    parser.add_argument("--tables", type=table, nargs="+", metavar="GAME:PLAYERS", help="default: every one")
    parser.add_argument("--edition", help="a name or a file (default: the house edition)")
    parser.add_argument("--matches", type=int, default=100, help="of search against itself (default: 100)")
    parser.add_argument("--adversary-matches", type=int, default=60, help="for each adversary (default: 60)")
    parser.add_argument("--simulations", type=int, default=100, help="for each move (default: 100)")
    parser.add_argument("--deep-simulations", type=int, default=2000, help="in `patience` (default: 2000)")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if min(options.matches, options.adversary_matches, options.simulations, options.deep_simulations) < 2:
        parser.error("each number of matches or simulations must be at least 2")
    if unknown := set(options.reports) - set(REPORTS):
        parser.error(f"the reports are {', '.join(REPORTS)}, not {', '.join(sorted(unknown))}")
    if unknown := {game.name for game in options.tables or ()} - set(ADVERSARIES):
        parser.error(f"this reports on {' and '.join(ADVERSARIES)}, not {', '.join(sorted(unknown))}")
    is_sound = True
    for game in options.tables or map(table, TABLES):
        print(f"## {title(game)}\n")
        for name in options.reports or REPORTS:
            is_sound &= REPORTS[name](game.load(game.players, options.edition), options)
            print(flush=True)
    sys.exit(not is_sound)


if __name__ == "__main__":
    main()

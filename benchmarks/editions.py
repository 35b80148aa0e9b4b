"""Reports what `search` playing itself says about the house editions, as Markdown.

python -m benchmarks.editions [--tables london:2 ...] [--matches N] [--simulations N]

A seat's *result* is the share of its rivals that it finished ahead of, a tie being half, so 50% is even. Each ± is
a 95% interval. A one-track seat makes the best of search's moves that its habit allows, against rivals with no habit.
Its playouts do not know of the habit, so a bot built round that strategy could do better.
"""

import argparse
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import hustings
from benchmarks.matches import Habit, lead, mean, play, row, table, title
from hustings.learning import payoffs

TABLES = ("london:2", "london:4", "election:2", "election:4", "election:6")
QUICK_MATCHES = 4000
HABITS: Mapping[str, Mapping[str, Habit]] = {
    "london": {
        "never runs the city": lambda move: move.verb != "run",
        "never buys land": lambda move: move.verb != "buy",
    },
    "election": {
        "never moves a militant": lambda move: move.verb != "play",
        "votes only its joker": lambda move: move.verb != "vote" or move.targets[0] == "joker",
    },
}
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


def one_track(game: hustings.Game[Any], name: str, habit: Habit, options: argparse.Namespace) -> str:
    """Return the line for a habit, which takes each seat in turn."""
    shares, leads = [], []
    for number in range(options.habit_matches):
        seat = number % game.players
        end = play(game, [options.simulations] * game.players, f"{options.seed} {number}", (seat, habit))
        shares.append(results(end)[seat])
        leads.append(lead(end.outcome, seat))
    return row([name, len(shares), mean(shares, "%"), mean(leads)])


def report(game: hustings.Game[Any], options: argparse.Namespace) -> Iterator[str]:
    """Yield all that is said of one table."""
    seats = [f"Seat {seat}" for seat in range(game.players)]
    yield f"## {title(game)}\n"
    yield row(["Bots", "Matches", "Moves", "Rounds", "Top score", "Shared wins", *seats], heading=True)
    counts = [options.simulations] * game.players
    ends = [play(game, counts, f"{options.seed} {number}") for number in range(options.matches)]
    yield summary("`search`", ends)
    quick = [game.new_state(f"{options.seed} {number}".encode()) for number in range(QUICK_MATCHES)]
    for state in quick:
        state.playout(options.seed, "quick")
    yield summary("`quick`", quick)
    yield "\n" + row(["One seat", "Matches", "Result", "Lead in points"], heading=True)
    for name, habit in HABITS[game.name].items():
        yield one_track(game, name, habit, options)
    yield "\n" + row(["Choice", "Times a match", "Result of those who chose it"], heading=True)
    yield from choices(game, ends)
    yield ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tables", type=table, nargs="+", metavar="GAME:PLAYERS", help=f"default: {' '.join(TABLES)}")
    parser.add_argument("--matches", type=int, default=100, help="of search against itself (default: 100)")
    parser.add_argument("--habit-matches", type=int, default=24, help="for each one-track strategy (default: 24)")
    parser.add_argument("--simulations", type=int, default=100, help="for each move (default: 100)")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if min(options.matches, options.habit_matches, options.simulations) < 1:
        parser.error("--matches, --habit-matches and --simulations must be at least 1")
    if unknown := {game.name for game in options.tables or ()} - set(HABITS):
        parser.error(f"this reports on {' and '.join(HABITS)}, not {', '.join(sorted(unknown))}")
    for game in options.tables or map(table, TABLES):
        for line in report(game, options):
            print(line, flush=True)


if __name__ == "__main__":
    main()

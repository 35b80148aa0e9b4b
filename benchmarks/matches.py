"""What the benchmarks of play share: naming a table, and playing a match between searches in this process."""

import argparse
import math
import statistics
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import hustings
import hustings_bots
from hustings_bots.searcher import Searcher

Habit = Callable[[hustings.Move], bool]
"""Says whether a seat would ever make that move."""


def table(text: str) -> hustings.Game[Any]:
    """Return the game that an argument such as `london:4` names."""
    name, _, players = text.partition(":")
    try:
        return hustings.load(name, int(players) if players else None)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def title(game: hustings.Game[Any]) -> str:
    """Return a table's name for people."""
    return f"{game.name.title()} for {game.players}"


def row(cells: Iterable[object], *, heading: bool = False) -> str:
    """Return a line of a Markdown table."""
    texts = list(map(str, cells))
    return f"| {' | '.join(texts)} |" + (f"\n|{'---|' * len(texts)}" if heading else "")


def mean(values: Sequence[float], unit: str = "", places: int = 0) -> str:
    """Return a mean with its 95% interval."""
    if len(values) < 2:
        return f"{values[0]:.{places}f}{unit}" if values else "–"
    error = 1.96 * statistics.stdev(values) / math.sqrt(len(values))
    return f"{statistics.mean(values):.{places}f}{unit} ± {error:.{places}f}"


def lead(outcome: hustings.Outcome, seat: int) -> float:
    """Return how many points a seat finished above the mean of its rivals."""
    return outcome.scores[seat] - statistics.mean(it for rival, it in enumerate(outcome.scores) if rival != seat)


def play(
    game: hustings.Game[Any], seats: Sequence[int | str], deal: str, habit: tuple[int, Habit] | None = None
) -> hustings.State:
    """Play a match where each seat has a built-in's name, or the simulations of a `search`. One may have a habit."""
    bots: list[type[hustings_bots.Bot] | str] = [each if isinstance(each, str) else "search" for each in seats]
    if habit is not None:
        bots[habit[0]] = _bound_by(habit[1])
    params = {seat: {"simulations": count} for seat, count in enumerate(seats) if isinstance(count, int)}
    return hustings_bots.play(game, bots, deal.encode(), params=params)


def _bound_by(habit: Habit) -> type[Searcher]:
    class OneTrack(Searcher):
        def pick(self, found: hustings.SearchResult) -> hustings.Move:
            return next((each.move for each in found.candidates if habit(each.move)), found.best)

    return OneTrack

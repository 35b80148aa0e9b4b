"""What the benchmarks of play share: naming a table, and playing a match between searches in this process."""

import argparse
import math
import statistics
from collections.abc import Iterable, Sequence
from typing import Any

import hustings
import hustings_bots

TABLES = ("london:2", "london:3", "london:4", "election:2", "election:3", "election:4", "election:5", "election:6")

Player = tuple[type[hustings_bots.Bot] | str, int]
"""A class or a built-in's name, and its simulations for each move, or 0 if it is no search."""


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
    return f"{statistics.mean(values):.{places}f}{unit} ± {error(values):.{places}f}"


def error(values: Sequence[float]) -> float:
    """Return half the width of a mean's 95% interval."""
    return 1.96 * statistics.stdev(values) / math.sqrt(len(values))


def lead(outcome: hustings.Outcome, seat: int) -> float:
    """Return how many points a seat finished above the mean of its rivals."""
    return outcome.scores[seat] - statistics.mean(it for rival, it in enumerate(outcome.scores) if rival != seat)


def play(game: hustings.Game[Any], seats: Sequence[Player], deal: str) -> hustings.State:
    """Play a match in this process."""
    bots = [kind for kind, _ in seats]
    params = {seat: {"simulations": count} for seat, (_, count) in enumerate(seats) if count}
    return hustings_bots.play(game, bots, deal.encode(), params=params)

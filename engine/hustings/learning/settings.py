"""The checks on a caller's settings."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hustings import registry
from hustings._game import Game
from hustings.edition import EditionSource
from hustings.errors import hint, quote


def check_setting(value: int, name: str, low: int, high: int) -> int:
    """Return a whole number within those bounds, or raise `ValueError`."""
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or not low <= value <= high:
        raise ValueError(f"{name} must be a whole number from {low} to {high:,}, not {quote(value)}")
    return int(value)


def chosen_game(game: str | Game[Any], players: int | None, edition: EditionSource | None) -> Game[Any]:
    """Return a game that is loaded already, or is named as for `hustings.load`."""
    if not isinstance(game, Game):
        return registry.load(game, players, edition)
    if players is not None or edition is not None:
        raise ValueError("a loaded game already has its players and its edition; leave them out")
    return game


def check_render_mode(mode: str | None, modes: Sequence[str]) -> str | None:
    """Return one of those modes or `None`, or raise `ValueError`."""
    if mode is not None and mode not in modes:
        raise ValueError(f"there is no render mode {quote(mode)}; {hint(mode, modes)}")
    return mode

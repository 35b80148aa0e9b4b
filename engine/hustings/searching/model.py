"""Putting a tree's leaves before a caller's model, and checking what it answers."""

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from hustings import codes as c
from hustings._game import State
from hustings.errors import quote
from hustings.searching._tree import Tree

Evaluate: TypeAlias = Callable[[list[State]], tuple[Any, Any]]
"""Takes states, and returns priors by state and move id, and values by state and seat. Either may be `None`."""

_Shares: TypeAlias = Sequence[int] | None


class Model:
    """Runs one tree's simulations in batches."""

    def __init__(self, evaluate: Evaluate, tree: Tree, sample: Callable[[int], State], seed: int) -> None:
        self._evaluate, self._tree, self._sample = evaluate, tree, sample
        ((priors, _),) = self._ask([sample(seed)])
        if priors is not None:
            tree.teach_root(priors)

    def run(self, count: int) -> None:
        """Make that many simulations, with one call of the model at most."""
        lanes, states = [], []
        for lane in range(count):
            if leaf := self._tree.find_leaf(lane):
                state = self._sample(leaf[0])
                for move in leaf[1]:
                    state.apply(move)
                lanes.append(lane)
                states.append(state)
        for lane, (priors, rewards) in zip(lanes, self._ask(states) if states else (), strict=True):
            self._tree.teach(lane, priors, rewards)

    def _ask(self, states: list[State]) -> list[tuple[_Shares, _Shares]]:
        # Read first, since the states are the model's to play with.
        game, legal = states[0].game, [state.legal_moves() for state in states]
        answer = self._evaluate(states)
        if not isinstance(answer, tuple | list) or len(answer) != 2:
            raise ValueError(f"evaluate must return a pair, (priors, values), not {quote(answer)}")
        priors = _rows(answer[0], "priors", len(legal), game.move_count, "move id")
        values = _rows(answer[1], "values", len(legal), game.players, "seat")
        return [
            (None if row is None else _priors(row, moves), None if by_seat is None else _rewards(by_seat))
            for moves, row, by_seat in zip(legal, priors, values, strict=True)
        ]


def _rows(table: Any, name: str, height: int, width: int, across: str) -> list[Any]:
    if table is None:
        return [None] * height
    try:
        rows = list(table.tolist() if hasattr(table, "tolist") else table)
        if len(rows) == height and all(len(row) == width for row in rows):
            return rows
    except TypeError:
        pass
    shape = f"{height} by {width}: a row for each state, and a number for each {across}"
    raise ValueError(f"evaluate's {name} must be None, or {shape}; not {quote(table)}")


def _priors(row: Sequence[Any], legal: list[int]) -> list[int]:
    weights = [_number(row[move], "priors", "finite and not negative, so not logits", 0, 1e300) for move in legal]
    total = math.fsum(weights)
    return [round(c.SURE * (weight / total if total else 1 / len(legal))) for weight in weights]


def _rewards(row: Sequence[Any]) -> list[int]:
    return [round(c.SURE * (1 + _number(value, "values", "from -1, for last, to 1", -1, 1)) / 2) for value in row]


def _number(value: Any, name: str, rule: str, least: float, most: float) -> float:
    if not hasattr(value, "__float__") or not least <= float(value) <= most:
        raise ValueError(f"evaluate's {name} must be {rule}, but one is {quote(value)}")
    return float(value)

"""What each number of an observation means."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hustings.errors import hint, quote

Floats: TypeAlias = NDArray[np.float32]
Flags: TypeAlias = NDArray[np.bool_]


@dataclass(frozen=True, slots=True)
class Field:
    """A named run of an observation's numbers."""

    name: str
    about: str
    axes: tuple[Sequence[str], ...] = ()
    """The labels along each of its axes. With none, it is one number."""
    high: float = 1
    """No match gives it a number above this, or below `low`."""
    low: float = 0

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.axes))

    @property
    def size(self) -> int:
        return math.prod(self.shape)


class Layout:
    """The fields of an observation, one after another. `layout[name]` is a field's slice, and `str` a table of all."""

    def __init__(self, fields: Iterable[Field], version: int = 1) -> None:
        self.fields = tuple(fields)
        self.version = version
        """Changes whenever a view could give other numbers."""
        self.size = 0
        self._slices: dict[str, slice] = {}
        for field in self.fields:
            if field.name in self._slices:
                raise ValueError(f"two fields are named {field.name!r}")
            if any(isinstance(axis, str) for axis in field.axes):
                raise ValueError(f"each axis of {field.name!r} must be a list of labels, as in axes=(labels,)")
            self._slices[field.name] = slice(self.size, self.size + field.size)
            self.size += field.size

    def __getitem__(self, name: str) -> slice:
        if name not in self._slices:
            raise KeyError(f"there is no field {quote(name)}; {hint(name, self._slices)}")
        return self._slices[name]

    @property
    def labels(self) -> list[str]:
        """A name for each number, such as `shown[+1, tannery]`."""
        return [
            f"{field.name}[{', '.join(place)}]" if place else field.name
            for field in self.fields
            for place in product(*field.axes)
        ]

    @property
    def low(self) -> Floats:
        """A lower bound for each number."""
        return self._spread([field.low for field in self.fields])

    @property
    def high(self) -> Floats:
        """An upper bound for each number."""
        return self._spread([field.high for field in self.fields])

    def split(self, observations: Floats) -> dict[str, Floats]:
        """Return each field of one observation, or of a batch, in its own shape. They share the array's memory."""
        if observations.shape[-1:] != (self.size,):
            raise ValueError(f"an observation has {self.size} numbers, but this has the shape {observations.shape}")
        batch = observations.shape[:-1]
        return {it.name: observations[..., self[it.name]].reshape(batch + it.shape) for it in self.fields}

    def describe(self, observation: Floats) -> dict[str, float]:
        """Return the numbers of one observation that are not zero, by label."""
        if observation.shape != (self.size,):
            raise ValueError(f"an observation has the shape ({self.size},), not {observation.shape}")
        return {label: value for label, value in zip(self.labels, observation.tolist(), strict=True) if value}

    def _spread(self, values: Sequence[float]) -> Floats:
        return np.repeat(np.array(values, np.float32), [field.size for field in self.fields])

    def __str__(self) -> str:
        rows = [("field", "slice", "shape", "holds")]
        for field in self.fields:
            part = self[field.name]
            rows.append((field.name, f"{part.start}:{part.stop}", "×".join(map(str, field.shape)) or "1", field.about))
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)

    def __repr__(self) -> str:
        return f"<Layout of {self.size} numbers in {len(self.fields)} fields, version {self.version}>"


@dataclass(frozen=True, slots=True)
class Encoding:
    """How a game written in plain Python turns a view into numbers. Its `Game.encoding` returns one."""

    layout: Layout
    write: Callable[[Any, Mapping[str, Floats]], None]
    """Given a view and an array of zeros for each field, by name, it fills them in."""


def seat_axes(players: int) -> tuple[list[str], list[str]]:
    """Return labels for the seats by number, and for the seats counted on from the observer's."""
    return [str(seat) for seat in range(players)], [f"+{seat}" for seat in range(players)]

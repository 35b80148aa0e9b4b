"""Arrays as compiled code reaches them, in plain Python for when it runs uncompiled. `arrays.pxd` has the twins.

Compiled, a flat `memoryview` becomes a bare pointer, so the caller checks its type and length, and keeps it alive.
"""

from typing import Any, TypeAlias

Cells: TypeAlias = Any
"""A pointer in C, and a flat `memoryview` in Python."""

_MASK = (1 << 64) - 1


def start_of(cells: memoryview) -> Cells:
    """Return something to index the cells by."""
    return cells


floats = flags = numbers = indices = start_of


def blank_floats(cells: Cells, row: int, width: int) -> Cells:
    """Fill one row of a table with zeros, and return that row."""
    part = cells[row * width : (row + 1) * width]
    part.cast("B")[:] = bytes(width * part.itemsize)
    return part


blank_flags = blank_floats


def item(items: tuple[Any, ...], index: int) -> Any:
    """Return an item without counting a reference to it, which would take the GIL."""
    return items[index]


def scramble(stream: int) -> int:
    """Return a seed whose stream has nothing to do with those of neighbouring words."""
    for _ in range(2):
        stream = ((stream ^ (stream >> 32)) * 0xD6E8FEB86659FD93) & _MASK
    return stream ^ (stream >> 32)

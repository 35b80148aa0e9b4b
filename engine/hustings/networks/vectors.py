"""A network's arithmetic, in plain Python for when it runs uncompiled. `vectors.pxd` has the twins."""

import math

import numpy as np

from hustings.encoding.arrays import Cells

exp, whole = math.exp, int


def add_rows(out: Cells, table: Cells, width: int, rows: Cells, amounts: Cells, count: int) -> None:
    """Add so much of each of some rows of a table, whose width is a multiple of 64."""
    chosen = np.asarray(table).reshape(-1, width)[np.asarray(rows[:count])]
    np.asarray(out)[:width] += np.asarray(amounts[:count]) @ chosen


def floats_from(cells: Cells, start: int) -> Cells:
    """Return the cells from that one on."""
    return cells[start:]


indices_from = floats_from


def dot(one: Cells, other: Cells, width: int) -> float:
    """Return the sum of the products of the first `width` cells, which is a multiple of 8."""
    return float(np.dot(one[:width], other[:width]))

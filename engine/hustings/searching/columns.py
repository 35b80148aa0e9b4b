"""Arrays of 64-bit numbers whose length is known only when a search starts. Compiled code reads them in place."""

from typing import Any

WORD_BYTES = 8
_SPARE = 16
"""Keeps what two threads write from sharing a line of the processor's cache."""


def column(length: int, start: Any = None) -> Any:
    """Return that many zeros, the first of them replaced by the numbers of a shorter column if one is given."""
    numbers = memoryview(bytearray(WORD_BYTES * (length + _SPARE))).cast("q")[:length]
    if start is not None:
        numbers[: len(start)] = memoryview(start)
    return numbers

"""Writing a dataclass into a message, field by field.

A move changes few of a view's fields, and comparing one costs a tenth of writing it. So a message that holds an earlier
value can be brought up to date.
"""

from collections.abc import Callable, Sequence
from itertools import compress
from operator import attrgetter, ne
from typing import Any, TypeAlias

Writer: TypeAlias = Callable[[Any, Any, Any], None]
"""Is given the message, a field's value, and the value that the message holds: `UNWRITTEN` if it is empty."""
Convert: TypeAlias = Callable[[Any], int]

UNWRITTEN: Any = object()


class Form:
    """A writer for each of a dataclass's fields, by name."""

    def __init__(self, **writers: Writer) -> None:
        self._values, self._writers = attrgetter(*writers), tuple(writers.values())

    def write(self, message: Any, value: Any, before: Any = None) -> None:
        """Fill in an empty message, or one that holds `before`."""
        new = self._values(value)
        old = (UNWRITTEN,) * len(new) if before is None else self._values(before)
        for at in compress(range(len(new)), map(ne, new, old)):
            self._writers[at](message, new[at], old[at])


def single(name: str, convert: Convert | None = None) -> Writer:
    """Return the writer of a number or a truth value, which `None` leaves unset."""

    def write(message: Any, value: Any, _: Any) -> None:
        if value is None:
            message.ClearField(name)
        else:
            setattr(message, name, value if convert is None else convert(value))

    return write


def packed(name: str, convert: Convert) -> Writer:
    """Return the writer of a list of numbers."""
    return columns(**{name: convert})


def columns(**converts: Convert) -> Writer:
    """Return the writer of a list whose entries each give a number to several of the message's lists."""

    def write(message: Any, values: Sequence[Any], _: Any) -> None:
        for name, convert in converts.items():
            getattr(message, name)[:] = list(map(convert, values))

    return write


def nested(name: str, form: Form) -> Writer:
    """Return the writer of a list of messages, whose length never changes."""

    def write(message: Any, values: Sequence[Any], before: Sequence[Any]) -> None:
        parts = getattr(message, name)
        if before is UNWRITTEN:
            for value in values:
                form.write(parts.add(), value)
        else:
            for at, value in enumerate(values):
                if value is not before[at]:
                    form.write(parts[at], value, before[at])

    return write

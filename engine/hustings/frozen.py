"""Frozen dataclasses that are quick to define, for the modules that loading a game imports."""

import dataclasses
from operator import attrgetter
from typing import Any, TypeVar, dataclass_transform

_T = TypeVar("_T")


@dataclass_transform(frozen_default=True, field_specifiers=(dataclasses.field,))
def frozen(kind: type[_T]) -> type[_T]:
    """Do what `dataclass(frozen=True, slots=True)` does, in two thirds of the time.

    That writes and compiles `__eq__`, `__hash__` and `__repr__` anew for each class. These are compiled already.
    """
    made: Any = dataclasses.dataclass(frozen=True, slots=True, eq=False, repr=False)(kind)
    fields = dataclasses.fields(made)
    compared = attrgetter(*(field.name for field in fields if field.compare))
    shown = [field.name for field in fields if field.repr]

    def equal(self: object, other: object) -> Any:
        return compared(self) == compared(other) if type(other) is type(self) else NotImplemented

    def spell(self: object) -> str:
        return f"{type(self).__qualname__}({', '.join(f'{name}={getattr(self, name)!r}' for name in shown)})"

    made.__eq__, made.__hash__, made.__repr__ = equal, lambda self: hash(compared(self)), spell
    return made  # type: ignore[no-any-return]

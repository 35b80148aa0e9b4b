"""What one seat knows, as a value, and its passage to and from JSON."""

import dataclasses
import enum
import functools
import types
import typing
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from hustings.errors import ViewError, hint, quote

_T = TypeVar("_T")
_JSON_NAMES = {int: "a whole number", bool: "true or false", str: "text"}


@dataclass(frozen=True, slots=True)
class View:
    """All that one seat knows. A game's view is a frozen dataclass under this one.

    Its fields are `int`, `bool`, `str`, string enums, frozen dataclasses, `tuple[X, ...]` or `X | None` of those.
    """

    seat: int | None
    """Whose view it is; `None` for a spectator's, which holds only public facts."""

    def to_dict(self) -> dict[str, Any]:
        """Return the view as JSON holds it. `Game.parse_view` reads that back."""
        plain: dict[str, Any] = _to_plain(self)
        return plain

    def edit(self, **changes: Any) -> Self:
        """Return the view with some fields changed: its own, or those of this seat's entry in `players`.

        Values are as `to_dict` gives them, and counts that follow from them are kept up. Only their types are checked
        here: `Game.sample` says whether any match could give the view.
        """
        data = self.to_dict()
        players = data.get("players")
        entry = players[self.seat] if isinstance(players, list) and self.seat is not None else None
        own = entry if isinstance(entry, dict) else {}
        for name, value in changes.items():
            if name not in data and name not in own:
                raise ViewError(f"the view has no field {quote(name)}; {hint(name, [*data, *own])}")
            (data if name in data else own)[name] = _to_plain(value)
        return from_plain(type(self), data)._recounted(self, changes.keys())

    def _recounted(self, before: Self, changed: Collection[str]) -> Self:
        """Hook for `edit`: return the view with the fields put right that follow from the changed ones."""
        return self


def from_plain(kind: type[_T], data: object, where: str = "view") -> _T:
    """Return JSON data as a value of that type, or raise `ViewError` naming the field that does not fit."""
    return typing.cast(_T, _from_plain(kind, data, where))


def check_same_facts(claimed: View, possible: View) -> None:
    """Raise `ViewError` if a view differs from the one that a state made from it gives, but for the order of lists."""
    true = possible.to_dict()
    for name, value in claimed.to_dict().items():
        if _unordered(value) != _unordered(true[name]):
            raise ViewError(f"view.{name} does not fit the rest of the view, which makes it {quote(true[name])}")


def _unordered(data: object) -> object:
    if isinstance(data, list):
        return sorted(map(_unordered, data), key=repr)
    return {key: _unordered(item) for key, item in data.items()} if isinstance(data, dict) else data


def _to_plain(value: object) -> Any:
    kind: Any = type(value)
    if kind in _JSON_NAMES or value is None:
        return value
    if isinstance(value, (tuple, list)):
        return [_to_plain(item) for item in value]
    if isinstance(value, enum.Enum):
        return value.value
    if (names := _field_names(kind)) is not None:
        return {name: _to_plain(getattr(value, name)) for name in names}
    return value


def _from_plain(kind: Any, data: object, where: str) -> object:
    if kind in _JSON_NAMES:
        if type(data) is not kind:
            raise ViewError(f"{where} must be {_JSON_NAMES[kind]}, not {quote(data)}")
        return data
    origin = typing.get_origin(kind)
    if origin in (types.UnionType, typing.Union):
        (present,) = (member for member in typing.get_args(kind) if member is not types.NoneType)
        return None if data is None else _from_plain(present, data, where)
    if origin is tuple:
        if not isinstance(data, list | tuple):
            raise ViewError(f"{where} must be a list, not {quote(data)}")
        member = typing.get_args(kind)[0]
        return tuple(_from_plain(member, item, f"{where}[{index}]") for index, item in enumerate(data))
    if isinstance(kind, enum.EnumType):
        choices: list[str] = [member.value for member in typing.cast(type[enum.Enum], kind)]
        if data not in choices:
            raise ViewError(f"{where} cannot be {quote(data)}; {hint(data, choices)}")
        return kind(data)
    if dataclasses.is_dataclass(kind):
        return _from_fields(kind, data, where)
    raise TypeError(f"{where} has the type {kind}, which a view cannot hold; see hustings.View")


def _from_fields(kind: Any, data: object, where: str) -> object:
    if not isinstance(data, Mapping):
        raise ViewError(f"{where} must be an object, not {quote(data)}")
    fields = _field_types(kind)
    for name in data:
        if name not in fields:
            raise ViewError(f"{where} has no field {quote(name)}; {hint(name, fields)}")
    if len(data) < len(fields):
        for field in dataclasses.fields(kind):
            if field.name not in data and field.default is dataclasses.MISSING:
                raise ViewError(f"{where}.{field.name} is missing")
    return kind(**{name: _from_plain(fields[name], value, f"{where}.{name}") for name, value in data.items()})


@functools.cache
def _field_names(kind: Any) -> tuple[str, ...] | None:
    return tuple(field.name for field in dataclasses.fields(kind)) if dataclasses.is_dataclass(kind) else None


@functools.cache
def _field_types(kind: Any) -> dict[str, Any]:
    hints = typing.get_type_hints(kind)
    return {field.name: hints[field.name] for field in dataclasses.fields(kind)}

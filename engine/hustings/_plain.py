"""Values to and from what JSON holds: dicts, lists, texts, numbers and `None`."""

import copy
import dataclasses
import enum
import functools
import types
import typing
from collections.abc import Mapping
from typing import Any

from hustings._moulds import Mould
from hustings.errors import ViewError, hint, quote

_JSON_NAMES = {int: "a whole number", bool: "true or false", str: "text"}
_BLANKS: dict[type, dict[str, None] | None] = {}
"""By dataclass, its fields in order. `None` for any other type."""
SCALAR, LIST, CHOICE, RECORD = range(4)


def to_plain(value: Any) -> Any:
    """Return a view, or any part of one, as JSON holds it."""
    kind = type(value)
    if kind is str or kind is int or kind is bool or value is None:
        return value
    if isinstance(value, (tuple, list)):
        return [to_plain(item) for item in value]
    blank = _BLANKS[kind] if kind in _BLANKS else _BLANKS.setdefault(kind, _blank_of(kind))
    if blank is None:
        return _as_builtin(value)
    plain = blank.copy()
    for name in blank:
        plain[name] = to_plain(getattr(value, name))
    return plain


def _as_builtin(value: Any) -> Any:
    """Return an enum's value, and for another subclass of `int` or `str`, such as a `Move`, what `json` would write."""
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, int):
        return int(value)
    return "".join(value) if isinstance(value, str) else value


def _blank_of(kind: type) -> dict[str, None] | None:
    return dict.fromkeys([field.name for field in dataclasses.fields(kind)]) if dataclasses.is_dataclass(kind) else None


def copy_plain(value: Any, depth: int = 4) -> Any:
    """Return a deep copy, quickly if it is what JSON could hold and is no deeper than that."""
    kind = type(value)
    if kind is str or kind is int:
        return value
    if depth and kind is list:
        return [copy_plain(item, depth - 1) for item in value]
    if depth and kind is dict:
        return {key: copy_plain(item, depth - 1) for key, item in value.items()}
    return copy.deepcopy(value)


class _MisfitError(Exception):
    """Its arguments are the way to a value, and what is wrong with that. The way is filled in as the error rises."""


class Reader:
    """Turns JSON's data into values of one type, of those that a view may hold."""

    def __init__(self, kind: Any) -> None:
        self.is_optional = typing.get_origin(kind) in (types.UnionType, typing.Union)
        if self.is_optional:
            (kind,) = [member for member in typing.get_args(kind) if member is not types.NoneType]
        self.kind = kind
        self.parts: dict[Any, Any] | None = None
        if kind in _JSON_NAMES:
            self.shape = SCALAR
        elif typing.get_origin(kind) is tuple:
            self.shape, self.item = LIST, reader_of(typing.get_args(kind)[0])
        elif isinstance(kind, enum.EnumType):
            self.shape, self.parts = CHOICE, {member.value: member for member in typing.cast(Any, kind)}
        elif dataclasses.is_dataclass(kind):
            self.shape = RECORD
        else:
            raise TypeError(f"a view cannot hold the type {kind}; see hustings.View")

    def read(self, data: Any) -> Any:
        """Return the value, or raise `_MisfitError`."""
        if data is None and self.is_optional:
            return None
        if self.shape == SCALAR:
            if type(data) is not self.kind:
                raise _MisfitError("", f"must be {_JSON_NAMES[self.kind]}, not {quote(data)}")
            return data
        if self.shape == RECORD:
            return self._read_record(data)
        return self._read_list(data) if self.shape == LIST else self._read_choice(data)

    def _read_list(self, data: Any) -> Any:
        if not isinstance(data, (list, tuple)):
            raise _MisfitError("", f"must be a list, not {quote(data)}")
        items = []
        try:
            for item in data:
                items.append(self.item.read(item))
        except _MisfitError as misfit:
            raise _MisfitError(f"[{len(items)}]{misfit.args[0]}", misfit.args[1]) from None
        return tuple(items)

    def _read_choice(self, data: Any) -> Any:
        assert self.parts is not None
        if not isinstance(data, (str, int)) or data not in self.parts:
            raise _MisfitError("", f"cannot be {quote(data)}; {hint(data, list(self.parts))}")
        return self.parts[data]

    def _read_record(self, data: Any) -> Any:
        if type(data) is not dict and not isinstance(data, Mapping):
            raise _MisfitError("", f"must be an object, not {quote(data)}")
        parts = self._prepare_record() if self.parts is None else self.parts
        if len(data) != len(parts):
            data = self._completed(data, parts)
        values = []
        try:
            for name, reader in parts.items():
                values.append(reader.read(data[name]))
        except _MisfitError as misfit:
            raise _MisfitError(f".{name}{misfit.args[0]}", misfit.args[1]) from None
        except KeyError:
            self._completed(data, parts)
            raise
        if self.mould is None:
            return self.kind(**dict(zip(parts, values, strict=True)))
        return self.mould.make(tuple(values))

    def _prepare_record(self) -> dict[str, Any]:
        """Not sooner, since a type may hold itself."""
        kind, fields = self.kind, dataclasses.fields(self.kind)
        has_slots = all([isinstance(getattr(kind, it.name, None), types.MemberDescriptorType) for it in fields])  # noqa: C419
        self.mould = Mould(kind) if has_slots and not hasattr(kind, "__post_init__") else None
        hints = typing.get_type_hints(kind)
        self.parts = {field.name: reader_of(hints[field.name]) for field in fields}
        return self.parts

    def _completed(self, data: Any, parts: dict[str, Any]) -> dict[str, Any]:
        """Return the data with the default of each field that it lacks. Raise if one is unknown, or has none."""
        for name in data:
            if name not in parts:
                raise _MisfitError("", f"has no field {quote(name)}; {hint(name, parts)}")
        whole = dict(data)
        for field in dataclasses.fields(self.kind):
            if field.name not in whole:
                if field.default is dataclasses.MISSING:
                    raise _MisfitError(f".{field.name}", "is missing")
                whole[field.name] = to_plain(field.default)
        return whole


reader_of = functools.cache(Reader)


def from_plain(kind: Any, data: object, where: str) -> Any:
    """Return JSON's data as a value of that type, or raise `ViewError` naming the field that does not fit."""
    reader = reader_of(kind)
    try:
        return reader.read(data)
    except _MisfitError as misfit:
        raise ViewError(f"{where}{misfit.args[0]} {misfit.args[1]}") from None

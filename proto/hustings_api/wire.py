"""Writing the engine's values as the bytes of messages. It is compiled, since it runs for every move.

Setting a view's fields on a message from Python takes ten times as long. Each field's number and type come from the
`.proto` file, and protobuf itself does all the reading.
"""

import struct
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

_VARINT, _ZIGZAG, _DOUBLE, _TEXT, _MESSAGE = range(5)
_KINDS = {
    FieldDescriptor.TYPE_BOOL: _VARINT,
    FieldDescriptor.TYPE_ENUM: _VARINT,
    FieldDescriptor.TYPE_INT32: _VARINT,
    FieldDescriptor.TYPE_UINT32: _VARINT,
    FieldDescriptor.TYPE_SINT32: _ZIGZAG,
    FieldDescriptor.TYPE_DOUBLE: _DOUBLE,
    FieldDescriptor.TYPE_STRING: _TEXT,
    FieldDescriptor.TYPE_MESSAGE: _MESSAGE,
}
_WIRE_TYPES = {_VARINT: 0, _ZIGZAG: 0, _DOUBLE: 1, _TEXT: 2, _MESSAGE: 2}
_pack_double = struct.Struct("<d").pack


@dataclass(frozen=True, slots=True)
class Source:
    """Where a message's field comes from."""

    read: Callable[[Any], Any]
    """Is given the whole value. `None` leaves the field unset."""
    steps: tuple[Callable[[Any], Any], ...] = ()
    """Are applied in turn to what is read, or for a repeated field to each of its entries."""
    form: "Form | None" = None
    """For a field that is itself a message."""


def attribute(name: str, *steps: Callable[[Any], Any], form: "Form | None" = None) -> Source:
    """Return the source of a field that one of the value's attributes gives."""
    return Source(attrgetter(name), steps, form)


def itself(form: "Form | None" = None) -> Source:
    """Return the source of a field that holds the whole value."""
    return Source(_same, (), form)


def _same(value: object) -> object:
    return value


class Form:
    """A writer of one kind of message."""

    def __init__(self, kind: type[Message], /, *same: str, **sources: Source) -> None:
        """`same` names the fields that are copied from attributes of those names."""
        fields = kind.DESCRIPTOR.fields_by_name
        sources |= {name: attribute(name) for name in same}
        self._fields = tuple([_Field(fields[name], sources[name]) for name in fields if name in sources])
        if len(self._fields) != len(sources):
            raise TypeError(f"{kind.__name__} has no field {min(sources.keys() - fields.keys())}")

    def encode(self, value: object) -> bytes:
        """Return the message that stands for a value."""
        out = bytearray()
        self._write(out, value)
        return bytes(out)

    def _write(self, out: bytearray, value: object) -> None:
        for field in self._fields:
            field.write(out, value)


class _Field:
    def __init__(self, descriptor: Any, source: Source) -> None:
        self._read, self._steps, self._form = source.read, source.steps, source.form
        self._kind = _KINDS[descriptor.type]
        self._is_repeated, self._has_presence = descriptor.is_repeated, descriptor.has_presence
        self._is_packed = descriptor.is_packed
        self._tag = descriptor.number << 3 | (2 if self._is_packed else _WIRE_TYPES[self._kind])

    def write(self, out: bytearray, whole: object) -> None:
        value = self._read(whole)
        if value is None:
            return
        if self._is_packed:
            self._write_packed(out, value)
        elif self._is_repeated:
            for entry in value:
                _write_varint(out, self._tag)
                self._write_one(out, self._converted(entry))
        elif (value := self._converted(value)) or self._has_presence:
            _write_varint(out, self._tag)
            self._write_one(out, value)

    def _converted(self, value: Any) -> Any:
        for step in self._steps:
            value = step(value)
        return value

    def _write_packed(self, out: bytearray, values: Iterable[Any]) -> None:
        start = 0
        for entry in values:
            if not start:
                _write_varint(out, self._tag)
                start = _begin_part(out)
            self._write_one(out, self._converted(entry))
        if start:
            _end_part(out, start)

    def _write_one(self, out: bytearray, value: Any) -> None:
        if self._kind == _VARINT:
            _write_varint(out, value)
        elif self._kind == _ZIGZAG:
            number = value
            _write_varint(out, 2 * number if number >= 0 else -2 * number - 1)
        elif self._kind == _DOUBLE:
            out += _pack_double(value)
        else:
            start = _begin_part(out)
            if self._form is None:
                out += value.encode()
            else:
                self._form._write(out, value)
            _end_part(out, start)


def _write_varint(out: bytearray, number: int) -> None:
    if number < 0:  # Its two's complement, in ten bytes.
        for shift in range(0, 63, 7):
            out.append(number >> shift & 0x7F | 0x80)
        number = 1
    while number > 0x7F:
        out.append(number & 0x7F | 0x80)
        number >>= 7
    out.append(number)


def _begin_part(out: bytearray) -> int:
    """Leave a byte for the length of what follows, and return where that begins."""
    out.append(0)
    return len(out)


def _end_part(out: bytearray, start: int) -> None:
    size = len(out) - start
    if size <= 0x7F:
        out[start - 1] = size
    else:
        length = bytearray()
        _write_varint(length, size)
        out[start - 1 : start] = length

"""Dataclasses as JSON, and back. It follows their fields, so a new one with a default needs no work."""

import dataclasses
import json
import os
from collections.abc import Callable, Mapping, Set
from datetime import datetime
from typing import Any, TypeVar

from hustings.errors import quote

_T = TypeVar("_T")
_readers: dict[type, Callable[[object], Any]] = {}


def to_json(value: object, *, indent: int | None = None) -> str:
    """Text that can be encoded as UTF-8, even if a path in it is not. Without `indent` it is one line."""
    separators = None if indent else (",", ":")
    text = json.dumps(value, default=_plain, ensure_ascii=False, indent=indent, separators=separators)
    return text.encode(errors="backslashreplace").decode()


def from_json(kind: type[_T], text: str) -> _T:
    """The value that `to_json` wrote. Anything else is a `ValueError` that names the key, and quotes no value."""
    from pydantic import TypeAdapter, ValidationError

    if kind not in _readers:
        _readers[kind] = TypeAdapter(kind).validate_python
    try:
        value: _T = _readers[kind](json.loads(text))
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(f"{quote('.'.join(map(str, first['loc'])))}: {first['msg'].lower()}") from None
    except (ValueError, RecursionError):
        raise ValueError("it is not JSON") from None
    return value


def _plain(value: object) -> object:
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Set):
        return sorted(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, datetime):
        return value.isoformat()
    raise TypeError(f"JSON cannot hold a {type(value).__name__}")

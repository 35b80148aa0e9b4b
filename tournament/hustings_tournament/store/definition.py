"""A whole `Tournament` as text, and back. It follows the dataclasses, so a new field with a default needs no work."""

import dataclasses
import json
import os
from collections.abc import Mapping, Set
from functools import cache
from typing import TYPE_CHECKING

from hustings_tournament.tournament import Tournament

if TYPE_CHECKING:
    from pydantic import TypeAdapter


def write_definition(tournament: Tournament) -> str:
    """JSON, which is the same for equal tournaments."""
    return json.dumps(tournament, default=_plain, separators=(",", ":"))


def read_definition(text: str) -> Tournament:
    """Needs neither the game nor any file. Raises `ValueError` if the text is no tournament."""
    return _adapter().validate_python(json.loads(text))


def _plain(value: object) -> object:
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Set):
        return sorted(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise TypeError(f"a tournament cannot hold a {type(value).__name__}")


@cache
def _adapter() -> "TypeAdapter[Tournament]":
    from pydantic import TypeAdapter

    return TypeAdapter(Tournament)

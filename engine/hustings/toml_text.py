"""Writing TOML, which the standard library only reads."""

import json
import re
from collections.abc import Mapping
from typing import Any

_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")


def to_toml(content: Mapping[str, Any]) -> str:
    """A file for whatever JSON can hold, less its nulls, which TOML cannot."""
    arrays = {
        key: value
        for key, value in content.items()
        if isinstance(value, list) and value and all(isinstance(item, Mapping) for item in value)
    }
    lines = _pairs({key: value for key, value in content.items() if key not in arrays})
    for key, tables in arrays.items():
        for table in tables:
            lines += ["", f"[[{_key(key)}]]", *_pairs(table)]
    return "".join(f"{line}\n" for line in lines)


def _pairs(table: Mapping[str, Any]) -> list[str]:
    return [f"{_key(key)} = {_value(value)}" for key, value in table.items() if value is not None]


def _key(key: str) -> str:
    return key if _BARE_KEY.fullmatch(key) else _value(key)


def _value(value: object) -> str:
    if isinstance(value, Mapping):
        return f"{{ {', '.join(_pairs(value))} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(_value(item) for item in value if item is not None)}]"
    if isinstance(value, str | bool):
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    return str(value)

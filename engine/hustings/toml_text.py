"""Writing TOML, which the standard library only reads."""

import json
import re
from collections.abc import Collection, Mapping
from typing import Any

_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")


def to_toml(content: Mapping[str, Any]) -> str:
    """A file for whatever JSON can hold, less its nulls, which TOML cannot."""
    headed = {key: sections for key, value in content.items() if (sections := _sections(_key(key), value))}
    lines = _pairs({key: value for key, value in content.items() if key not in headed})
    for sections in headed.values():
        for heading, table in sections:
            lines += ["", heading, *_pairs(table)]
    return "".join(f"{line}\n" for line in lines)


def _sections(key: str, value: Any) -> list[tuple[str, Mapping[str, Any]]]:
    """Return the tables that stand for a value at the top, each with its heading; none if it goes on one line."""
    if isinstance(value, list) and _are_tables(value):
        return [(f"[[{key}]]", table) for table in value]
    if not isinstance(value, Mapping):
        return []
    if _are_tables(value.values()):
        return [(f"[{key}.{_key(name)}]", table) for name, table in value.items()]
    return [(f"[{key}]", value)]


def _are_tables(values: Collection[object]) -> bool:
    return bool(values) and all(isinstance(value, Mapping) for value in values)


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

"""A patch says how one view differs from another, so that a replay's frames hold only what is new.

A dataclass's patch is an object with a patch for each field that changed. A tuple's has one for each index that
changed, or is a list of all its items if its length did. Any other value is its own patch.
"""

import dataclasses
from typing import Any

_SAME = object()
_FIELDS: dict[type, tuple[str, ...] | None] = {}


def patch(old: Any, new: Any) -> Any:
    """Return what turns one view into another. From `None`, that is the whole of the new one."""
    change = _change(old, new)
    return {} if change is _SAME else change


def _change(old: Any, new: Any) -> Any:
    if old is new:
        return _SAME
    changes: dict[str, Any] = {}
    if isinstance(new, tuple):
        if not isinstance(old, tuple) or len(old) != len(new):
            return [_whole(item) for item in new]
        for at in range(len(new)):
            if (change := _change(old[at], new[at])) is not _SAME:
                changes[str(at)] = change
    elif (names := _fields(type(new))) is None:
        return _SAME if old == new else new
    elif old is None:
        return {name: _whole(getattr(new, name)) for name in names}
    else:
        for name in names:
            if (change := _change(getattr(old, name), getattr(new, name))) is not _SAME:
                changes[name] = change
    return changes or _SAME


def _whole(value: Any) -> Any:
    return None if value is None else _change(None, value)


def _fields(kind: type) -> tuple[str, ...] | None:
    if kind not in _FIELDS:
        _FIELDS[kind] = tuple([it.name for it in dataclasses.fields(kind)]) if dataclasses.is_dataclass(kind) else None
    return _FIELDS[kind]

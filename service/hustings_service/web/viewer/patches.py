"""The difference between two views, as JSON. `static/viewer/reel.js` applies it.

An object patches an object by its keys, or a list by its indexes. Anything else replaces what was there.
"""

import dataclasses
import functools
from typing import Any


def patch(old: Any, new: Any) -> Any:
    """Return what turns one value of a view into another. From `None`, that is the whole of the new one."""
    if isinstance(new, tuple):
        if isinstance(old, tuple) and len(old) == len(new):
            return {str(at): patch(was, now) for at, (was, now) in enumerate(zip(old, new, strict=True)) if was != now}
        return [patch(None, item) for item in new]
    if (names := _fields(new.__class__)) is None:
        return new
    if old is None:
        return {name: patch(None, getattr(new, name)) for name in names}
    return {name: patch(was, now) for name in names if (was := getattr(old, name)) != (now := getattr(new, name))}


@functools.cache
def _fields(kind: Any) -> tuple[str, ...] | None:
    return tuple(field.name for field in dataclasses.fields(kind)) if dataclasses.is_dataclass(kind) else None

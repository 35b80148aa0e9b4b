"""Places in JSON data, such as one card of a deal or one field of a view, and where two values differ."""

import copy
from collections.abc import Iterator
from typing import Any

from hustings._game import Place
from hustings.errors import quote
from hustings.events import Event
from hustings.view import View


def entries(data: Any, place: Place = ()) -> Iterator[tuple[Place, Any]]:
    """Yield each number, text, truth value or `None` in the data, with its place."""
    if isinstance(data, dict | list | tuple):
        for key, item in data.items() if isinstance(data, dict) else enumerate(data):
            yield from entries(item, (*place, key))
    else:
        yield place, data


def facts(view: View) -> dict[Place, Any]:
    """Return a view's fields by place. A list of plain values, such as a hand, is one fact."""
    found: dict[Place, Any] = {}

    def add(data: Any, place: Place) -> None:
        if isinstance(data, dict) or (isinstance(data, list) and data and isinstance(data[0], dict | list)):
            for key, item in data.items() if isinstance(data, dict) else enumerate(data):
                add(item, (*place, key))
        else:
            found[place] = data

    add(view.to_dict(), ())
    return found


def differing(one: View, other: View) -> list[Place]:
    """Return the places at which two views hold different facts."""
    ours, theirs = facts(one), facts(other)
    return [place for place in ours | theirs if ours.get(place) != theirs.get(place)]


def contrast(one: object, other: object) -> str:
    """Return words for the first difference between two values."""
    if isinstance(one, View) and isinstance(other, View) and (places := differing(one, other)):
        first = places[0]
        return f"{spell('view', first)} is {quote(facts(one).get(first))} or {quote(facts(other).get(first))}"
    if isinstance(one, list) and isinstance(other, list) and len(one) == len(other) and one != other:
        return contrast(*next(pair for pair in zip(one, other, strict=True) if pair[0] != pair[1]))
    ours, theirs = (repr(str(value) if isinstance(value, Event) else value) for value in (one, other))
    same = next((at for at, pair in enumerate(zip(ours, theirs, strict=False)) if pair[0] != pair[1]), len(ours))
    start = max(0, same - 60)
    return " or ".join(f"{'...' * bool(start)}{text[start : same + 40]}" for text in (ours, theirs))


def changed(data: dict[str, Any], changes: dict[Place, Any]) -> dict[str, Any]:
    """Return a copy of JSON data with other values at those places."""
    data = copy.deepcopy(data)
    for (*path, last), value in changes.items():
        holder: Any = data
        for key in path:
            holder = holder[key]
        holder[last] = value
    return data


def spell(root: str, place: Place) -> str:
    """Return a place as a message shows it, as in `deal.deck[3]`."""
    return root + "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in place)

"""A hypothesis strategy that damages JSON data a little."""

import copy

from hypothesis import strategies as st

ODD_VALUES = st.sampled_from([None, True, False, -1, 0, 1, 255, 256, 2**31, 2**64, 1.5, "", "?", [], {}, [[]], [None]])


@st.composite
def edited(draw, data, words=()):
    """Return a copy of the data with one to three entries changed, removed, repeated or moved to another list."""
    data = copy.deepcopy(data)
    for _ in range(draw(st.integers(1, 3))):
        holder, key = _entry(draw, data)
        old = holder[key]
        ways = ["odd", "near", "near", "near", *["remove", "repeat", "move", "move"] * isinstance(holder, list)]
        match draw(st.sampled_from(ways)):
            case "odd":
                holder[key] = copy.deepcopy(draw(ODD_VALUES))
            case "near":
                holder[key] = draw(_near(old, words))
            case "remove":
                del holder[key]
            case "repeat":
                holder.append(copy.deepcopy(old))
            case "move":
                del holder[key]
                draw(st.sampled_from(list(_lists(data)))).append(old)
    return data


def _entry(draw, holder):
    key = draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
    if isinstance(holder[key], dict | list) and holder[key] and draw(st.integers(0, 5)):
        return _entry(draw, holder[key])
    return holder, key


def _near(value, words):
    if isinstance(value, bool):
        return st.just(not value)
    if isinstance(value, int):
        return st.integers(value - 3, value + 3) | st.integers(0, 10_000)
    if isinstance(value, list):
        return st.just(value[::-1])
    return st.sampled_from([*words, 0, 1, "other"])


def _lists(data):
    if isinstance(data, list):
        yield data
    if isinstance(data, dict | list):
        for item in data.values() if isinstance(data, dict) else data:
            yield from _lists(item)

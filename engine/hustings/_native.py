"""What the rules take from C, in plain Python for when they run uncompiled. `_native.pxd` has the compiled twins."""

import functools
import math
import re
import sys
from array import array
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any, TypeVar

COMPILED = False

nogil = gil = nullcontext()
"""With `cast` and `binding`, these let this module stand in for `cython` where that is not installed."""

_T = TypeVar("_T")
_MASK = (1 << 64) - 1
_TYPE_CODES = {
    "unsigned char": "B",
    "signed char": "b",
    "unsigned short": "H",
    "short": "h",
    "int": "i",
    "bint": "i",
    "long long": "q",
    "native.word": "Q",
}


def cast(kind: type[_T], value: Any) -> _T:
    """Return the value, which is known to be of that kind."""
    return value  # type: ignore[no-any-return]


def binding(enabled: bool) -> Callable[[_T], _T]:
    """Return a decorator that changes nothing, since the directive only concerns compiled functions."""
    return lambda definition: definition


def bit(place: int) -> int:
    """Return a 64-bit word with just that bit set."""
    if not 0 <= place < 64:
        raise OverflowError(f"a word has no bit {place}")
    return 1 << place


def lowest_bit(bits: int) -> int:
    """Return the place of the lowest set bit of a word that is not zero."""
    return (bits & -bits).bit_length() - 1


def highest_bit(bits: int) -> int:
    """Return the place of the highest set bit of a word that is not zero."""
    return bits.bit_length() - 1


def count_bits(bits: int) -> int:
    """Return how many bits of a word are set."""
    return bits.bit_count()


def nth_bit(bits: int, skipped: int) -> int:
    """Return the place of the set bit that has that many others below it."""
    for _ in range(skipped):
        bits &= bits - 1
    return lowest_bit(bits)


def root(number: int) -> int:
    """Return the whole part of a square root, as IEEE 754 has every machine work it out."""
    return int(math.sqrt(number))


def mix(key: int, number: int) -> int:
    """Return a 64-bit hash that has taken in one more number."""
    key = ((key + number + 0x9E3779B97F4A7C15) * 0xBF58476D1CE4E5B9) & _MASK
    return key ^ (key >> 29)


def advance(stream: int) -> int:
    """Return the next state of a SplitMix64 generator."""
    return (stream + 0x9E3779B97F4A7C15) & _MASK


def below(stream: int, limit: int) -> int:
    """Return the number below `limit` that this state of the generator gives."""
    stream = ((stream ^ (stream >> 30)) * 0xBF58476D1CE4E5B9) & _MASK
    stream = ((stream ^ (stream >> 27)) * 0x94D049BB133111EB) & _MASK
    return ((stream >> 32) * limit) >> 32


def small_int(value: object) -> int:
    """Return the value if it is a plain `int`, from 0 to the most that a C `int` holds; or else -1."""
    return value if type(value) is int and 0 <= value < 1 << 31 else -1


address = id


def assemble(kind: Any, slots: tuple[Any, ...], values: tuple[Any, ...]) -> Any:
    """Return an object with each value put in its slot, given by its descriptor. No code of its class is run."""
    made = object.__new__(kind)
    for slot, value in zip(slots, values, strict=True):
        slot.__set__(made, value)
    return made


def blank_list(length: int) -> list[Any]:
    """Return a list whose every place must be given to `fill_in`, once, before it is used."""
    return [None] * length


def fill_in(blank: list[int], index: int, number: int, ready: tuple[int, ...]) -> None:
    """Put a number that is not negative in one place of a blank list. `ready` has the first few, ready made."""
    blank[index] = ready[number] if number < len(ready) else number


def pack(numbers: list[int], count: int) -> bytes:
    """Return the first `count` of a C array of `int`, as its bytes."""
    return array("i", numbers[:count]).tobytes()


def allocate(target: Any) -> None:
    """Give an object the C fields that its `.pxd` declares, zeroed.

    Arrays get the declared size and width, so an index or a value that would corrupt memory in C raises here.
    """
    for name, code, size in _c_fields(target.__class__):
        setattr(target, name, 0 if size is None else array(code, [0]) * size)


def duplicate(source: _T) -> _T:
    """Return a copy that has its own C fields, and shares the rest: one or more objects that never lead back to it."""
    twin = type(source).__new__(type(source))
    vars(twin).update(vars(source))
    copy_fields(twin, source)
    return twin


def copy_fields(target: Any, source: Any) -> None:
    """Copy every C field. C copies the whole struct, so both must already hold the same Python objects."""
    for name, _, size in _c_fields(source.__class__):
        value = getattr(source, name)
        setattr(target, name, value if size is None else value[:])


@functools.cache
def _c_fields(kind: type) -> tuple[tuple[str, str, int | None], ...]:
    return tuple(field for base in kind.__mro__[:-1] for field in _declared_fields(base))


def _declared_fields(kind: type) -> list[tuple[str, str, int | None]]:
    module = sys.modules[kind.__module__]
    declarations = Path(module.__file__ or "").with_suffix(".pxd").read_text(encoding="utf-8")
    body = re.search(rf"^cdef class {kind.__name__}\b.*\n((?:(?: .*)?\n)*)", declarations, re.MULTILINE)
    line = re.compile(rf"^    cdef (?:readonly )?({'|'.join(_TYPE_CODES)})(?:\[([^:\n]+)\])? ([\w, ]+)$", re.MULTILINE)
    return [
        # A size is arithmetic on the module's own constants, in a file that ships with it.
        (name, _TYPE_CODES[c_type], eval(size, vars(module)) if size else None)
        for c_type, size, names in line.findall(body[1] if body else "")
        for name in names.split(", ")
    ]

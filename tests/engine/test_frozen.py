import dataclasses
import itertools

import pytest

from hustings.frozen import frozen


def define(decorate):
    @decorate
    class Card:
        key: str
        cost: int = 0
        source: str = dataclasses.field(default="", compare=False)
        text: str = dataclasses.field(default="", repr=False)

    return Card


OURS, STANDARD = define(frozen), define(dataclasses.dataclass(frozen=True, slots=True))
FIELDS = [("a",), ("b",), ("a", 1), ("a", 0, "file"), ("a", 0, "", "words")]


def test_it_compares_hashes_and_prints_as_a_frozen_dataclass_does():
    for one, other in itertools.product(FIELDS, repeat=2):
        assert (OURS(*one) == OURS(*other)) == (STANDARD(*one) == STANDARD(*other))
        assert (repr(OURS(*one)), hash(OURS(*one))) == (repr(STANDARD(*one)), hash(STANDARD(*one)))


def test_it_equals_no_other_kind_and_cannot_be_changed():
    assert OURS("a") != define(frozen)("a")
    with pytest.raises(dataclasses.FrozenInstanceError):
        OURS("a").cost = 1

import dataclasses
import pickle

import pytest

import hustings
from hustings import registry
from hustings._moulds import Mould
from hustings._plain import from_plain
from hustings.events import Event
from tests.engine.matches import walk


def test_an_event_that_the_engine_makes_is_like_one_that_its_class_made():
    state = hustings.load("london").new_state(1)
    state.apply("draw")
    made, *_ = state.events(0)
    assert made == Event(*dataclasses.astuple(made)) == pickle.loads(pickle.dumps(made))
    assert hash(made) == hash(dataclasses.replace(made))
    with pytest.raises(dataclasses.FrozenInstanceError):
        made.seat = 1


@pytest.mark.parametrize("fields", [(), (3, None, "offer"), (3, None, "offer", (), ())])
def test_a_mould_refuses_too_few_fields_or_too_many(fields):
    with pytest.raises(TypeError, match=f"Event has 4 fields, not {len(fields)}"):
        Mould(Event).make(fields)


def test_a_mould_refuses_a_class_without_slots():
    with pytest.raises(TypeError, match="Loose must have slots"):
        Mould(dataclasses.make_dataclass("Loose", ["seat"], frozen=True))


def test_a_value_is_shared_only_with_equal_fields_and_only_for_a_while():
    mould = Mould(Event)
    first = mould.share((-1, 0, "pass", ()))
    assert mould.share((-1, 0, "pass", ())) is first
    assert hash(-1) == hash(-2)
    assert mould.share((-2, 0, "pass", ())).move_number == -2
    first = mould.share((-1, 0, "pass", ()))
    assert [mould.share((number, 0, "pass", ())).move_number for number in range(5000)] == list(range(5000))
    assert mould.share((-1, 0, "pass", ())) is not first


@pytest.mark.parametrize("name", registry._BUILT_IN)
def test_each_field_of_a_view_has_its_declared_type(name):
    game = hustings.load(name, 3)
    for state in walk(game, 2):
        view = state.view(state.seat)
        assert repr(from_plain(game.view_type, view.to_dict(), "view")) == repr(view)

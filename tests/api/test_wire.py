from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hustings_api.v1.arena_pb2 import Turn
from hustings_api.v1.election_pb2 import ElectionView
from hustings_api.v1.game_pb2 import Event
from hustings_api.v1.london_pb2 import LondonPlayer
from hustings_api.wire import Form, attribute

UNSIGNED, SIGNED = st.integers(0, 2**32 - 1), st.integers(-(2**31), 2**31 - 1)
EVENTS = st.fixed_dictionaries(
    {"seat": st.none() | UNSIGNED, "verb": st.text(max_size=200), "targets": st.lists(st.text(), max_size=3)}
)


def assert_written_as_protobuf_would(kind, fields):
    assert Form(kind, *fields).encode(SimpleNamespace(**fields)) == kind(**fields).SerializeToString()


@given(money=SIGNED, hand=st.lists(UNSIGNED, max_size=40), stack_states=st.lists(st.integers(0, 3)))
def test_negative_numbers_and_packed_lists_are_written_as_protobuf_would(**fields):
    assert_written_as_protobuf_would(LondonPlayer, fields)


@given(seat=st.none() | UNSIGNED, has_played=st.booleans(), vote_cards=st.lists(SIGNED))
def test_optional_fields_and_zigzag_numbers_are_written_as_protobuf_would(**fields):
    assert_written_as_protobuf_would(ElectionView, fields)


@given(events=st.lists(EVENTS, max_size=3), seconds=st.floats(min_value=0.0))
def test_texts_times_and_messages_within_messages_are_written_as_protobuf_would(events, seconds):
    form = Form(Turn, "move_seconds", events=attribute("events", form=Form(Event, "seat", "verb", "targets")))
    turn = SimpleNamespace(events=[SimpleNamespace(**event) for event in events], move_seconds=seconds)
    assert form.encode(turn) == Turn(events=events, move_seconds=seconds).SerializeToString()


@pytest.mark.parametrize("size", [127, 128, 16383, 16384])
def test_a_length_takes_as_many_bytes_as_it_needs(size):
    assert_written_as_protobuf_would(Event, {"verb": "x" * size, "targets": ["after"]})


def test_a_field_that_the_message_lacks_is_refused():
    with pytest.raises(TypeError, match="Event has no field noun"):
        Form(Event, "verb", "noun")

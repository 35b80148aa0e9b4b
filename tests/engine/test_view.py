import copy
import dataclasses
import json
import pickle

import pytest

import hustings
from tests.engine.matches import after, views

GAME = hustings.load("london", 3)
STATE = after(GAME, 150)


@pytest.mark.parametrize("view", views(STATE))
def test_a_view_comes_back_from_json_equal_and_hashing_alike(view):
    assert len({view, GAME.parse_view(json.loads(json.dumps(view.to_dict())))}) == 1


@pytest.mark.parametrize("seat", [None, 0, 2])
@pytest.mark.parametrize("name", ["london", "election"])
def test_views_and_events_come_back_from_a_pickle_equal_and_need_no_copy(name, seat):
    state = after(hustings.load(name, 3), 150)
    values = [state.view(seat), *state.events(seat)]
    assert pickle.loads(pickle.dumps(values)) == values
    assert all(copy.deepcopy(value) is value for value in values)


def test_a_move_in_a_view_is_written_and_pickled_as_its_number():
    view = dataclasses.replace(STATE.view(0), round=GAME.moves[3])
    assert type(view.to_dict()["round"]) is int
    assert pickle.loads(pickle.dumps(view)) == view


def test_a_view_is_frozen_and_outlasts_later_moves():
    state = STATE.clone()
    view = state.view(0)
    state.playout(1)
    assert view == STATE.view(0)
    with pytest.raises(dataclasses.FrozenInstanceError):
        view.round = 1


def test_a_spectator_has_no_seat_of_its_own():
    with pytest.raises(ValueError, match="a spectator has no seat"):
        STATE.view(None).me  # noqa: B018


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda data: data.pop("round"), "view.round is missing"),
        (lambda data: data.update(rond=1), "no field 'rond'; did you mean 'round'"),
        (lambda data: data.update(round="1"), "view.round must be a whole number, not '1'"),
        (lambda data: data.update(round=True), "view.round must be a whole number"),
        (lambda data: data.update(phase="runing"), "did you mean 'running'"),
        (lambda data: data.update(gone="paupers"), "view.gone must be a list"),
        (lambda data: data.update(players=[7]), r"view.players\[0\] must be an object"),
        (lambda data: data.update(seat=3), "view.seat must be from 0 to 2"),
        (lambda data: data.update(deck_size=data["deck_size"] + 1), "cards unseen"),
        (lambda data: data["players"][1].update(money=2**40), r"view.players\[1\].money must be a whole number from 0"),
    ],
)
def test_a_misshapen_view_is_refused_by_its_field(change, complaint):
    data = STATE.view(0).to_dict()
    change(data)
    with pytest.raises(hustings.ViewError, match=complaint):
        GAME.parse_view(data)


def test_sample_says_how_to_get_a_view_from_a_dict_or_a_state():
    with pytest.raises(hustings.ViewError, match="`parse_view` reads a dict"):
        GAME.sample(STATE.view(0).to_dict())
    with pytest.raises(hustings.ViewError, match=r"`state.view\(state.seat\)` gives one"):
        hustings.search(GAME, STATE, simulations=1)


def test_a_view_of_another_table_size_is_refused():
    with pytest.raises(hustings.ViewError, match="each of 2 seats"):
        hustings.load("london", 2).sample(STATE.view(0))

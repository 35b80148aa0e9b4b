import pytest

import hustings
from hustings.london import Phase
from tests.engine.london.positions import down, in_every_phase, play, position

CITY = {"stacks": ["monument", "vintners", "hospital", "tannery", down("sewers")]}
HAND = {"hand": ["tannery", "vintners", "monument", "paupers"]}


@pytest.mark.parametrize(
    ("seat", "table", "before", "move", "reason"),
    [
        ({}, {}, "", "draw", "it is to choose an action"),
        ({}, {"phase": Phase.OPENING}, "", "repay", "it takes a loan, and the money to repay it"),
        ({}, {"phase": Phase.OPENING}, "", "take sewers", "sewers is not on the board"),
        ({}, {"phase": Phase.OPENING, "top_row": ["sewers"], "round": 51}, "", "take sewers", "after round 50"),
        ({}, {"phase": Phase.OPENING, "top_row": ["sewers"], "deck": 0}, "", "draw", "the deck is empty"),
        ({}, {}, "", "buy chelsea", "chelsea is not for sale"),
        (HAND, {}, "", "play sewers", "sewers is not in its hand"),
        (HAND, {}, "", "play paupers", "Paupers are never played"),
        (HAND, {}, "", "play monument", "it holds no other blue card"),
        (HAND, {}, "play tannery", "discard monument", "tannery takes a brown card"),
        (HAND, {}, "play tannery, discard vintners", "cover-spent", "no face-down stack"),
        (HAND, {}, "play tannery, discard vintners", "cover sewers", "no face-up sewers"),
        (CITY, {}, "run", "activate monument", "monument has no activation"),
        (CITY, {}, "run", "activate vintners", "its hand is empty"),
        (CITY, {}, "run", "activate sewers", "no face-up sewers that is unused"),
        (CITY, {}, "run", "use-borough", "no effects left"),
        (CITY, {}, "run, activate tannery", "flip monument", "neither the building in use nor"),
    ],
)
def test_an_illegal_move_is_refused_with_its_reason(seat, table, before, move, reason):
    state = position(seat, **table)
    if before:
        play(state, before)
    with pytest.raises(hustings.IllegalMoveError, match=f"'{move}' is not legal for seat 0: .*{reason}.*Legal moves: "):
        state.apply(move)


@pytest.mark.parametrize("phase", Phase)
def test_every_move_that_is_not_listed_is_refused_and_changes_nothing(phase):
    state = in_every_phase()[phase][1].clone()
    before = state.view(state.seat)
    for move in set(range(state.game.move_count)) - set(state.legal_moves()):
        with pytest.raises(hustings.IllegalMoveError):
            state.apply(move)
    assert state.view(state.seat) == before

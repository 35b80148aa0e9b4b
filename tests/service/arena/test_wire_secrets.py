import pytest

import hustings
from hustings.testing import check_game
from hustings_service.arena import messages
from hustings_service.referee.seat import End


def on_the_wire(state, seat):
    legal = state.legal_moves() if seat == state.seat else []
    view, events = state.view(seat), state.events(seat, max(0, state.move_number - 20))
    turn = messages.turn_form(state.game).encode(messages.TurnFields(1, state.move_number, view, events, legal))
    return turn, messages.match_end(state.game, End((1,), (0,), view, events), "handle")


@pytest.mark.parametrize("name", hustings.games())
def test_the_bytes_that_a_seat_is_sent_do_not_change_with_what_it_cannot_know(name):
    check_game(name, players=3, moves=300, projections={"bytes on the wire": on_the_wire}, other_process=False)

import pytest

import hustings
from tests.engine.matches import recorded, reproduce

MATCHES = recorded("election")
RECORDED_ORDER = ("elves", "dwarves", "orcs", "goblins", "halflings", "undead")


def worths(view):
    won = {standing.party: standing.worth for standing in view.standings}
    return [won[party] for party in RECORDED_ORDER]


@pytest.mark.parametrize("number", range(len(MATCHES)))
def test_each_seat_move_and_worth_of_a_recorded_match_is_reproduced(number):
    reproduce(hustings.load("election", MATCHES[number]["players"]), MATCHES[number], worths)

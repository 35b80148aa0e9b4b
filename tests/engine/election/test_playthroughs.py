import pytest

import hustings
from tests.engine.matches import recorded, reproduce

MATCHES = {"house-1": recorded("election-house-1"), "house-2": recorded("election")}
RECORDED_ORDER = ("elves", "dwarves", "orcs", "goblins", "halflings", "undead")


def worths(view):
    won = {standing.party: standing.worth for standing in view.standings}
    return [won[party] for party in RECORDED_ORDER]


@pytest.mark.parametrize(("edition", "number"), [(name, at) for name, it in MATCHES.items() for at in range(len(it))])
def test_each_seat_move_and_worth_of_a_recorded_match_is_reproduced(edition, number):
    match = MATCHES[edition][number]
    reproduce(hustings.load("election", match["players"], edition), match, worths)

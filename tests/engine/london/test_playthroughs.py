import pytest

import hustings
from tests.engine.matches import recorded, reproduce

MATCHES = recorded("london")


def purses(view):
    return [[player.money, player.loans, player.poverty, player.prestige] for player in view.players]


@pytest.mark.parametrize("number", range(len(MATCHES)))
def test_a_recorded_match_is_reproduced_step_by_step(number):
    match = MATCHES[number]
    reproduce(hustings.load("london", match["players"]), match, purses)


def test_the_recorded_matches_play_every_card_and_buy_every_borough_at_every_table_size():
    game = hustings.load("london")
    made = {step["move"] for match in MATCHES for step in match["steps"]}
    assert {f"play {key}" for key in game.cards if key != "paupers"} <= made
    assert {f"buy {key}" for key in game.boroughs} <= made
    assert {match["players"] for match in MATCHES} == set(game.player_counts)

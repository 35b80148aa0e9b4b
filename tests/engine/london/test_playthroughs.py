import pytest

import hustings
from tests.engine.london.positions import edition
from tests.engine.matches import legal, recorded, reproduce

MATCHES = recorded("london")


def purses(view):
    return [[player.money, player.loans, player.poverty, player.prestige] for player in view.players]


@pytest.mark.parametrize("number", range(len(MATCHES)))
def test_a_recorded_match_is_reproduced_step_by_step(number):
    match = MATCHES[number]
    reproduce(hustings.load("london", match["players"]), match, purses)


@pytest.mark.parametrize("extra", [30, 100, 139])
def test_a_recorded_match_is_the_same_when_its_cards_lie_in_the_later_words_of_a_set(extra):
    # These sort first, and lie under the whole recorded deck.
    padding = {f"a-{number:03}": {"type": "paupers"} for number in range(extra)}
    match = MATCHES[extra % len(MATCHES)]
    game = hustings.load("london", match["players"], edition(**padding))
    state = game.new_state(deal=match["deal"] | {"deck": [*match["deal"]["deck"], *padding]})
    for step in match["steps"]:
        view = state.view(state.seat)
        if view.deck_size == extra:
            break
        assert (legal(state), list(view.me.hand)) == (step["legal"], sorted(view.me.hand))
        assert state.suggest("random", state.move_number) in state.legal_moves()
        state.apply(step["move"])
    assert state.view(None).deck_size == extra


def test_the_recorded_matches_play_every_card_and_buy_every_borough_at_every_table_size():
    game = hustings.load("london")
    made = {step["move"] for match in MATCHES for step in match["steps"]}
    assert {f"play {key}" for key in game.cards if key != "paupers"} <= made
    assert {f"buy {key}" for key in game.boroughs} <= made
    assert {match["players"] for match in MATCHES} == set(game.player_counts)

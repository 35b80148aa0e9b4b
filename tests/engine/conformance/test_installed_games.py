import pytest

import hustings
from hustings.testing import check_game
from tests.engine.london.positions import edition


@pytest.mark.parametrize("name", hustings.games())
def test_every_installed_game_conforms_at_its_smallest_table(name):
    assert check_game(hustings.load(name), moves=1, other_process=False) is None


@pytest.mark.tools
@pytest.mark.parametrize("name", hustings.games())
def test_every_installed_game_conforms_at_every_table_size(name):
    assert check_game(name, moves=1) is None


def test_a_deck_whose_layers_share_cards_raises_no_false_alarm():
    layers = {"a": {"A": 1}, "b": {"A": 1}, "c": {"A": 1, "B": 1}, "d": {"A": 1, "B": 1}}
    cards = {key: {"type": "action", "copies": copies} for key, copies in layers.items()}
    game = hustings.load("london", 2, edition({"starting_hand": 1}) | {"cards": cards, "boroughs": {}})
    assert check_game(game, moves=400, other_process=False) is None

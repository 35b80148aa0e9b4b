import pytest

import hustings
from hustings.testing import check_game


@pytest.mark.parametrize("name", hustings.games())
def test_every_installed_game_conforms_at_every_table_size(name):
    assert check_game(name, moves=1) is None

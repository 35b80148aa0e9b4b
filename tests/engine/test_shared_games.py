import pytest

import hustings


@pytest.mark.parametrize("name", ["london", "election"])
@pytest.mark.parametrize("attribute", ["edition", "players", "cards", "search_policy", "usual_lead", "misspelt"])
def test_a_loaded_game_cannot_be_changed_under_those_who_share_it(name, attribute):
    game = hustings.load(name)
    before = dict(vars(game))
    with pytest.raises(AttributeError, match=f"its '{attribute}' cannot be changed; `hustings.load` takes"):
        setattr(game, attribute, 4)
    with pytest.raises(AttributeError, match="cannot be changed"):
        delattr(game, attribute)
    assert vars(hustings.load(name)) == before


def test_a_game_given_for_its_name_is_explained():
    with pytest.raises(hustings.UnknownGameError, match="give a game's name, 'london', with its players"):
        hustings.load(hustings.load("london"))


def test_an_edition_of_only_the_changes_is_explained():
    with pytest.raises(hustings.EditionError, match="an edition is whole, so change a copy"):
        hustings.load("london", edition={"cards": {"tannery": {"cost": 3}}})

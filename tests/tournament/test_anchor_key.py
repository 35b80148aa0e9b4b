import pytest

from hustings_tournament.elo import Anchor
from hustings_tournament.spec import TournamentFileError
from tests.tournament.samples import cup


def test_an_anchor_takes_its_bots_own_spelling_and_an_elo_of_0_unless_given():
    assert cup(anchor={"bot": "B", "elo": 1000}).anchor == Anchor("b", 1000)
    assert cup(anchor={"bot": "c"}).anchor == Anchor("c", 0)
    assert cup().anchor is None


@pytest.mark.parametrize(
    ("anchor", "message"),
    [
        ({"bot": "z"}, "anchor.bot cannot be 'z'; use one of: a, b, c"),
        ({"elo": 5}, "anchor.bot is missing"),
        ({"bot": "a", "elo": "1000"}, "anchor.elo must be a number"),
        ({"bot": "a", "elo": float("nan")}, "anchor.elo must be a number"),
        ("a", "anchor must be a table"),
    ],
)
def test_a_mistaken_anchor_is_explained(anchor, message):
    with pytest.raises(TournamentFileError, match=message):
        cup(anchor=anchor)

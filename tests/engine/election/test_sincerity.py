from collections import Counter

import pytest

import hustings
from tests.engine.matches import walk

GAME = hustings.load("election", 3)


def faces(*votes, **beliefs):
    """Return the share of seat 0's samples in which the last of these votes in the mint is each card."""
    deal = GAME.new_state(1).deal | {"parties": ["orcs", "elves", "dwarves"]}
    state = GAME.new_state(deal=deal)
    for move in ["play canvass", "pick orcs arena", "send mint", "pass", "pass", "pass", "pass", "call mint", *votes]:
        state.apply(move)
    view = state.view(0)
    voter = view.votes[-1].seat
    samples = (GAME.sample(view, seed, parties={1: "elves", 2: "dwarves"}, **beliefs) for seed in range(300))
    found = Counter(sample.view(voter).votes[-1].card for sample in samples)
    return Counter({card: count / 300 for card, count in found.items()})


def negative(shares):
    return shares["riot"] + shares["portal"]


def test_a_sincere_seat_hardly_ever_harms_its_own_party():
    votes = "vote joker orcs", "vote joker elves"
    assert negative(faces(*votes, sincere=True)) < 0.03 < 0.08 < negative(faces(*votes))


def test_a_sincere_vote_on_a_party_that_another_has_backed_is_seldom_in_its_favour():
    shares = faces("vote joker orcs", "vote joker orcs", sincere=True)
    assert negative(shares) > 0.5
    assert shares["canvass"] + shares["carriage"] < 0.2


def test_on_any_other_party_it_is_most_often_the_joker():
    assert faces("pass", "vote joker orcs", sincere=True)["joker"] > 0.5


def test_a_pinned_joker_stays_in_hand():
    assert faces("pass", "vote joker orcs", sincere=True, hands={1: ["joker"]})["joker"] == 0


@pytest.mark.parametrize("players", [2, 6])
def test_a_sincere_sample_gives_the_view_and_is_possible_to_every_other_seat(players):
    game = hustings.load("election", players)
    voting = [state.clone() for state in walk(game, 3) if state.view(None).votes][::4]
    assert len(voting) > 5
    for number, state in enumerate(voting):
        view = state.view([None, *range(players)][number % (players + 1)])
        sample = game.sample(view, number, sincere=True)
        assert sample.view(view.seat) == view
        for seat in range(players):
            assert game.sample(sample.view(seat), 0).view(seat) == sample.view(seat)


def test_sincere_is_true_or_false():
    with pytest.raises(hustings.ViewError, match="`sincere` must be true or false, not 'yes'"):
        GAME.sample(GAME.new_state(1).view(0), sincere="yes")

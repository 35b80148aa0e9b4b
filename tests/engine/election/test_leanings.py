from collections import Counter

import pytest

import hustings
from hustings import Event

GAME = hustings.load("election", 3)
VIEW = GAME.new_state(1).view(0)
ONE, OTHER, *REST = (party for party in GAME.parties if party != VIEW.me.party)


def backed(count, **beliefs):
    samples = [GAME.sample(VIEW, seed, **beliefs) for seed in range(count)]
    assert all(sample.view(0) == VIEW for sample in samples[:5])
    return [(sample.view(1).me.party, sample.view(2).me.party) for sample in samples]


def test_a_pair_of_parties_is_about_as_likely_as_the_product_of_its_odds():
    # Of the 20 pairs, the 4 that give seat 1 that party weigh 4 each, and so do the 4 that give it to seat 2.
    pairs = backed(1000, leanings={1: {ONE: 4}, 2: {ONE: 4}})
    for seat in zip(*pairs, strict=True):
        assert Counter(seat)[ONE] / 1000 == pytest.approx(16 / 44, abs=0.045)


def test_no_odds_give_two_seats_one_party_or_overrule_what_is_known():
    sure = {ONE: 10**6, VIEW.me.party: 10**6}
    assert all(len({VIEW.me.party, *pair}) == 3 and ONE in pair for pair in backed(5, leanings={1: sure, 2: sure}))
    assert set(backed(5, leanings={1: sure, 2: sure}, parties={1: OTHER})) == {(OTHER, ONE)}


def test_moving_a_party_or_voting_on_it_counts_for_it_unless_the_card_was_negative():
    events = [
        Event(0, 0, "pick", (ONE, "mint")),
        Event(1, 1, "pick", (ONE, "mint")),
        Event(2, 1, "vote", ("?", ONE)),
        Event(3, 2, "vote", ("?", OTHER)),
        Event(4, 1, "reveal", ("canvass", ONE)),
        Event(4, 2, "reveal", ("riot", OTHER)),
    ]
    assert GAME.infer(VIEW, events) == {"leanings": {1: {ONE: 27}, 2: {}}, "sincere": True}


@pytest.mark.parametrize(
    ("leanings", "message"),
    [
        ({1: ONE}, "a mapping by seat and then by party"),
        ({3: {}}, "a seat in `leanings` must be a whole number from 0 to 2"),
        ({1: {"elfs": 2}}, "did you mean 'elves'"),
        ({1: {"elves": 0.5}}, "must be a whole number from 1 to 1000000, not 0.5"),
    ],
)
def test_bad_leanings_are_explained(leanings, message):
    with pytest.raises(hustings.ViewError, match=message):
        GAME.sample(VIEW, leanings=leanings)

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import hustings
from hustings.encoding._features import Inputs
from hustings.networks.reading import features_of
from tests.engine.election.test_editions import tables
from tests.engine.learning.games import BUILT_IN, for_each, moments
from tests.engine.london.test_editions import EDITIONS


def read(state):
    features_of(state.game).write([state._position], inputs := Inputs())
    return inputs


def bags(of):
    indices, amounts, starts = of.to_arrays()
    return [sorted(zip(indices[a:b].tolist(), amounts[a:b].tolist(), strict=True)) for a, b in pairwise(starts)]


def live(game, every, seed=0):
    return [state for state in moments(game, every, seed) if not state.over]


def check_bounds(state):
    features, inputs = features_of(state.game), read(state)
    for of, count in ((inputs.facts, features.fact_count), (inputs.cues, features.cue_count)):
        indices, amounts, _ = of.to_arrays()
        assert indices.min() >= 0
        assert indices.max() < count
        assert abs(amounts).max() <= 8
    assert inputs.facts.used <= features.most_facts
    assert np.diff(inputs.cues.to_arrays()[2]).max() <= features.most_cues
    assert inputs.moves.to_arrays()[0].tolist() == state.legal_moves()


@for_each(BUILT_IN)
def test_what_a_policy_reads_is_the_same_in_all_worlds_that_the_mover_cannot_tell_apart(game):
    secrets_differ = False
    for state in live(game, every=23):
        true = read(state)
        for seed in range(5):
            other = read(game.sample(state.view(state.seat), seed))
            assert bags(other.facts)[0] == bags(true.facts)[0]
            assert bags(other.cues) == bags(true.cues)
            secrets_differ |= bags(other.facts)[1] != bags(true.facts)[1]
    assert secrets_differ


@for_each(BUILT_IN)
def test_every_feature_has_a_row_and_room_is_kept_for_all(game):
    for state in live(game, every=7):
        check_bounds(state)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(tables(), st.integers(0, 99))
def test_that_holds_in_any_edition_of_election(table, seed):
    for state in live(hustings.load("election", *table), 3, seed):
        check_bounds(state)


@settings(derandomize=True, deadline=None, max_examples=15)
@given(EDITIONS, st.integers(2, 4))
def test_that_holds_in_any_edition_of_london(content, players):
    try:
        game = hustings.load("london", players, content)
    except hustings.EditionError:
        assume(False)
    for state in live(game, 5):
        check_bounds(state)


@pytest.mark.parametrize("name", ["london", "election"])
def test_features_are_numbered_alike_at_every_size_of_table(name):
    each = [features_of(hustings.load(name, players)) for players in hustings.load(name).player_counts]
    assert len({(it.fact_count, it.cue_count, it.places) for it in each}) == 1


def test_transposed_bags_are_the_columns_of_the_same_matrix():
    game, inputs = BUILT_IN[0], Inputs()
    features_of(game).write([state._position for state in live(game, 90)], inputs)
    rows, columns = bags(inputs.facts), bags(inputs.facts.transposed(features_of(game).fact_count))
    entries = sorted((row, index, amount) for row, bag in enumerate(rows) for index, amount in bag)
    assert entries == sorted((row, index, amount) for index, bag in enumerate(columns) for row, amount in bag)

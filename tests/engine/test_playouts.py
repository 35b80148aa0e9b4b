"""A playout with a policy for each seat or a limit of moves, and the past that clones share."""

import pickle
import random

import pytest

import hustings
from tests.engine.conformance.toy import Toy

GAMES = [hustings.load("london", 3), hustings.load("election", 3), Toy.load()]


def replayed(state):
    """Return the same match in a state that shares nothing with it."""
    twin = state.game.new_state(deal=state.deal)
    for move in state.moves:
        twin.apply(move)
    return twin


@pytest.mark.parametrize("game", GAMES[:2], ids=repr)
def test_each_seat_follows_its_own_policy(game):
    policies = ["quick", "random", "greedy"]
    state, twin = game.new_state(1), game.new_state(1)
    assert state.playout(5, policies) == len(state.moves)
    agreed = {seat: set() for seat in range(3)}
    for move in state.moves:
        agreed[twin.seat].add(twin.suggest("greedy" if twin.seat else "quick") == move)
        twin.apply(move)
    assert (agreed, twin.outcome) == ({0: {True}, 1: {True, False}, 2: {True}}, state.outcome)


@pytest.mark.parametrize("game", GAMES, ids=repr)
def test_a_limited_playout_is_the_beginning_of_the_whole_one_and_can_be_played_on_from(game):
    whole, part = game.new_state(1), game.new_state(1)
    total = whole.playout(5)
    assert (part.playout(5, moves=0), part.playout(5, moves=2), part.moves) == (0, 2, whole.moves[:2])
    part.apply(whole.moves[2])
    assert part.events(0) == replayed(part).events(0)
    assert game.new_state(1).playout(5, ["random"] * game.players, moves=10**30) == total


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"policy": ["quick"]}, "one for each of the 3 seats"),
        ({"policy": ["quick", "quik", "quick"]}, "did you mean 'quick'"),
        ({"moves": -1}, "moves must be a whole number"),
        ({"moves": 1.5}, "moves must be a whole number"),
    ],
)
def test_a_mistake_is_refused_before_any_move_is_made(arguments, cause):
    state = GAMES[0].new_state(1)
    with pytest.raises(ValueError, match=cause):
        state.playout(1, **arguments)
    assert state.moves == ()


@pytest.mark.parametrize("game", GAMES, ids=repr)
def test_clones_that_part_ways_each_have_their_own_events_in_whatever_order_they_are_asked(game):
    dice, family = random.Random(1), [game.new_state(1)]
    for _ in range(150):
        state = dice.choice(family)
        match dice.randrange(4):
            case 0:
                family.append(state.clone())
            case 1:
                state.playout(dice.randrange(3), moves=dice.randrange(30))
            case 2 if not state.over:
                state.apply(dice.choice(state.legal_moves()[:2]))
            case _:
                seat, since = dice.choice([None, 0, 1]), dice.randrange(state.move_number + 1)
                assert state.events(seat, since) == replayed(state).events(seat, since)


def test_a_stream_of_chance_goes_on_from_where_it_was_pickled():
    chance = hustings.Chance(3)
    chance.shuffled(range(200))
    assert pickle.loads(pickle.dumps(chance)).shuffled(range(200)) == chance.shuffled(range(200))

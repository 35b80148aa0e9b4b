"""Seeds are pinned by value: saved tournaments and published results depend on them."""

import hashlib
from collections import Counter

import numpy as np
import pytest

import hustings
from hustings import Chance


@pytest.mark.parametrize(
    ("seed", "order"),
    [
        (0, [4, 0, 2, 3, 5, 8, 7, 1, 9, 6]),
        (7, [4, 3, 0, 7, 8, 6, 5, 1, 9, 2]),
        (np.int64(7), [4, 3, 0, 7, 8, 6, 5, 1, 9, 2]),
        (-1, [7, 6, 8, 5, 3, 0, 2, 1, 4, 9]),
        (2**70, [4, 3, 5, 6, 2, 1, 8, 0, 9, 7]),
        (b"", [6, 3, 2, 0, 1, 7, 9, 4, 8, 5]),
        (b"seven", [5, 2, 8, 1, 3, 4, 9, 0, 6, 7]),
    ],
)
def test_a_seed_always_gives_the_same_shuffle(seed, order):
    assert Chance(seed).shuffled(range(10)) == order


@pytest.mark.parametrize(("seed", "key"), [(7, b"i7"), (b"7", b"b7")])
def test_the_stream_is_shake_256_in_numbered_blocks(seed, key):
    stream = b"".join(hashlib.shake_256(block.to_bytes(8, "big") + key).digest(1024) for block in range(2))
    chance = Chance(seed)
    assert b"".join(chance.below(2**64).to_bytes(8, "big") for _ in range(256)) == stream


def test_a_seed_always_gives_the_same_deal_of_london():
    deal = hustings.load("london", 3).new_state(seed=7).deal
    assert (deal["deck"][:3], deal["deck"][-1]) == (["master-surveyor", "paupers", "conduit"], "crystal-palace")
    assert deal["boroughs"][:2] == ["wandsworth", "hampstead"]


@pytest.mark.parametrize(("policy", "moves", "scores"), [("random", 429, (-7, 11, -68)), ("greedy", 300, (23, 21, 28))])
def test_a_policy_plays_alike_until_its_version_changes(policy, moves, scores):
    state = hustings.load("london", 3).new_state(seed=7)
    assert (state.game.policies_version, state.playout(7, policy), state.outcome.scores) == (2, moves, scores)


def test_move_ids_stay_until_their_version_changes():
    game = hustings.load("london")
    digest = hashlib.sha256(" ".join(map(str, game.moves)).encode()).hexdigest()
    assert (game.moves_version, digest[:16]) == (1, "dee06c3a97e503e6")


def test_every_order_is_about_as_likely():
    chance = Chance(1)
    counts = Counter(tuple(chance.shuffled("abc")) for _ in range(6000))
    assert len(counts) == 6
    assert all(900 < count < 1100 for count in counts.values())


def test_a_limit_near_the_size_of_a_word_is_still_fair():
    chance = Chance(1)
    assert 900 < sum(chance.below(3 << 62) < 1 << 62 for _ in range(3000)) < 1100


@pytest.mark.parametrize("seed", ["7", 7.0])
def test_a_seed_of_another_type_is_refused(seed):
    with pytest.raises(TypeError, match="a seed is an int or bytes"):
        hustings.load("london").new_state(seed)

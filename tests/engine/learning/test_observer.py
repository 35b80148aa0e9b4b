import dataclasses
import hashlib
import pickle
import random
import subprocess
import sys

import numpy as np
import pytest

import hustings
from hustings.learning import Field, Layout, Observer, payoffs
from tests.engine.learning.games import BUILT_IN, HOUSE, LiarsDice, SeenDice, for_each, moments, seats
from tests.engine.learning.reading import read, unordered
from tests.engine.london.positions import in_every_phase
from tests.engine.matches import after


def check_holds_the_view(observer, state, seat):
    layout, view, observation = observer.layout, state.view(seat), observer.observe(state, seat)
    assert unordered(read(state.game, layout, observation)) == unordered(view)
    assert (layout.low <= observation).all()
    assert (observation <= layout.high).all()
    assert np.array_equal(observer.observe(view), observation)
    legal = state.legal_moves() if seat == state.seat else []
    assert np.flatnonzero(observer.mask(state, seat)).tolist() == np.flatnonzero(observer.mask(view)).tolist() == legal


@for_each(BUILT_IN)
def test_a_view_can_be_rebuilt_from_its_observation_but_for_the_order_of_some_lists(game):
    observer = Observer(game)
    for number, state in enumerate(moments(game, every=19)):
        for seat in seats(game) if state.over else {state.seat, seats(game)[number % (game.players + 1)]}:
            check_holds_the_view(observer, state, seat)


def test_that_is_so_in_every_phase_of_london():
    observer = Observer(hustings.load("london", 3))
    for states in in_every_phase().values():
        for state in states:
            check_holds_the_view(observer, state, 1)


@for_each(HOUSE)
def test_the_order_that_is_left_out_changes_no_legal_move_and_no_outcome(game):
    observer, reordered = Observer(game), 0
    for state in list(moments(game, every=13))[:-1]:
        view = state.view(state.seat)
        rebuilt = read(game, observer.layout, observer.observe(view))
        reordered += rebuilt != view
        # Election's sampler fills face-down votes in their order, so there only the mover's own are reordered.
        if game.name == "election" and any(vote.card is None for vote in view.votes):
            continue
        one, other, dice = game.sample(view, 1), game.sample(rebuilt, 1), random.Random(1)
        while not one.over:
            assert one.legal_moves() == other.legal_moves()
            move = dice.choice(one.legal_moves())
            one.apply(move)
            other.apply(move)
        assert one.outcome == other.outcome
    assert reordered


def test_seats_are_counted_from_the_observer():
    game = hustings.load("london", 3)
    observer, state = Observer(game), game.new_state(7)
    state.apply("draw")
    sizes = [observer.layout.split(observer.observe(state, seat))["hand_size"].tolist() for seat in seats(game)]
    assert sizes == [[7, 6, 6], [6, 6, 7], [6, 7, 6], [7, 6, 6]]


@for_each([*HOUSE, SeenDice.load(3)])
def test_a_batch_has_a_row_for_each_state_or_view(game):
    observer = Observer(game)
    states = [after(game, moves) for moves in (0, 1, 2)]
    observations, masks = observer.batch(iter([*states, states[1].view(2)]))
    assert (observations.dtype, observations.shape) == (np.float32, (4, observer.layout.size))
    assert (masks.dtype, masks.shape) == (np.bool_, (4, game.move_count))
    for row, state in enumerate(states):
        assert np.array_equal(observations[row], observer.observe(state.view(state.seat)))
        assert np.flatnonzero(masks[row]).tolist() == state.legal_moves()
    assert np.array_equal(observations[3], observer.observe(states[1], 2))
    assert not masks[3].any()
    assert [array.shape for array in observer.batch([])] == [(0, observer.layout.size), (0, game.move_count)]


@pytest.mark.parametrize(
    ("name", "version", "digest"), [("london", 1, "d56c48043068"), ("election", 1, "6f3a0cf50297")]
)
def test_a_layouts_version_changes_when_its_numbers_do(name, version, digest):
    game = hustings.load(name, 3, "house-1")
    observer = Observer(game)
    numbers = [observer.observe(after(game, moves), 1).tolist() for moves in (0, 150, 300)]
    found = hashlib.sha256(repr((observer.layout.labels, numbers)).encode()).hexdigest()[:12]
    assert (observer.layout.version, found) == (version, digest)


def test_the_signature_tells_games_sizes_and_editions_apart_and_an_observer_pickles():
    observers = [Observer(game) for game in BUILT_IN + HOUSE[:1]]
    assert len({observer.signature for observer in observers}) == len(observers)
    assert pickle.loads(pickle.dumps(observers[2])).signature == observers[2].signature


def test_a_layout_names_each_number():
    layout = Layout([Field("round", "from 1", high=9), Field("held", "cards", (["me", "you"], ["a", "b", "c"]), 4, -1)])
    batch = np.arange(14, dtype=np.float32).reshape(2, 7)
    assert (layout.size, layout["held"]) == (7, slice(1, 7))
    assert (layout.low.tolist(), layout.high.tolist()) == ([0] + [-1] * 6, [9] + [4] * 6)
    assert layout.describe(batch[0] * (batch[0] > 4)) == {"held[you, b]": 5, "held[you, c]": 6}
    assert str(layout).splitlines()[2] == "held   1:7    2×3    cards"
    parts = layout.split(batch)
    assert (parts["round"].tolist(), parts["held"][1, 1].tolist()) == ([0, 7], [11, 12, 13])
    assert all(np.shares_memory(part, batch) for part in [*parts.values(), *layout.split(batch[1]).values()])


def test_payoffs_follow_the_ranks_and_add_up_to_nothing():
    assert payoffs(hustings.Outcome((9, 1), (1, 2))) == [1, -1]
    assert payoffs(hustings.Outcome((9, 9, 1), (1, 1, 3))) == [0.5, 0.5, -1]
    assert payoffs(hustings.Outcome((0, 0, 0), (1, 1, 1))) == [0, 0, 0]


def test_what_is_not_of_this_game_is_refused():
    game = hustings.load("london", 3)
    observer, state = Observer(game), game.new_state(1)
    layout = observer.layout
    for error, words, attempt in [
        (ValueError, "but the state is of <Game london for 2>", lambda: observer.observe(BUILT_IN[0].new_state(1))),
        (ValueError, "but the state is of <Game london for 3, ed", lambda: observer.mask(BUILT_IN[2].new_state(1))),
        (hustings.ViewError, "expected a LondonView", lambda: observer.observe(HOUSE[1].new_state(1).view(0))),
        (hustings.ViewError, "deck_size", lambda: observer.observe(dataclasses.replace(state.view(0), deck_size=999))),
        (ValueError, "a seat is from 0 to 2", lambda: observer.observe(state, 3)),
        (ValueError, "seat=0 cannot be observed with seat=1", lambda: observer.observe(state.view(0), 1)),
        (TypeError, "expected a state or a view", lambda: observer.observe(state.view(0).to_dict())),
        (TypeError, "expected a game", lambda: Observer("london")),
        (TypeError, "define LiarsDice.encoding", lambda: Observer(LiarsDice.load())),
        (KeyError, "did you mean 'money'", lambda: layout["monies"]),
        (ValueError, "has the shape \\(3,\\)", lambda: layout.split(np.zeros(3))),
        (ValueError, "not \\(1, ", lambda: layout.describe(observer.batch([state])[0])),
        (ValueError, "two fields", lambda: Layout([Field("a", "")] * 2)),
        (ValueError, "list of labels", lambda: Layout([Field("a", "", ("one", "two"))])),
    ]:
        with pytest.raises(error, match=words):
            attempt()


def test_the_engine_needs_no_numpy_and_each_adapter_names_its_extra():
    script = """
import sys, hustings
for name in ("london", "election"):
    hustings.load(name).new_state(1).playout(1)
assert "numpy" not in sys.modules
sys.modules["pyspiel"] = sys.modules["pettingzoo"] = None
for name in ("openspiel", "pettingzoo"):
    try:
        __import__(f"hustings.learning.{name}")
    except ModuleNotFoundError as error:
        print(error)
"""
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert [line.split()[-1] for line in printed.splitlines()] == ["'hustings[openspiel]'", "'hustings[pettingzoo]'"]


def test_a_model_of_a_batch_of_states_guides_a_search():
    game = hustings.load("election", 3)
    observer, view, sizes = Observer(game), game.new_state(1).view(0), []

    def last_legal_move(states):
        observations, masks = observer.batch(states)
        sizes.append(len(observations))
        assert observer.layout.split(observations)["to_move"][:, 0].all()
        return masks & (masks.cumsum(axis=1) == masks.sum(axis=1, keepdims=True)), np.zeros((len(states), 3))

    result = hustings.search(game, view, simulations=40, evaluate=last_legal_move, seed=0)
    assert result.candidates[0].move == game.sample(view).legal_moves()[-1]
    assert max(sizes) > 1

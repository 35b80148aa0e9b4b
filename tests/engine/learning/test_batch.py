import copy
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import hustings
from hustings.learning import BatchEnv, Step, payoffs
from tests.engine.learning.games import BUILT_IN, HOUSE, VILLAGE, SeenDice, for_each

DICE = SeenDice.load(4)
SHORT = hustings.load("election", 2, VILLAGE)
EVERY_KIND = [*HOUSE, DICE]


def any_legal(step, dice):
    return (step.masks * (1 + dice.random(step.masks.shape))).argmax(axis=1)


def same(one, other):
    return all(np.array_equal(*pair) for pair in zip(one, other, strict=True))


def run(env, seed, steps, dice_seed=0):
    dice, trace = np.random.default_rng(dice_seed), [env.reset(seed)]
    for _ in range(steps):
        trace.append(env.step(any_legal(trace[-1], dice)))
    return trace


def follow(env, opponents, matches):
    """Step until each row has ended that many matches, beside a plain `State`. Return each row's first seats."""
    game, dice, step = env.game, np.random.default_rng(0), env.reset(5)
    learners = [[] for _ in range(env.matches)]

    def play_opponents(state, row):
        while opponents and not state.over and state.seat != learners[row][-1]:
            state.apply(state.suggest("greedy"))
        return state

    def begin(row):
        learners[row].append(int(step.seats[row]))
        return play_opponents(game.new_state(deal=env.deal(row)), row)

    states = [begin(row) for row in range(env.matches)]
    while min(map(len, learners)) <= matches:
        assert same(step[:3], [*env.observer.batch(states), [state.seat for state in states]])
        moves, movers = any_legal(step, dice), step.seats.tolist()
        step = env.step(moves, out=step)
        for row, state in enumerate(states):
            state.apply(moves[row])
            over, nothing = play_opponents(state, row).over, [0] * game.players
            paid, scores = (payoffs(state.outcome), state.outcome.scores) if over else (nothing, nothing)
            assert (step.dones[row], step.scores[row].tolist()) == (over, list(scores))
            assert [step.rewards[row], *step.payoffs[row]] == list(np.float32([paid[movers[row]], *paid]))
            if over:
                states[row] = begin(row)
    assert [env.view(row) for row in range(env.matches)] == [state.view(state.seat) for state in states]
    return [seats[: matches + 1] for seats in learners]


@for_each([*BUILT_IN, DICE])
def test_self_play_goes_as_a_state_does_move_for_move(game):
    assert follow(BatchEnv(game, 2), False, matches=1) == [[0, 0], [0, 0]]


@for_each(HOUSE)
def test_play_against_greedy_goes_as_a_state_does_and_the_seat_moves_round(game):
    assert follow(BatchEnv(game, 2, opponents="greedy"), True, matches=2) == [[0, 1, 2], [1, 2, 0]]


def test_a_seat_that_is_given_is_kept():
    assert follow(BatchEnv(SHORT, 2, opponents=["greedy"], seat=1), True, matches=2) == [[1, 1, 1]] * 2


@pytest.mark.tools
@pytest.mark.parametrize("policy", HOUSE[1].policies[1:])
def test_each_opponent_has_its_own_policy_and_the_better_one_wins(policy):
    env = BatchEnv(HOUSE[1], 8, opponents=["random", policy], seat=1)
    ends = np.concatenate([step.payoffs[step.dones] for step in run(env, 1, 200)])
    assert len(ends) >= 8
    assert ends[:, 0].mean() > 0.7


def test_a_random_opponent_makes_each_legal_move_about_as_often():
    step = BatchEnv(SHORT, 600, opponents="random", seat=1).reset(0)
    passed = step.observations[:, BatchEnv(SHORT, 1).layout["idle_turns"]].mean()
    # It passes at once with 1 chance in 3, or in 2 if it holds no scandal, which is so of 56 hands in 462.
    assert passed == pytest.approx((406 / 3 + 56 / 2) / 462, abs=0.06)


def test_a_plain_games_match_that_ends_before_the_callers_turn_is_passed_over(monkeypatch):
    env = BatchEnv(DICE, 4, opponents="random", seat=3)
    trace = run(env, 0, 20)
    assert all((step.seats == 3).all() and step.masks.any(axis=1).all() for step in trace)
    assert all((step.rewards == step.payoffs[:, 3]).all() for step in trace)
    assert any(step.rewards.any() for step in trace)
    monkeypatch.setattr("hustings.learning.plain.MAX_DEALS", 1)
    with pytest.raises(ValueError, match="ended before seat 3 had a move"):
        BatchEnv(DICE, 50, opponents="random", seat=3).reset(0)


@for_each([SHORT, HOUSE[0], DICE])
def test_a_seed_repeats_a_run_and_another_does_not(game):
    env = BatchEnv(game, 3, opponents="random")
    first = run(env, 0, 40)
    assert all(map(same, first, run(env, 0, 40)))
    assert all(map(same, first, run(BatchEnv(game, 3, opponents="random"), 0, 40)))
    assert not same(first[0], env.reset(1))
    # A short edition has so few first hands that two deals can look alike.
    assert any(not same(env.reset(), env.reset()) for _ in range(20))


@for_each([SHORT, DICE])
def test_a_rows_deals_depend_neither_on_the_moves_nor_on_the_size_of_the_batch(game):
    def deals(matches, dice_seed):
        env, dice = BatchEnv(game, matches), np.random.default_rng(dice_seed)
        step, found = env.reset(3), []
        while len(found) < 3:
            step = env.step(any_legal(step, dice))
            found += [env.deal(1)] * int(step.dones[1])
        return found

    assert deals(2, 0) == deals(3, 1)
    assert len(set(map(repr, deals(2, 0)))) == 3


@pytest.mark.tools
@for_each(HOUSE)
def test_each_place_of_a_deal_has_each_card_about_as_often_as_a_shuffle_gives_it(game):
    def tally(deals):
        # Of Election's packs, only which hand a card goes to matters, or whether it is left over.
        found = Counter((number, *it["packs"][number][-1:]) for it in deals if "packs" in it for number in (0, -1))
        found.update(card for it in deals if "packs" in it for card in it["packs"][1][:8])
        piles = [(name, pile) for deal in deals for name, pile in deal.items() if name != "packs"]
        return found + Counter((name, place, pile[place]) for name, pile in piles for place in (0, 1, -1))

    env, count = BatchEnv(game, 250), 250
    env.reset(0)
    ours = tally([env.deal(row) for row in range(count)])
    true = tally([game.shuffle(hustings.Chance(seed)) for seed in range(count)])
    terms = [(ours[key] - true[key]) ** 2 / (ours[key] + true[key]) for key in ours | true]
    assert sum(terms) < len(terms) + 4 * (2 * len(terms)) ** 0.5


@for_each(EVERY_KIND)
def test_a_refused_move_names_its_match_and_changes_nothing(game):
    env, twin = BatchEnv(game, 3), BatchEnv(game, 3)
    step = env.reset(2)
    before, legal = twin.reset(2), step.masks.argmax(axis=1)
    for move, error, words in [
        (step.masks[2].argmin(), hustings.IllegalMoveError, "match 2: .* is not legal for seat 0: .* Legal moves: "),
        (game.move_count, hustings.MalformedMoveError, "match 2: .* ids run from 0"),
        (-1, hustings.MalformedMoveError, "not -1"),
        (legal[2] + 2**32, hustings.MalformedMoveError, "not 42949"),
    ]:
        with pytest.raises(error, match=words):
            env.step([*legal[:2], move], out=step)
    with pytest.raises(hustings.MalformedMoveError, match="not 18446744073709551615"):
        env.step(np.full(3, 2**64 - 1, np.uint64))
    assert same(step, before)
    assert same(env.step(legal), twin.step(legal))


def test_actions_may_be_whole_numbers_of_any_width_order_or_stride():
    env = BatchEnv(SHORT, 4)
    moves = any_legal(env.reset(0), np.random.default_rng(0))
    wanted = env.step(moves)
    for given in (moves.tolist(), moves.astype(np.uint8), moves.astype(">i8"), np.repeat(moves, 2)[::2]):
        env.reset(0)
        assert same(env.step(given), wanted)


def test_a_wrong_array_is_refused_and_changes_nothing():
    env = BatchEnv(SHORT, 4)
    step = env.reset(0)
    before, moves = copy.deepcopy(step), step.masks.argmax(axis=1)
    frozen = step.observations.copy()
    frozen.flags.writeable = False
    askew = np.zeros(17, np.uint8)[1:].view(np.float32)
    for error, words, actions, out in [
        (ValueError, r"shape \(4,\), one for each match, not \(3,\)", moves[:3], step),
        (ValueError, r"not \(4, 1\)", moves[:, None], step),
        (TypeError, "not float64", moves * 1.0, step),
        (TypeError, "not bool", moves == 0, step),
        (TypeError, "move ids", ["pass"] * 4, step),
        (TypeError, "move ids", None, step),
        (TypeError, "must be a Step", moves, tuple(step)),
        (TypeError, "out.seats must be a numpy array", moves, step._replace(seats=[0] * 4)),
        (ValueError, "out.observations must be float32 of", moves, BatchEnv(SHORT, 3).reset(0)),
        (ValueError, "out.observations must be float32 of", moves, BatchEnv(HOUSE[1], 4).reset(0)),
        (ValueError, "out.scores must be int64", moves, step._replace(scores=step.scores.astype(np.int8))),
        (ValueError, "out.seats must be int64", moves, step._replace(seats=step.seats.astype(">i8"))),
        (ValueError, "out.masks must be writable", moves, step._replace(masks=step.masks[::-1])),
        (ValueError, "out.observations must be writable", moves, step._replace(observations=frozen)),
        (ValueError, "out.rewards must be writable, aligned", moves, step._replace(rewards=askew)),
        (ValueError, "must not overlap", moves, step._replace(rewards=step.payoffs.reshape(-1)[:4])),
    ]:
        with pytest.raises(error, match=words):
            env.step(actions, out=out)
    assert same(step, before)
    assert env.view(0).idle_turns == 0


@for_each(EVERY_KIND)
def test_out_may_be_part_of_a_longer_buffer_and_every_cell_of_it_is_written(game):
    env = BatchEnv(game, 2)
    trace = run(env, 0, 1)
    buffer = Step._make(np.ones((4, *array.shape), array.dtype) for array in trace[0])
    rows = [Step._make(array[time] for array in buffer) for time in range(4)]
    assert env.reset(0, out=rows[1]) is rows[1]
    assert env.step(any_legal(rows[1], np.random.default_rng(0)), out=rows[2]) is rows[2]
    assert all(map(same, rows[1:3], trace))
    assert all((array[[0, 3]] == 1).all() for array in buffer)


def test_wrong_settings_are_refused():
    for error, words, attempt in [
        (ValueError, "`matches` must be a whole number from 1 to 1,048,576", lambda: BatchEnv(SHORT, 0)),
        (ValueError, "`matches`", lambda: BatchEnv(SHORT, 10**12)),
        (ValueError, "`matches`", lambda: BatchEnv(SHORT, 2.0)),
        (ValueError, "did you mean 'greedy'", lambda: BatchEnv(SHORT, 1, opponents="gredy")),
        (ValueError, "or a list of 1", lambda: BatchEnv(SHORT, 1, opponents=["random"] * 2)),
        (ValueError, "or a list of 1", lambda: BatchEnv(SHORT, 1, opponents=7)),
        (ValueError, "a seat is from 0 to 1", lambda: BatchEnv(SHORT, 1, opponents="random", seat=2)),
        (ValueError, "`seat` needs `opponents`", lambda: BatchEnv(SHORT, 1, seat=0)),
        (RuntimeError, "call reset", lambda: BatchEnv(SHORT, 1).step([0])),
        (RuntimeError, "call reset", lambda: BatchEnv(SHORT, 1).view(0)),
        (TypeError, "a seed is an int or bytes", lambda: BatchEnv(SHORT, 1).reset("one")),
        (TypeError, "cannot be pickled", lambda: copy.deepcopy(BatchEnv(SHORT, 1))),
    ]:
        with pytest.raises(error, match=words):
            attempt()
    env = BatchEnv(SHORT, 1)
    env.reset(0)
    for row in (-1, 1):
        with pytest.raises(ValueError, match="`row` must be a whole number from 0 to 0"):
            env.deal(row)


def test_threads_that_share_an_environment_take_whole_steps_in_turn():
    # No election is ever due if all pass, so passing is always legal.
    shared, alone = BatchEnv(HOUSE[1], 500), BatchEnv(HOUSE[1], 500)
    passes = np.zeros(500, int)

    def digest(env):
        return hash(env.step(passes).observations.tobytes())

    shared.reset(0)
    alone.reset(0)
    with ThreadPoolExecutor(4) as threads:
        assert sorted(threads.map(digest, [shared] * 40)) == sorted(map(digest, [alone] * 40))


def test_other_threads_run_during_a_step():
    env, passes = BatchEnv(HOUSE[1], 2000), np.zeros(2000, np.int64)
    step, seen = env.reset(0), threading.Event()

    def watch():
        while not finished and not seen.is_set():
            # Only in the middle of a step can the first row and the last differ in this.
            if step.seats[0] != step.seats[-1]:
                seen.set()
            seen.wait(1e-5)

    # No thread is now made to give way, so the watcher runs only when the step lets go of the GIL.
    finished, interval, watcher = False, sys.getswitchinterval(), threading.Thread(target=watch)
    sys.setswitchinterval(60)
    try:
        watcher.start()
        for _ in range(2000):
            if not seen.is_set():
                env.step(passes, out=step)
    finally:
        finished = True
        sys.setswitchinterval(interval)
        watcher.join()
    assert seen.is_set()

import numpy as np
import pytest

import hustings
from hustings.learning import BatchEnv, Observer, payoffs
from tests.engine.learning.games import HOUSE, for_each
from tests.engine.learning.test_batch import DICE, SHORT, run, same
from tests.engine.networks.random_networks import champions, random_network  # noqa: F401


def lowest(observations, masks):
    return masks.argmax(axis=1)


def highest(observations, masks):
    return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)


@for_each([HOUSE[1], DICE])
def test_functions_play_their_own_seats_from_what_those_seats_know(game):
    """Each row's first match is played again as a `State`, with the caller as `highest`."""
    observer, rivals, shown = Observer(game), [lowest, highest, lowest][: game.players - 1], set()

    def watched(rival):
        def play(observations, masks):
            shown.update(map(bytes, observations))
            return rival(observations, masks)

        return play

    env = BatchEnv(game, game.players, opponents=list(map(watched, rivals)))
    steps = [env.reset(3)]
    deals = [env.deal(row) for row in range(env.matches)]
    while not np.any([step.dones for step in steps], axis=0).all():
        steps.append(env.step(highest(*steps[-1][:2])))
    for row, deal in enumerate(deals[:2]):
        state, own = game.new_state(deal=deal), []
        while not state.over:
            observations, masks = observer.batch([state])
            if state.seat == row:
                own.append(observations[0])
            assert state.seat == row or bytes(observations[0]) in shown
            state.apply([highest, *rivals][(state.seat - row) % game.players](observations, masks)[0])
        assert np.array_equal(own, [step.observations[row] for step in steps[: len(own)]])
        last = steps[len(own)]
        assert (last.dones[row], last.rewards[row]) == (True, pytest.approx(payoffs(state.outcome)[row]))


@pytest.mark.parametrize("opponent", [random_network(SHORT), "search"], ids=["a network", "search"])
def test_a_network_and_search_are_opponents_whose_play_the_seed_fixes(opponent):
    first, again = (run(BatchEnv(SHORT, 2, opponents=opponent), 5, 60) for _ in range(2))
    assert all(map(same, first, again))
    assert np.any([step.dones for step in first])


@pytest.mark.usefixtures("champions")
def test_champion_can_share_a_table_with_a_policy_and_a_random_caller_comes_last():
    steps = run(BatchEnv(HOUSE[1], 8, opponents=["champion", "random"], seat=0), 0, 200)
    ends = np.concatenate([step.payoffs[step.dones] for step in steps])
    assert ends.mean(axis=0).argmax() == 1
    assert ends[:, 1].mean() > 0.6


@pytest.mark.parametrize(
    ("kind", "complaint", "answer"),
    [
        (
            hustings.IllegalMoveError,
            "match 0, an opponent's move: 'send",
            lambda rows: [SHORT.parse_move("send inn")] * rows,
        ),
        (hustings.MalformedMoveError, "an opponent's move: .* not -2", lambda rows: [-2] * rows),
        (ValueError, r"an opponent's moves must have the shape \(2,\)", lambda rows: [0]),
        (TypeError, "an opponent's moves must be move ids", lambda rows: [0.0] * rows),
    ],
)
def test_an_opponents_wrong_answer_is_named_and_the_batch_must_then_be_reset(kind, complaint, answer):
    env = BatchEnv(SHORT, 2, opponents=lambda observations, masks: answer(len(masks)), seat=1)
    with pytest.raises(kind, match=complaint):
        env.reset(0)
    with pytest.raises(RuntimeError, match="an opponent failed"):
        env.step([0, 0])


def test_an_opponent_that_cannot_play_this_table_is_refused():
    with pytest.raises(ValueError, match="hustings train election"):
        BatchEnv(SHORT, 1, opponents="champion")
    with pytest.raises(ValueError, match="the opponent is a network for"):
        BatchEnv(HOUSE[1], 1, opponents=random_network(SHORT))

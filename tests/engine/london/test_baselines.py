"""Classes are marked against `greedy` and `quick`, so no simple trick may ruin them."""

import pytest

import hustings


def miser(state):
    """Stay out of poverty and spin the match out: buy land, draw from the board, and never run the city."""
    moves = [state.game.moves[move] for move in state.legal_moves()]
    usual = state.game.moves[state.suggest("quick")]
    for verb in ("buy", "take"):
        if wanted := [move for move in moves if move.verb == verb]:
            return usual if usual in wanted else wanted[0]
    return "draw-three" if usual.verb == "run" else usual


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("policy", ["greedy", "quick"])
def test_a_rival_with_no_poverty_does_not_drive_a_policy_below_zero(policy, players):
    game, scores, wins = hustings.load("london", players), [], 0
    for deal in range(40):
        state, place = game.new_state(deal), deal % players
        while not state.over:
            state.apply(miser(state) if state.seat == place else state.suggest(policy))
        scores += [score for seat, score in enumerate(state.outcome.scores) if seat != place]
        wins += place in state.outcome.winners
    assert wins == 0
    assert sum(score < 0 for score in scores) <= len(scores) // 25

import re

import pytest
from typer.testing import CliRunner

import hustings
from hustings_bots import Bot, play
from hustings_service.cli.app import app
from hustings_service.workbench.judges import judge_for
from hustings_service.workbench.review import Gain, in_words, review
from tests.engine.networks.random_networks import champions  # noqa: F401
from tests.service.rig import short_edition

GAME = hustings.load("london", 2, short_edition(30))


class Hoarder(Bot):
    def move(self, turn):
        return next((move for move in turn.moves if move.verb in ("draw-three", "take")), turn.moves[0])


@pytest.fixture(scope="module")
def lost():
    return hustings.Replay.of(play(GAME, ["greedy", Hoarder], seed=1))


def test_a_bots_one_bad_habit_is_found_and_each_better_move_was_legal_for_it(lost):
    found = review(lost, 1)
    assert found == review(lost, 1)
    assert "draw-three" in [habit.made for habit in found.habits]
    gains = [slip.gain.mean for slip in found.slips]
    assert gains == sorted(gains, reverse=True)
    assert len({slip.better for slip in found.slips}) == len(found.slips) > 1
    for slip in found.slips:
        state = lost.at(slip.number)
        assert (state.seat, lost.moves[slip.number]) == (1, slip.made.text)
        assert slip.better in set(state.legal_moves()) - {slip.made}
        assert slip.gain.mean > slip.gain.margin


def test_a_gain_with_nothing_left_to_chance_is_the_true_difference_in_the_lead():
    """In a match's last turn, a borough that is bought in place of idling is worth just what the rules say."""
    state = GAME.new_state(1)
    while not (state.view(state.seat).turns_left == 1 and state.view(state.seat).phase.value == "choosing"):
        state.apply(state.suggest("greedy"))
    seat, number = state.seat, state.move_number

    def lead(move, policy):
        (world := state.clone()).apply(move)
        world.playout(0, policy)
        return world.outcome.scores[seat] - world.outcome.scores[1 - seat]

    means = {move: (lead(move, "greedy") + lead(move, "quick")) / 2 for move in state.legal_moves()}
    worst = min(means, key=means.get)
    (ended := state.clone()).apply(worst)
    (slip,) = [it for it in review(hustings.Replay.of(ended), seat).slips if it.number == number]
    assert slip.gain.mean == pytest.approx(max(means.values()) - means[worst], abs=slip.gain.margin + 1e-9)


def test_a_move_is_judged_by_what_the_seat_knew_and_not_by_how_the_cards_lay():
    deal = GAME.new_state(1).deal
    other = {**deal, "deck": [*deal["deck"][:13], *reversed(deal["deck"][13:])]}
    found = []
    for each in (deal, other):
        state = GAME.new_state(deal=each)
        for move in ("draw", "run"):
            state.apply(move)
        found.append(review(hustings.Replay.of(state), 0))
    assert found[0] == found[1]
    assert found[0].slips


def test_a_gain_is_clear_only_if_its_whole_interval_is_above_zero():
    assert [Gain(mean, 2).is_clear for mean in (-3, 1, 3)] == [False, False, True]


def test_a_seat_with_no_choice_has_nothing_to_regret():
    replay = hustings.Replay.of(GAME.new_state(1))
    assert "No other move does clearly better" in "\n".join(in_words(review(replay, 1), replay))


def test_the_command_lists_them_and_marks_the_referees_moves(lost, tmp_path):
    struck = hustings.Replay.of(lost.verify(), referee_moves=range(len(lost.moves)))
    struck.save(file := tmp_path / "lost.json")
    result = CliRunner().invoke(app, ["replay", str(file), "--review", "--seat", "1"])
    assert re.search(r"Move +Made +Better +Gain\n +\d+  .* \(by the referee\) +\S.* \d+\.\d ± \d", result.stdout)
    result = CliRunner().invoke(app, ["replay", str(file), "--review"])
    assert (result.exit_code, "say which with --seat" in result.stderr) == (2, True)


@pytest.mark.usefixtures("champions")
def test_a_games_champion_is_the_judge_of_a_review_and_of_a_hint():
    state = hustings.load("london", 2).new_state(1)
    for move in ("draw", "run"):  # with nothing built, which brings seven poverty
        state.apply(move)
    found = review(replay := hustings.Replay.of(state), 0)
    assert "plays as champion does" in " ".join(in_words(found, replay))
    assert (found.slips[0].made.text, found.slips[0].gain.mean > 5) == ("run", True)
    name, move = judge_for(state.game).hint(state.view(state.seat), [], 2)
    assert (name, move in state.legal_moves(), judge_for(GAME).name) == ("champion", True, "greedy or quick")

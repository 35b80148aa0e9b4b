import copy
import json
import pickle
import random
import subprocess
import sys

import numpy as np
import pyspiel
import pytest
from open_spiel.python import observation, rl_environment
from open_spiel.python.algorithms import exploitability, ismcts, mcts
from open_spiel.python.algorithms.outcome_sampling_mccfr import OutcomeSamplingSolver

import hustings
from hustings.learning import Observer, openspiel, payoffs
from hustings.learning.recall import Recall
from tests.engine.learning.games import HOUSE, VILLAGE, LiarsDice, for_each, seats

both_games = pytest.mark.parametrize("name", ["london", "election"])


def walk(game, seed, moves=None):
    """Yield one state as it goes from the first decision to the end, or for that many moves."""
    state, dice = game.new_initial_state(), random.Random(seed)
    while state.is_chance_node():
        state.apply_action(dice.choice(state.legal_actions()))
    yield state
    while not state.is_terminal() and moves != 0:
        state.apply_action(dice.choice(state.legal_actions()))
        moves = moves and moves - 1
        yield state


def after(game, seed, moves):
    return list(walk(game, seed, moves))[-1]


def searcher(game, simulations, **options):
    dice = np.random.RandomState(0)
    bot = ismcts.ISMCTSBot(
        game, mcts.RandomRolloutEvaluator(1, dice, 12), 2.0, simulations, random_state=dice, **options
    )
    bot.set_resampler(lambda state, player: state.resample_from_infostate(player, dice.uniform))
    return bot


@pytest.mark.parametrize(
    "game",
    [
        "hustings_london(max_moves=40)",
        "hustings_election(players=3,deals=5,max_moves=40)",
        pytest.param("hustings_london(players=3)", marks=pytest.mark.tools),
        pytest.param("hustings_election(players=2)", marks=pytest.mark.tools),
    ],
)
def test_it_passes_openspiels_own_consistency_test(game):
    pyspiel.random_sim_test(pyspiel.load_game(game), num_sims=1, serialize=True, verbose=False)


def test_a_plain_game_with_no_observations_passes_it_too():
    game = openspiel.load(LiarsDice, players=3)
    assert (game.get_type().short_name, game.get_type().provides_observation_tensor) == ("hustings_liars_dice", False)
    pyspiel.random_sim_test(game, num_sims=3, serialize=False, verbose=False)


@for_each(HOUSE)
def test_chance_spells_a_seed_and_play_is_the_engines(game):
    state, match, observer = (
        openspiel.load(game.name, players=3).new_initial_state(),
        game.new_state(258),
        Observer(game),
    )
    for byte in (0, 0, 1, 2):
        assert (state.match, state.information_state_string(0), any(state.observation_tensor(0))) == (None, "", False)
        state.apply_action(byte)
    while not match.over:
        assert (state.current_player(), state.legal_actions()) == (match.seat, match.legal_moves())
        if match.move_number % 25 == 0:
            assert state.observation_tensor(1) == observer.observe(match, 1).tolist()
            assert game.parse_view(json.loads(state.observation_string(1))) == match.view(1)
            assert state.returns() == [0, 0, 0]
        move = match.suggest()
        assert state.action_to_string(move) == game.move_name(move)
        match.apply(move)
        state.apply_action(move)
    assert (state.is_terminal(), state.returns()) == (True, payoffs(match.outcome))


@both_games
def test_at_max_moves_greedy_finishes_the_match(name):
    state = after(openspiel.load(name, deals=1, max_moves=10), 0, None)
    match = hustings.load(name).new_state(0)
    for move in state.history()[1:]:
        match.apply(move)
    assert match.move_number == 10
    match.playout(policy="greedy")
    assert state.match.outcome == match.outcome


@both_games
def test_copies_are_alike_and_independent(name):
    game = openspiel.load(name, players=3)
    true = after(game, 1, 30)
    true.information_state_string(0)
    for state in (true, true.resample_from_infostate(0, random.Random(1).random)):
        before = [state.information_state_string(seat) for seat in (0, 1)]
        saved = pyspiel.deserialize_game_and_state(pyspiel.serialize_game_and_state(game, state))[1]
        for twin in (state.clone(), copy.deepcopy(state), pickle.loads(pickle.dumps(state)), saved):
            assert [twin.information_state_string(seat) for seat in (0, 1)] == before
            twin.apply_action(state.legal_actions()[0])
            assert twin.information_state_string(0) == state.child(state.legal_actions()[0]).information_state_string(0)
            assert [state.information_state_string(seat) for seat in (0, 1)] == before
    assert pickle.loads(pickle.dumps(game)).game == game.game


def check_recall(game, text, matches):
    """Equal texts must have equal pasts: the same earlier texts, views and own moves. Return how many met again."""
    pasts, met = {}, 0
    for seed in range(matches):
        past = [None, None]
        for state in walk(game, seed):
            mover, move = state.full_history()[-1].player, state.history()[-1]
            for seat in (0, 1):
                own = move if mover == seat else None
                past[seat] = hash((past[seat], own, text(state, seat), state.observation_string(seat)))
                key = seat, text(state, seat)
                met += key in pasts and pasts[key][1] != state.history()
                assert pasts.setdefault(key, (past[seat], state.history()))[0] == past[seat]
    return met


def test_information_states_have_perfect_recall_where_observations_do_not():
    game = openspiel.load("election", edition=VILLAGE, deals=4, max_moves=6)
    with pytest.raises(AssertionError):
        check_recall(game, pyspiel.State.observation_string, 60)
    assert check_recall(game, pyspiel.State.information_state_string, 60)
    check_recall(openspiel.load("london", deals=2, max_moves=3), pyspiel.State.information_state_string, 10)
    assert check_recall(openspiel.load(LiarsDice, deals=60), pyspiel.State.information_state_string, 60)


@both_games
def test_an_information_state_grows_by_a_line_a_move_and_holds_the_seats_own_moves(name):
    earlier, own = ["", "", ""], [[], [], []]
    for number, state in enumerate(walk(openspiel.load(name, players=3), 1)):
        for seat in range(3):
            text = state.information_state_string(seat)
            assert (text.startswith(earlier[seat]), text.count("\n")) == (True, number)
            earlier[seat] = text
    for made in state.full_history()[openspiel.SEED_BYTES :]:
        own[made.player].append(f"[{made.action}]")
    assert [[line.split()[0] for line in text.splitlines() if line[0] == "["] for text in earlier] == own
    assert earlier == [after(state.get_game(), 1, None).information_state_string(seat) for seat in range(3)]


def find_leak(game, text):
    """Play each match again with two secrets of the deal exchanged. Return whether a seat's text ever shows it."""
    compared, dice = 0, random.Random(0)
    for moves in (0, 5, 20, 60):
        true = Recall(game.new_state(moves))
        for _ in range(moves):
            true.apply(dice.choice(true.state.legal_moves()))
        for seat in seats(game):
            secrets = list(game.secrets(true.state, seat))
            for _ in range(12):
                deal, one = true.state.deal, dice.choice(secrets[:20])
                other = dice.choice([place for place in secrets if place[:-1] == one[:-1]])
                pile = deal[one[0]] if len(one) == 2 else deal[one[0]][one[1]]
                pile[one[-1]], pile[other[-1]] = pile[other[-1]], pile[one[-1]]
                try:
                    twin = Recall(game.new_state(deal=deal))
                    for move in true.state.moves:
                        twin.apply(move)
                except (hustings.DealError, hustings.IllegalMoveError):
                    continue
                compared += deal != true.state.deal
                if text(twin, seat) != text(true, seat):
                    return True
    assert compared > 40
    return False


@for_each(HOUSE)
def test_an_information_state_does_not_leak_and_a_planted_leak_is_caught(game):
    assert not find_leak(game, Recall.text)
    assert find_leak(game, lambda recall, seat: recall.text(seat) + recall.text(((seat or 0) + 1) % 3))


def test_a_rival_cannot_tell_which_card_was_laid_face_down():
    for state in walk(openspiel.load("election"), 1):
        if any(state.action_to_string(move).startswith("vote canvass") for move in state.legal_actions()):
            break
    game, mover = state.get_game().game, state.current_player()
    votes = [game.moves[move] for move in state.legal_actions()[1:]]
    children = [state.child(move) for move in votes if move.targets[1] == votes[0].targets[1]]
    assert len({child.information_state_string(mover) for child in children}) == len(children) > 1
    assert len({child.information_state_string(1 - mover) for child in children}) == 1


@both_games
def test_a_resampled_state_keeps_the_players_information_and_redraws_the_rest(name):
    state, dice = after(openspiel.load(name), 2, 12), random.Random(0)
    samples = [state.resample_from_infostate(0, dice.random) for _ in range(10)]
    assert {sample.information_state_string(0) for sample in samples} == {state.information_state_string(0)}
    assert {sample.observation_string(0) for sample in samples} == {state.observation_string(0)}
    assert len({sample.information_state_string(1) for sample in samples}) > 3


@pytest.mark.tools
@both_games
def test_ismcts_plays_as_it_comes_and_by_observations(name):
    game = openspiel.load(name, max_moves=12)
    plain = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(), 2.0, 8)
    bots, state = [plain, searcher(game, 8, use_observation_string=True)], after(game, 0, 0)
    while not state.is_terminal():
        state.apply_action_with_legality_check(bots[len(state.history()) % 2].step(state))
    assert len(state.history()) == openspiel.SEED_BYTES + 12


@pytest.mark.tools
@both_games
def test_ismcts_plays_a_whole_match(name):
    game = openspiel.load(name)
    bot, state = searcher(game, 3), after(game, 0, 0)
    while not state.is_terminal():
        state.apply_action_with_legality_check(bot.step(state))
    assert state.match.move_number == len(state.history()) - openspiel.SEED_BYTES > 100
    assert sum(state.returns()) == 0


@pytest.mark.tools
@both_games
def test_mccfr_runs_on_whole_matches_and_only_their_late_moves_underflow(name):
    np.random.seed(0)
    solver = OutcomeSamplingSolver(openspiel.load(name))
    with np.errstate(all="ignore"):
        solver.iteration()
    assert max(key.count("\n") for key in solver._infostates) > 200
    assert all(np.isfinite(table).all() for key, table in solver._infostates.items() if key.count("\n") < 200)


@pytest.mark.tools
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("name", "edition"), [("london", ""), ("election", VILLAGE)], ids=["london", "election"])
def test_mccfr_nears_an_equilibrium_of_a_small_game(name, edition):
    np.random.seed(0)
    game = openspiel.load(name, edition=edition, deals=2, max_moves=2)
    solver = OutcomeSamplingSolver(game)
    before = exploitability.nash_conv(game, solver.average_policy())
    for _ in range(200):
        solver.iteration()
    assert exploitability.nash_conv(game, solver.average_policy()) < before / 4


def test_openspiels_learning_environment_and_a_spectators_observer_work():
    game = openspiel.load("election")
    step = rl_environment.Environment(game).reset()
    assert len(step.observations["info_state"][0]) == Observer(game.game).layout.size
    public = pyspiel.IIGObservationType(perfect_recall=False, private_info=pyspiel.PrivateInfoType.NONE)
    spectator, state = observation.make_observation(game, public), after(game, 0, 3)
    spectator.set_from(state, 0)
    assert np.array_equal(spectator.tensor, Observer(game.game).observe(state.match, None))
    assert json.loads(spectator.string_from(state, 0))["seat"] is None


def test_an_edition_is_a_parameter_and_mistakes_are_refused():
    game = openspiel.load("election", edition=VILLAGE)
    assert pyspiel.load_game(str(game)).game.figures.max_rounds == 3
    all_seeing = pyspiel.IIGObservationType(perfect_recall=False, private_info=pyspiel.PrivateInfoType.ALL_PLAYERS)
    state = after(game, 0, 0)
    for error, words, attempt in [
        (hustings.PlayerCountError, "not 9", lambda: pyspiel.load_game("hustings_london(players=9)")),
        (hustings.UnknownGameError, "did you mean", lambda: openspiel.load("londn")),
        (ValueError, "`deals` must be", lambda: openspiel.load("london", deals=-1)),
        (ValueError, "`max_moves` must be", lambda: openspiel.load("london", max_moves=0)),
        (ValueError, "edition's path", lambda: openspiel.load("london", edition="a,b.toml")),
        (ValueError, "a chance outcome", lambda: game.new_initial_state().apply_action(256)),
        (ValueError, "one player or a spectator", lambda: observation.make_observation(game, all_seeing)),
        (hustings.IllegalMoveError, "not legal", lambda: state.apply_action(10)),
    ]:
        with pytest.raises(error, match=words):
            attempt()
    assert len(state.history()) == openspiel.SEED_BYTES


@pytest.mark.tools
def test_python_ends_cleanly_with_the_games_registered():
    script = "from hustings.learning import openspiel; state = openspiel.load('london').new_initial_state()"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0

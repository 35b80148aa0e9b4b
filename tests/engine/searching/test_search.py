import _thread
import dataclasses
import importlib
import math
import signal
import threading
import tracemalloc

import pytest

import hustings
from hustings import search
from hustings.searching import budget
from tests.engine.matches import after
from tests.engine.searching import games
from tests.engine.test_plain_games import EXAMPLE

LONDON, ELECTION = hustings.load("london", 3), hustings.load("election", 3)
both_games = pytest.mark.parametrize("game", [LONDON, ELECTION], ids=lambda game: game.name)


def choice(game, moves=40):
    """Return the mover's view, at the first real choice from that move on."""
    state = after(game, moves)
    while len(state.legal_moves()) < 3:
        state.apply(state.legal_moves()[-1])
    return state.view(state.seat)


def first_move(kind, players=None, **options):
    game = kind.load(players)
    return search(game, game.new_state(0).view(0), seed=1, **options)


def values(found):
    return {each.move.text: each.value for each in found.candidates}


@both_games
@pytest.mark.parametrize("policy", [*LONDON.policies, ["random", "quick"]])
def test_the_result_has_every_legal_move_with_the_most_visited_first(game, policy):
    view = choice(game)
    found = search(game, view, simulations=40, seed=1, policy=policy)
    visits = [each.visits for each in found.candidates]
    assert sorted(each.move for each in found.candidates) == game.sample(view).legal_moves()
    assert visits == sorted(visits, reverse=True)
    assert found.best is found.candidates[0].move
    assert sum(visits) == found.simulations == 40 < found.moves_simulated / 5
    assert all(-1 <= each.value <= 1 if each.visits else each.value is None for each in found.candidates)
    assert sum(each.prior for each in found.candidates) == pytest.approx(1, abs=0.01)
    assert str(found).splitlines()[1].endswith(found.best.text)
    with pytest.raises(dataclasses.FrozenInstanceError):
        found.simulations = 0


@both_games
@pytest.mark.parametrize("threads", [1, 3])
def test_a_seed_repeats_a_search_on_that_many_threads(game, threads):
    first, again, other = (
        search(game, choice(game), simulations=200, threads=threads, seed=seed) for seed in (1, 1, 2)
    )
    assert first == again != other
    assert first.simulations == 200


@both_games
def test_with_no_time_the_best_move_is_the_policys(game):
    view = choice(game)
    for policy in ("greedy", "quick"):
        found = search(game, view, seconds=0, policy=policy)
        assert (found.simulations, found.best) == (0, game.sample(view).suggest(policy))


def test_the_first_of_several_policies_plays_out_the_searchers_seat_and_any_of_them_a_rivals():
    class Stubborn(games.Script):
        def policy_moves(self, policy, seed):
            while self.to_move() is not None:
                used.add((self.to_move(), policy))
                yield policy

    class Game(games.Crowd):
        policies = ("random", "first", "second")

        def imagine(self, view, seed):
            return Stubborn(self, view.facts[1:] or [0])

        def mover(self, secret, *moves):
            return len(moves) % 2 if len(moves) < 4 else None

        def scores(self, secret, *moves):
            return list(moves[:2])

    used = set()
    found = first_move(Game, 2, simulations=30, policy=("second", "first"))
    assert used == {(0, 2), (1, 1), (1, 2)}
    assert max(found.candidates, key=lambda each: each.prior).move == 2


@pytest.mark.parametrize("name", ["london", "election"])
def test_a_few_simulations_are_no_worse_than_the_policy_alone(name):
    game, lead = hustings.load(name, 2), 0
    for seed in range(16):
        state, seat = game.new_state(seed // 2), seed % 2
        while not state.over:
            if state.seat == seat and len(state.legal_moves()) > 1:
                view = state.view(seat)
                beliefs = game.infer(view, state.events(seat))
                state.apply(search(game, view, simulations=16, seed=state.move_number, beliefs=beliefs).best)
            else:
                state.apply(state.suggest("quick"))
        lead += state.outcome.scores[seat] - state.outcome.scores[1 - seat]
    assert lead > 0


def test_elections_playouts_vary_even_when_nothing_is_hidden():
    game = hustings.load("election", 2)
    state = game.new_state(7)
    rival = state.view(1).me
    known = {"parties": {1: rival.party}, "hands": {1: rival.hand}}
    found = [search(game, state.view(0), simulations=1, seed=seed, policy="quick", beliefs=known) for seed in range(20)]
    assert len({each.best for each in found}) < len({(each.best, each.candidates[0].value) for each in found})


def test_a_rival_cannot_answer_a_move_that_lies_face_down():
    assert values(first_move(games.FaceUp, simulations=600))["b"] < -0.75
    found = first_move(games.FaceDown, simulations=600)
    assert sum(each.visits * each.value for each in found.candidates) / 600 == pytest.approx(0, abs=0.3)
    assert found.best.text != "a"


def test_the_searcher_does_not_plan_on_knowing_what_it_will_not():
    found = first_move(games.Coin, simulations=600, exploration=20)
    assert values(found) == {"a": 0, "b": pytest.approx(-1 / 3, abs=0.15)}


def test_a_rivals_move_is_made_only_in_the_samples_where_it_is_legal():
    assert first_move(games.Trump, simulations=600).candidates[0].value == pytest.approx(0.5, abs=0.12)


@pytest.mark.parametrize("players", [1, 2, 12])
def test_any_number_of_seats_may_play(players):
    assert first_move(games.Crowd, players, simulations=100).best.text == "c"


@pytest.mark.parametrize(("bid", "calls"), [("bid 4 6", True), ("bid 1 1", False)])
def test_in_liars_dice_it_calls_a_sure_lie_and_not_a_sure_truth(monkeypatch, bid, calls):
    monkeypatch.syspath_prepend(EXAMPLE)
    game = importlib.import_module("liars_dice").LiarsDice.load(2)
    state = game.new_state(deal={"cups": [[6, 6, 6], [1, 2, 3]]})
    state.apply(bid)
    assert (search(game, state.view(1), simulations=300, seed=1, threads=2).best.text == "call") == calls


def test_beliefs_reach_the_samples_and_are_checked():
    view, seen = choice(ELECTION), set()
    rival = (view.seat + 1) % 3
    party = next(party for party in ELECTION.parties if party != view.me.party)

    def evaluate(states):
        seen.update(state.view(rival).me.party for state in states)
        return None, None

    search(ELECTION, view, simulations=30, beliefs={"parties": {rival: party}}, evaluate=evaluate)
    assert seen == {party}
    with pytest.raises(hustings.ViewError, match="each backs a different party"):
        search(ELECTION, view, simulations=1, beliefs={"parties": {rival: view.me.party}})


def test_a_full_tree_stops_growing_and_the_search_goes_on():
    game = hustings.load("election", 2)
    view = choice(game, 1)

    def peak(memory):
        tracemalloc.start()
        try:
            assert search(game, view, simulations=3000, seed=1, policy="random", memory=memory).simulations == 3000
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    besides_the_tree = 128 << 10
    assert peak(1 << 16) < (1 << 16) + besides_the_tree < peak(1 << 26)


class TestTime:
    @pytest.fixture
    def clock(self, monkeypatch):
        """Each look at it takes a millisecond."""
        readings = []
        monkeypatch.setattr(budget, "perf_counter", lambda: readings.append(len(readings) / 1000) or readings[-1])
        return readings

    def test_a_search_stops_when_its_seconds_are_up(self, clock):
        assert search(LONDON, choice(LONDON), seconds=0.012, simulations=10**6).simulations > 0
        assert 0.009 < clock[-1] < 0.016

    def test_a_plain_games_playout_is_dropped_when_they_are(self, clock):
        found = first_move(games.Endless, seconds=0.1)
        assert (found.simulations, [each.visits for each in found.candidates]) == (0, [0, 0])
        assert clock[-1] < 0.11

    @pytest.mark.parametrize("threads", [1, 2])
    def test_ctrl_c_stops_every_thread(self, monkeypatch, request, threads):
        # A shell starts a job in the background with Ctrl-C ignored, and Python then leaves it so.
        before = signal.signal(signal.SIGINT, signal.default_int_handler)
        request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
        next_slice = budget.Pace.next_slice

        def interrupted(pace, done):
            if done > 100 and threading.current_thread() is threading.main_thread():
                _thread.interrupt_main()
            return next_slice(pace, done)

        monkeypatch.setattr(budget.Pace, "next_slice", interrupted)
        with pytest.raises(KeyboardInterrupt):
            search(LONDON, choice(LONDON), seconds=1000, threads=threads)
        assert "hustings search" not in [thread.name for thread in threading.enumerate()]


def test_what_a_game_raises_on_any_thread_reaches_the_caller():
    class Faulty(games.Crowd):
        def scores(self, *facts):
            if threading.current_thread() is not threading.main_thread():
                raise ZeroDivisionError("in the rules")
            return super().scores(*facts)

    with pytest.raises(ZeroDivisionError, match="in the rules"):
        first_move(Faulty, 2, seconds=1000, threads=2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"simulations": None}, "needs a limit"),
        ({"simulations": None, "seconds": math.inf}, "needs `simulations`"),
        ({"seconds": math.nan}, "seconds must be a number that is not negative, not nan"),
        ({"seconds": "1s"}, "seconds must be a number"),
        ({"simulations": 1.5}, "simulations must be a whole number from 0 to 1,000,000,000, not 1.5"),
        ({"threads": 0}, "threads must be a whole number from 1"),
        ({"policy": "gredy"}, "did you mean 'greedy'"),
        ({"policy": []}, r"has no policy \[\]"),
        ({"evaluate": 3}, "evaluate must be a function"),
        ({"batch_size": True}, "batch_size must be"),
        ({"exploration": -1}, "exploration must be a number from 0 to 100"),
        ({"memory": 10}, "memory must be a whole number from 65,536"),
        ({"beliefs": []}, "beliefs must be a mapping"),
        ({"game": "london"}, "needs a game"),
        ({"view": LONDON.new_state(1)}, "expected a LondonView"),
        ({"view": LONDON.new_state(1).view(1)}, "which is seat 0, but this is seat 1's"),
        ({"view": LONDON.new_state(1).view(None)}, "but this is a spectator's"),
    ],
)
def test_a_bad_argument_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        search(**{"game": LONDON, "view": LONDON.new_state(1).view(0), "simulations": 1} | options)


def test_a_match_that_is_over_cannot_be_searched():
    state = LONDON.new_state(1)
    state.playout(1)
    with pytest.raises(ValueError, match="the match is over"):
        search(LONDON, state.view(0), simulations=1)


def test_a_game_in_plain_python_is_searched_with_its_beliefs():
    given = set()

    class Game(games.Crowd):
        def imagine(self, view, seed, hunch=None):
            given.add(hunch)
            return super().imagine(view, seed)

        def mover(self, secret, *moves):
            return None if moves else 0

        def scores(self, secret, *moves):
            return [moves[0], 0]

    first_move(Game, 2, simulations=5, beliefs={"hunch": "red"})
    assert given == {"red"}

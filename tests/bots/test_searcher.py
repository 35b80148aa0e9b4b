import dataclasses
import math
from random import Random

import pytest

import hustings
from hustings_bots import Bot, Fault, Turn, ask, builtin, builtin_names, play, searcher
from hustings_bots.bot import seated
from tests.engine.conformance.toy import Toy

GAME = hustings.load("election", 2)
STATE = GAME.new_state(1)
TURN = Turn(GAME, tuple(GAME.moves[move] for move in STATE.legal_moves()), 0, lambda: STATE.view(0), tuple, Random(1))


class Thinker:
    """The bot, with a clock that only its searches move, and a record of their limits."""

    def __init__(self, monkeypatch, core_share=1, **params):
        self.bot = seated(builtin("search"), GAME, 0, params, 1)
        self.now, self.hold_up, real = 0.0, 0.0, hustings.search

        def search(game, view, *, seconds, simulations, **options):
            self.limits = seconds, simulations
            self.now += (0 if simulations else seconds) + self.hold_up
            return real(game, view, simulations=2, **options)

        monkeypatch.setattr(hustings, "search", search)
        monkeypatch.setattr(searcher, "perf_counter", lambda: self.now)
        monkeypatch.setattr(searcher, "thread_time", lambda: self.now * core_share)

    def limits_for(self, free=math.inf, bank=0.0, **fields):
        assert self.bot.move(dataclasses.replace(TURN, seconds=free + bank, free_seconds=free, **fields)) in TURN.moves
        return self.limits


@pytest.mark.parametrize(
    ("free", "bank", "round_trip", "seconds"),
    [
        (0.1, 0, 0, 0.06),
        (0.1, 0, 0.01, 0.04),
        (0.02, 0, 0, 0),
        (1, 0, 0, 0.87),
        (1, 10, 0.1, 1.1),
        (0, 10, 0, 0.2),
        (0, 0.02, 0, 0),
    ],
)
def test_it_thinks_for_its_free_time_and_a_share_of_the_bank_less_a_reserve(
    monkeypatch, free, bank, round_trip, seconds
):
    assert Thinker(monkeypatch).limits_for(free, bank, round_trip=round_trip) == (pytest.approx(seconds), None)


def test_a_bank_alone_lasts_a_long_match(monkeypatch):
    thinker, bank = Thinker(monkeypatch), 10
    for _ in range(300):
        bank -= thinker.limits_for(0, bank, round_trip=0.001)[0] + 0.001
    assert bank > 0


def test_after_a_hold_up_or_a_late_move_it_leaves_more_room_for_a_while(monkeypatch):
    thinker = Thinker(monkeypatch)
    thinker.hold_up = 0.02
    assert thinker.limits_for(0.1)[0] == pytest.approx(0.06)
    thinker.hold_up = 0
    assert thinker.limits_for(0.1)[0] == pytest.approx(0.02)
    assert [thinker.limits_for(0.1)[0] for _ in range(100)][-1] == pytest.approx(0.06, abs=0.002)
    assert thinker.limits_for(0.1, strikes=(Fault("late", 3, ""),))[0] == pytest.approx(0)


def test_with_half_a_core_it_leaves_more_room_before_any_move_is_late(monkeypatch):
    thinker = Thinker(monkeypatch, core_share=0.5)
    assert [thinker.limits_for(0.1)[0] for _ in range(2)] == pytest.approx([0.06, 0.04])


@pytest.mark.parametrize("free", [math.inf, 86_400])
def test_with_no_clock_it_makes_a_fixed_number_of_simulations_or_takes_its_own_seconds(monkeypatch, free):
    assert Thinker(monkeypatch).limits_for(free)[1] == searcher.Searcher.untimed_simulations
    monkeypatch.undo()
    assert Thinker(monkeypatch, seconds=0.5).limits_for(free) == (0.5, None)


def test_given_simulations_it_may_spend_the_whole_bank_and_says_once_if_that_is_too_little(monkeypatch, caplog):
    thinker = Thinker(monkeypatch, simulations=500)
    assert [thinker.limits_for(1, 9) for _ in range(2)] == [(pytest.approx(8.97), 500)] * 2
    assert caplog.messages == ["the clock cut move 0 short, at 2 simulations"]


@pytest.mark.parametrize("game", [GAME, hustings.load("london", 2), Toy.load()], ids=lambda game: game.name)
def test_it_plays_any_game_the_same_way_by_seed_and_beats_random(game):
    assert builtin_names(game) == (*game.policies, "search")
    first, again = (play(game, ["search", "random"], seed=1, params={0: {"simulations": 16}}) for _ in range(2))
    assert first.moves == again.moves
    assert first.outcome.winners == (0,)


def test_in_election_it_does_not_wait_for_rivals_who_never_move():
    class Idle(Bot):
        def move(self, turn):
            return turn.moves[0]

    game = hustings.load("election", 4)
    for seed in range(3):
        state = play(game, [Idle, Idle, Idle, "search"], seed=seed, params={3: {"simulations": 500}})
        assert state.outcome.winners == (3,)


@pytest.mark.parametrize(
    ("name", "params", "message"),
    [
        ("search", {"simulations": -1}, "params.simulations must be a whole number from 0 to 1,000,000,000, not -1"),
        ("search", {"seconds": "1s"}, "params.seconds must be a number"),
        ("search", {"simulation": 5}, "did you mean 'simulations'"),
        ("greedy", {"simulations": 5}, "which greedy does not take"),
        ("serach", {}, "did you mean 'search'"),
    ],
)
def test_a_bad_name_or_param_is_refused(name, params, message):
    with pytest.raises(ValueError, match=message):
        play(GAME, [name, "random"], params={0: params})


@pytest.mark.parametrize("name", ["search", "greedy"])
def test_a_subclass_of_a_built_in_may_have_params_of_its_own_and_the_built_ins_are_still_checked(name):
    class Mine(builtin(name)):
        def move(self, turn):
            super().move(turn)
            return turn.moves[self.params["choice"]]

    state = hustings.load("election").new_state(1)
    assert ask(Mine, state, params={"choice": -1, "simulations": 2}) == state.legal_moves()[-1]
    with pytest.raises(ValueError, match=r"params\.mistakes must be a number from 0 to 1"):
        ask(Mine, state, params={"choice": 0, "mistakes": 2})

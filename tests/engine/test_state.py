import copy
import gc
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import hustings
from hustings import registry
from tests.engine.matches import after, views

GAME = hustings.load("london", 3)
COPIERS = [hustings.State.clone, copy.copy, copy.deepcopy, lambda state: pickle.loads(pickle.dumps(state))]


class TestMoves:
    def test_a_move_knows_its_id_and_its_words(self):
        move = GAME.parse_move("buy westminster")
        assert (GAME.moves[move], GAME.move_name(move), str(move)) == (move, "buy westminster", "buy westminster")
        assert (move.verb, move.targets) == ("buy", ("westminster",))
        assert pickle.loads(pickle.dumps(move)).text == move.text

    def test_a_move_cannot_be_changed(self):
        with pytest.raises(AttributeError):
            GAME.moves[0].text = "resign"

    @pytest.mark.parametrize("move", [1, np.int64(1), GAME.moves[1], "draw", "  Draw\n"])
    def test_a_move_is_given_by_id_or_by_text(self, move):
        state = GAME.new_state(1)
        state.apply(move)
        assert state.moves == (1,)
        assert type(state.moves[0]) is int

    @pytest.mark.parametrize(
        ("move", "complaint"),
        [
            ("buy westminister", "did you mean 'buy westminster'"),
            ("", "is not a move of london; use one of"),
            (-1, "ids run from 0 to"),
            (GAME.move_count, "ids run from 0 to"),
            (2**32 + 1, "ids run from 0 to"),
            (True, "an id or a text"),
            (1.0, "an id or a text"),
            (None, "an id or a text"),
        ],
    )
    def test_a_malformed_move_says_why_and_changes_nothing(self, move, complaint):
        state = GAME.new_state(1)
        with pytest.raises(hustings.MalformedMoveError, match=complaint):
            state.apply(move)
        assert (views(state), state.move_number) == (views(GAME.new_state(1)), 0)

    def test_listing_moves_is_not_upset_by_other_code_that_a_garbage_collection_lets_run(self):
        state, other = after(GAME, 1), after(hustings.load("election"), 1)
        wanted, thresholds, interruptions = state.legal_moves(), gc.get_threshold(), []
        gc.callbacks.append(lambda *_: interruptions.append(len(other.legal_moves())))
        gc.set_threshold(1)
        try:
            listed = [state.legal_moves() for _ in range(500)]
        finally:
            gc.set_threshold(*thresholds)
            gc.callbacks.pop()
        assert interruptions
        assert listed == [wanted] * 500

    def test_malformed_and_illegal_are_different_value_errors(self):
        assert hustings.MalformedMoveError.__bases__ == hustings.IllegalMoveError.__bases__ == (ValueError,)


class TestTheEnd:
    def test_there_is_no_outcome_before_the_end(self):
        with pytest.raises(ValueError, match="not over"):
            GAME.new_state(1).outcome  # noqa: B018

    def test_after_the_end_no_one_moves(self):
        state = GAME.new_state(1)
        state.playout(1)
        assert (state.over, state.seat, state.legal_moves(), state.forced) == (True, None, [], False)
        assert state.playout(1) == 0
        with pytest.raises(hustings.IllegalMoveError, match="the match is over"):
            state.apply("draw")
        with pytest.raises(ValueError, match="the match is over"):
            state.suggest()

    def test_forfeits_share_the_last_rank_whatever_they_scored(self):
        outcome = hustings.Outcome.from_scores([9, 5, 7, 1]).with_forfeits([0, 3])
        assert (outcome.ranks, outcome.winners, outcome.scores) == ((3, 2, 1, 3), (2,), (9, 5, 7, 1))


class TestDeals:
    def test_a_deal_starts_the_match_that_it_came_from(self):
        state = GAME.new_state()
        assert views(GAME.new_state(deal=state.deal)) == views(state)

    def test_without_a_seed_each_deal_is_new(self):
        assert GAME.new_state().deal != GAME.new_state().deal

    def test_changing_a_deal_afterwards_does_not_touch_the_state(self):
        deal = GAME.new_state(1).deal
        state = GAME.new_state(deal=deal)
        deal["deck"].reverse()
        state.deal["deck"].clear()
        assert state.deal == GAME.new_state(1).deal

    @pytest.mark.parametrize(
        ("change", "complaint"),
        [
            (lambda deal: deal.pop("boroughs"), 'has the keys "deck" and "boroughs"'),
            (lambda deal: deal["deck"].remove("paupers"), "must hold 11 of 'paupers', not 10"),
            (lambda deal: deal["deck"].append("tanery"), "did you mean 'tannery'"),
            (lambda deal: deal["boroughs"].append("city"), "cannot hold 'city'"),
            (lambda deal: deal.update(deck=7), "must be a list of keys"),
        ],
    )
    def test_a_wrong_deal_is_refused(self, change, complaint):
        deal = GAME.new_state(1).deal
        change(deal)
        with pytest.raises(hustings.DealError, match=complaint):
            GAME.new_state(deal=deal)

    def test_a_seed_and_a_deal_together_are_refused(self):
        with pytest.raises(ValueError, match="not both"):
            GAME.new_state(0, deal=GAME.new_state(1).deal)


class TestCopies:
    @pytest.mark.parametrize("copier", COPIERS)
    @pytest.mark.parametrize("sampled", [False, True])
    def test_a_copy_is_independent_and_plays_on_alike(self, copier, sampled):
        state = after(GAME, 80)
        if sampled:
            state = GAME.sample(state.view(0), hands={1: []})
            state.apply(state.suggest())
        before = views(state), state.events(0)
        twin = copier(state)
        twin.playout(3)
        assert (views(state), state.events(0)) == before
        state.playout(3)
        assert (views(twin), twin.events(0), twin.move_number) == (views(state), state.events(0), state.move_number)

    @pytest.mark.parametrize("name", registry._BUILT_IN)
    def test_a_clone_holds_what_it_shares_for_just_as_long_as_it_lives(self, name):
        game = hustings.load(name)
        state = after(game, 40)
        before = sys.getrefcount(game)
        twins = [state.clone() for _ in range(100)]
        held = sys.getrefcount(game)
        del twins
        left = sys.getrefcount(game)
        assert (held, left) == (before + 100, before)

    @pytest.mark.parametrize("name", registry._BUILT_IN)
    def test_a_state_takes_under_two_kibibytes(self, name):
        game = hustings.load(name)
        assert sys.getsizeof(game.new_state(1)) + sys.getsizeof(game.start(game.new_state(1).deal)) < 2048

    def test_a_pickle_carries_a_custom_edition(self):
        content = GAME.edition.content
        content["rules"]["starting_money"] = 9
        state = pickle.loads(pickle.dumps(hustings.load("london", 3, content).new_state(1)))
        assert (state.view(0).me.money, state.game.edition.custom) == (9, True)

    def test_a_pickle_is_checked_like_any_other_input(self):
        rebuild, (game, deal, moves) = after(GAME, 5).__reduce__()
        with pytest.raises(hustings.MalformedMoveError):
            rebuild(game, deal, (*moves, 60000))


class TestPlayouts:
    @pytest.mark.parametrize("policy", GAME.policies)
    def test_a_playout_leaves_the_moves_and_events_that_playing_by_hand_would(self, policy):
        state = after(GAME, 20)
        state.events(1)
        count = state.playout(5, policy)
        by_hand = GAME.new_state(deal=state.deal)
        for move in state.moves:
            by_hand.apply(move)
        assert count + 20 == state.move_number == len(state.moves)
        assert (views(state), state.events(1)) == (views(by_hand), by_hand.events(1))
        assert hustings.Replay.of(state).verify().outcome == state.outcome

    def test_a_playout_depends_on_its_seed_alone_even_among_threads(self):
        def moves(seed):
            state = GAME.new_state(1)
            state.playout(seed)
            return state.moves

        seeds = [0, 1, -1, 2**70, b"one"]
        with ThreadPoolExecutor(3) as pool:
            assert list(pool.map(moves, seeds)) == list(map(moves, seeds))
        assert len(set(map(moves, seeds))) == len(seeds)

    def test_random_suggests_every_legal_move_about_as_often(self):
        state = after(GAME, 1)
        moves = [state.suggest("random", seed) for seed in range(200 * len(state.legal_moves()))]
        assert all(150 < moves.count(move) < 250 for move in state.legal_moves())
        assert state.move_number == 1

    def test_an_unknown_policy_is_refused_with_the_nearest(self):
        with pytest.raises(ValueError, match="did you mean 'greedy'"):
            GAME.new_state(1).playout(1, "gredy")


class TestEvents:
    def test_since_gives_the_events_from_that_move_on(self):
        state = after(GAME, 60)
        assert state.events(1, 40) == [event for event in state.events(1) if event.move_number >= 40] != []
        assert state.events(1, 60) == []
        with pytest.raises(ValueError, match="from 0"):
            state.events(1, -1)

    @pytest.mark.parametrize("every", [1, 5, 16, 37])
    def test_the_past_is_the_same_however_often_it_is_asked_for(self, every):
        unasked = after(GAME, 100)
        state = GAME.new_state(deal=unasked.deal)
        for number, move in enumerate(unasked.clone().moves):
            if number % every == 0:
                assert len(state.moves) == number
            state.apply(move)
        for each in (state, unasked):
            each.playout(1)
        assert (state.moves, state.events(0)) == (unasked.moves, unasked.events(0))

    def test_a_sampled_state_has_no_past(self):
        sample = GAME.sample(after(GAME, 60).view(0), 1)
        assert (sample.events(0), sample.moves, sample.move_number, sample.deal) == ([], (), 0, None)

    @pytest.mark.parametrize("seat", [-1, 3, True, "0"])
    @pytest.mark.parametrize("ask", [hustings.State.view, hustings.State.events])
    def test_only_a_seat_at_the_table_has_a_view_or_events(self, ask, seat):
        with pytest.raises(ValueError, match="a seat is from 0 to 2"):
            ask(GAME.new_state(1), seat)


def test_a_state_prints_what_a_spectator_sees():
    state = after(GAME, 1)
    assert repr(state) == "<State of london for 3 at move 1, seat 0 to move>"
    assert str(state) == str(state.view(None))
    assert "hand: 7 hidden" in str(state)

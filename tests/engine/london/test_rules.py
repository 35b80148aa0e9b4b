"""One small case for each rule, in the order of docs/london.md."""

from collections import Counter

import pytest

import hustings
from hustings.london import Phase, Stack
from tests.engine.london.positions import down, edition, ending, play, position
from tests.engine.matches import legal

BROWNS = ["brickworks", "vintners", "tannery"]
BLUES = ["monument", "playhouse", "st-pauls"]
NINE = [*BROWNS, *BLUES, "conduit", "sewers", "guildhall"]


def running(*seats, **table):
    return position(*seats, phase=Phase.RUNNING, **table)


def opening(*seats, **table):
    return position(*seats, phase=Phase.OPENING, **table)


class TestSetUp:
    def test_the_deck_is_a_on_b_on_c(self):
        game = hustings.load("london")
        deck = game.new_state(1).deal["deck"]
        for layer, cards in enumerate([deck[:35], deck[35:68], deck[68:]]):
            assert Counter(cards) == +Counter({key: card.copies[layer] for key, card in game.cards.items()})

    def test_each_seat_in_turn_takes_six_cards_and_has_five_pounds(self):
        state = hustings.load("london", 3).new_state(1)
        for seat in range(3):
            me = state.view(seat).me
            assert list(me.hand) == sorted(state.deal["deck"][6 * seat : 6 * seat + 6])
            assert (me.money, me.loans, me.poverty, me.prestige) == (5, 0, 0, 0)
        assert state.seat == 0

    def test_play_goes_up_through_the_seats_and_then_a_new_round_starts(self):
        state = hustings.load("london", 3).new_state(1)
        turns = [play(state, "draw, run, done") for _ in range(3)]
        assert [(view.to_move, view.round) for view in turns] == [(1, 1), (2, 1), (0, 2)]

    def test_the_starting_boroughs_are_the_market(self):
        assert hustings.load("london").new_state(1).view(None).market == ("city", "southwark", "westminster")

    @pytest.mark.parametrize(("players", "places"), [(2, 3), (3, 4), (4, 5)])
    def test_a_row_has_one_place_more_than_there_are_players(self, players, places):
        state = position({"hand": NINE + ["paupers"] * 6}, *[{}] * (players - 1), phase=Phase.OVER_HAND_LIMIT)
        view = play(state, ", ".join(["discard paupers"] * 6))
        assert (len(view.top_row), len(view.bottom_row)) == (places, 6 - places)


class TestDrawingDiscardingAndPaying:
    def test_draw_takes_the_top_card_of_the_deck(self):
        state = hustings.load("london").new_state(1)
        deck = state.deal["deck"]
        assert list(play(state, "draw").me.hand) == sorted([*deck[:6], deck[12]])

    def test_a_card_in_both_rows_is_taken_from_the_bottom(self):
        view = play(opening(top_row=["tannery", "conduit"], bottom_row=["tannery"]), "take tannery")
        assert (view.top_row, view.bottom_row, view.me.hand) == (("tannery", "conduit"), (), ("tannery",))

    def test_with_the_deck_empty_a_card_must_come_from_the_board(self):
        assert legal(opening(deck=0, top_row=["tannery"])) == ["take tannery"]

    def test_with_deck_and_board_empty_draw_draws_nothing(self):
        view = play(opening(deck=0), "draw")
        assert (view.me.hand, view.phase) == ((), Phase.CHOOSING)

    def test_a_discard_goes_to_the_top_row_while_that_has_room(self):
        state = position({"hand": ["conduit", "sewers"]}, top_row=BROWNS[:2], bottom_row=BLUES[:1])
        assert play(state, "play conduit, discard sewers").top_row == (*BROWNS[:2], "sewers")

    def test_a_discard_goes_to_the_bottom_row_when_the_top_is_full(self):
        state = position({"hand": ["conduit", "sewers"]}, top_row=BROWNS)
        assert play(state, "play conduit, discard sewers").bottom_row == ("sewers",)

    def test_when_both_rows_are_full_the_bottom_leaves_and_the_top_moves_down(self):
        state = position({"hand": ["conduit", "sewers"]}, top_row=BROWNS, bottom_row=BLUES)
        view = play(state, "play conduit, discard sewers")
        assert (list(view.top_row), list(view.bottom_row), list(view.gone)) == (["sewers"], BROWNS, BLUES)

    @pytest.mark.parametrize(("money", "loans", "left"), [(12, 0, 0), (11, 1, 9), (2, 1, 0), (1, 2, 9)])
    def test_whoever_cannot_pay_takes_just_enough_loans(self, money, loans, left):
        state = position({"hand": ["crystal-palace", "monument"], "money": money})
        me = play(state, "play crystal-palace, discard monument").me
        assert (me.loans, me.money) == (loans, left)

    def test_poverty_never_falls_below_zero(self):
        assert play(running({"stacks": ["sewers"], "poverty": 2}), "activate sewers").me.poverty == 0

    def test_a_price_never_falls_below_zero(self):
        state = position({"hand": ["coffee-house", "tannery"], "stacks": ["builders-yard"]})
        assert play(state, "play coffee-house, discard tannery").me.money == 5

    def test_abilities_of_buildings_and_the_latest_borough_add_up(self):
        state = position({"hand": BLUES, "stacks": ["builders-yard"], "boroughs": ["battersea"]})
        assert play(state, "play monument, discard playhouse").me.money == 5 - (4 - 2 - 1)

    @pytest.mark.parametrize(
        "city", [{"stacks": [down("builders-yard")]}, {"stacks": ["conduit"], "covered": ["builders-yard"]}]
    )
    def test_a_flipped_or_covered_building_has_no_ability(self, city):
        assert play(position({"hand": BLUES, **city}), "play monument, discard playhouse").me.money == 1

    def test_an_ability_works_from_the_moment_of_placing(self):
        state = position({"hand": ["builders-yard", "tannery", *BLUES]})
        view = play(state, "play builders-yard, discard tannery, new-stack, play monument, discard playhouse")
        assert view.me.money == 5 - 1 - 2

    def test_an_ability_stops_at_the_moment_of_covering(self):
        state = position({"hand": [*BROWNS, *BLUES], "stacks": ["builders-yard"]})
        view = play(state, "play tannery, discard vintners, cover builders-yard, play monument, discard playhouse")
        assert view.me.money == 1


class TestATurn:
    def test_loans_are_repaid_one_a_move_while_the_money_lasts(self):
        state = opening({"money": 44, "loans": 3})
        me = play(state, "repay, repay").me
        assert (me.money, me.loans, legal(state)) == (14, 1, ["draw"])

    def test_there_is_no_repaying_without_a_loan_or_after_the_draw(self):
        assert "repay" not in legal(opening({"money": 50}))
        assert "repay" not in legal(position({"money": 50, "loans": 1}))

    def test_a_repayment_is_discounted(self):
        assert play(opening({"money": 12, "loans": 1, "stacks": ["bank-of-england"]}), "repay").me.money == 0

    def test_a_repayment_never_costs_less_than_ten_pounds(self):
        city = {"loans": 1, "stacks": ["bank-of-england", "stock-exchange"], "boroughs": ["marylebone"]}
        assert "repay" not in legal(opening({"money": 9, **city}))
        assert play(opening({"money": 10, **city}), "repay").me.money == 0

    def test_after_the_free_rounds_the_first_draw_must_come_from_the_deck(self):
        assert legal(opening(round=50, top_row=["tannery"])) == ["draw", "take tannery"]
        assert legal(opening(round=51, top_row=["tannery"])) == ["draw"]

    def test_the_rule_against_stalling_spares_other_draws_and_an_empty_deck(self):
        state = opening(round=51, top_row=["tannery"])
        play(state, "draw, draw-three")
        assert "take tannery" in legal(state)
        assert legal(opening(round=51, deck=0, top_row=["tannery"])) == ["take tannery"]

    def test_there_are_four_actions(self):
        moves = legal(position({"hand": ["navvies"]}))
        assert moves == ["buy city", "buy southwark", "buy westminster", "draw-three", "play navvies", "run"]

    def test_a_hand_of_more_than_nine_is_discarded_down_paupers_included(self):
        state = running({"hand": [*NINE, "paupers", "paupers"]})
        assert play(state, "done, discard paupers").phase is Phase.OVER_HAND_LIMIT
        assert play(state, "discard tannery").to_move == 1

    def test_an_ability_raises_the_hand_limit(self):
        state = running({"hand": [*NINE, "paupers", "paupers"], "boroughs": ["islington"]})
        assert play(state, "done").to_move == 1


class TestDeveloping:
    def test_paupers_are_never_played(self):
        assert "play paupers" not in legal(position({"hand": ["paupers"] * 2, "stacks": ["charity-school"]}))

    def test_an_action_card_needs_no_discard_is_not_discounted_and_leaves_the_game(self):
        view = play(position({"hand": ["grand-tour"], "stacks": ["builders-yard"]}), "play grand-tour")
        assert (view.me.money, view.me.prestige, view.draws, view.gone) == (2, 2, 1, ("grand-tour",))

    def test_a_building_can_be_played_only_with_another_card_of_its_colour(self):
        moves = legal(position({"hand": ["tannery", "tannery", "monument", "paupers"]}))
        assert [move for move in moves if move.startswith("play")] == ["play tannery"]

    def test_the_discard_is_a_building_or_action_card_of_the_same_colour(self):
        state = position({"hand": ["tannery", "navvies", "vintners", "monument", "paupers"]})
        play(state, "play tannery")
        assert legal(state) == ["discard navvies", "discard vintners"]

    def test_a_free_build_is_used_up_instead_of_a_discard(self):
        view = play(position({"hand": ["master-surveyor", *BROWNS]}), "play master-surveyor, play tannery")
        assert (view.phase, view.free_builds, view.me.hand_size) == (Phase.PLACING, 1, 2)

    def test_free_builds_end_with_the_turn(self):
        assert play(position({"hand": ["master-surveyor"]}), "play master-surveyor, done").free_builds == 0

    @pytest.mark.parametrize(("discard", "fee"), [("vintners", 0), ("monument", 1), ("paupers", 1)])
    def test_any_colour_takes_any_card_for_a_fee_that_is_never_discounted(self, discard, fee):
        state = position({"hand": ["tannery", discard], "stacks": ["charity-school", "builders-yard"]})
        assert play(state, f"play tannery, discard {discard}").me.money == 5 - fee

    def test_any_colour_still_needs_a_card(self):
        assert "play tannery" not in legal(position({"hand": ["tannery"], "stacks": ["charity-school"]}))

    @pytest.mark.parametrize(
        ("moves", "prestige"), [("play monument, discard playhouse", 1), ("play tannery, discard vintners", 0)]
    )
    def test_prestige_for_a_colour_is_gained_on_building_that_colour(self, moves, prestige):
        state = position({"hand": [*BLUES, *BROWNS], "stacks": ["royal-society"]})
        assert play(state, moves).me.prestige == prestige

    def test_a_new_buildings_own_abilities_do_not_count_for_it(self):
        state = position({"hand": ["royal-society", "monument"]})
        assert play(state, "play royal-society, discard monument, new-stack").me.prestige == 0

    def test_the_abilities_of_the_card_to_be_covered_still_count(self):
        state = position({"hand": BLUES, "stacks": ["royal-society"]})
        me = play(state, "play monument, discard playhouse, cover royal-society").me
        assert (me.prestige, me.covered) == (1, ("royal-society",))

    def test_a_building_goes_on_a_new_stack_a_face_up_one_or_a_face_down_one(self):
        state = position({"hand": BLUES, "stacks": ["conduit", down("sewers")]})
        play(state, "play monument, discard playhouse")
        assert legal(state) == ["cover conduit", "cover-spent", "new-stack"]

    def test_a_building_placed_this_turn_cannot_be_covered(self):
        state = position({"hand": [*BLUES, *BROWNS]})
        play(state, "play monument, discard playhouse, new-stack, play tannery, discard vintners")
        assert legal(state) == ["new-stack"]

    @pytest.mark.parametrize(("stack", "move"), [(Stack("conduit"), "cover conduit"), (down("conduit"), "cover-spent")])
    def test_of_several_stacks_that_fit_the_oldest_is_covered(self, stack, move):
        state = position({"hand": BLUES, "stacks": [stack, stack]})
        assert play(state, f"play monument, discard playhouse, {move}, done").me.stacks == (Stack("monument"), stack)


class TestBuyingLand:
    def test_a_borough_costs_its_price_less_the_discount(self):
        assert play(position({"stacks": ["guildhall"]}), "buy city").me.money == 5 - (6 - 2)

    def test_the_borough_deck_refills_the_market(self):
        state = hustings.load("london").new_state(1)
        assert set(play(state, "draw, buy city").market) == {"southwark", "westminster", state.deal["boroughs"][0]}

    def test_the_market_shrinks_once_the_borough_deck_is_empty(self):
        owned = [key for key, borough in hustings.load("london").boroughs.items() if not borough.start]
        assert play(position({}, {"boroughs": owned}), "buy city").market == ("southwark", "westminster")

    def test_an_earlier_borough_loses_its_ability(self):
        state = position({"hand": [*NINE[:7]], "boroughs": ["islington"]})
        assert play(state, "buy city, draw, draw, draw").phase is Phase.OVER_HAND_LIMIT

    def test_a_borough_brings_prestige_relief_and_draws(self):
        view = play(position({"poverty": 5}), "buy westminster")
        assert (view.me.prestige, view.me.poverty, view.draws, view.me.boroughs) == (5, 2, 2, ("westminster",))


class TestRunningTheCity:
    def test_a_city_with_nothing_to_activate_can_be_run(self):
        state = position({"stacks": ["monument", down("tannery")]})
        play(state, "run")
        assert legal(state) == ["done"]

    def test_a_building_is_used_once_a_run_the_oldest_first(self):
        state = running({"stacks": ["coffee-house", "coffee-house"]})
        assert [stack.busy for stack in play(state, "activate coffee-house").me.stacks] == [True, False]
        assert (play(state, "activate coffee-house").me.money, legal(state)) == (11, ["done"])

    def test_a_building_that_does_not_flip_can_be_used_in_the_next_run(self):
        state = running({"stacks": ["coffee-house"]})
        view = play(state, "activate coffee-house, done, draw, run, done, draw, run, activate coffee-house")
        assert view.me.money == 11

    def test_the_fee_is_paid_before_the_effects_apply(self):
        mint = {"colour": "brown", "activation": {"fee": 6, "effects": [{"money": 9}]}}
        me = play(running({"stacks": ["mint"]}, edition=edition(mint=mint)), "activate mint").me
        assert (me.loans, me.money) == (1, 18)

    def test_an_activation_that_takes_a_card_takes_any_even_paupers(self):
        state = running({"stacks": ["vintners"], "hand": ["paupers"]})
        view = play(state, "activate vintners, discard paupers")
        assert (view.me.money, view.top_row) == (13, ("paupers",))

    def test_an_activation_that_takes_a_card_cannot_be_used_with_an_empty_hand(self):
        assert legal(running({"stacks": ["vintners"]})) == ["done"]

    def test_a_building_that_flips_turns_face_down(self):
        assert play(running({"stacks": ["tannery"]}), "activate tannery").me.stacks == (down("tannery"),)

    def test_a_stand_in_may_be_flipped_instead_and_the_building_is_still_used(self):
        state = running({"stacks": ["tannery", "hospital"]})
        play(state, "activate tannery")
        assert legal(state) == ["flip hospital", "flip tannery"]
        assert play(state, "flip hospital").me.stacks == (Stack("tannery", busy=True), down("hospital"))
        assert legal(state) == ["done"]

    def test_draws_come_after_the_flip(self):
        state = running({"stacks": ["general-post-office", "hospital"]})
        phases = [play(state, move).phase for move in ("activate general-post-office", "flip hospital", "draw")]
        assert phases == [Phase.FLIPPING, Phase.DRAWING, Phase.RUNNING]

    @pytest.mark.parametrize("moves", ["done", "use-borough, done"])
    def test_the_latest_boroughs_effects_apply_once_a_run(self, moves):
        me = play(running({"boroughs": ["westminster", "city"]}), moves).me
        assert (me.money, me.prestige) == (7, 0)

    def test_a_run_brings_a_poverty_for_each_stack_loan_and_card(self):
        state = running(
            {"stacks": ["monument", down("tannery")], "covered": ["sewers"], "loans": 4, "hand": ["paupers"]}
        )
        assert play(state, "done").me.poverty == 2 + 4 + 1

    def test_the_boroughs_effects_come_before_the_poverty_of_the_run(self):
        assert play(running({"boroughs": ["bethnal-green"], "hand": ["paupers"]}), "done").me.poverty == 0

    def test_run_relief_lessens_the_poverty_of_a_run(self):
        assert play(running({"stacks": ["street-lamps"], "loans": 4}), "done").me.poverty == 1 + 4 - 2

    def test_run_relief_above_a_runs_poverty_takes_none_away(self):
        assert play(running({"stacks": ["street-lamps"], "poverty": 5}), "done").me.poverty == 5


class TestDrawingThree:
    def test_each_of_the_three_draws_is_a_decision(self):
        view = play(position(top_row=["tannery"]), "draw-three, draw, take tannery, draw")
        assert (view.me.hand_size, view.to_move) == (3, 1)


class TestTheEnd:
    def test_once_a_turn_ends_with_the_deck_empty_each_other_seat_has_one_more(self):
        state = opening({}, {}, {}, deck=1, to_move=1)
        assert [play(state, "draw, run, done").to_move for _ in range(3)] == [2, 0, None]

    def test_cards_in_hand_add_poverty_and_all_lose_as_much_as_the_least_poor_has(self):
        assert ending({"poverty": 20, "hand": BLUES, "money": 0}, {"poverty": 18, "money": 0}).scores == (-5, 0)

    def test_buildings_score_face_up_face_down_or_covered(self):
        city = {"stacks": ["monument", down("st-pauls")], "covered": ["guildhall"], "prestige": 10, "money": 0}
        assert ending(city).scores[0] == 10 + 4 + 6 + 3

    @pytest.mark.parametrize(("money", "loans", "score"), [(8, 0, 2), (14, 1, 4 - 7), (15, 1, 0), (34, 3, 1 - 7)])
    def test_money_repays_what_loans_it_can_and_then_scores_by_threes(self, money, loans, score):
        assert ending({"money": money, "loans": loans}).scores[0] == score

    def test_loans_are_repaid_at_the_players_own_price(self):
        assert ending({"money": 13, "loans": 1, "boroughs": ["marylebone"]}).scores[0] == 0

    def test_poverty_costs_by_the_table_and_three_each_beyond_it(self):
        lost = [-ending({"poverty": poverty, "money": 0}).scores[0] for poverty in range(13)]
        assert lost == [0, 1, 1, 2, 3, 5, 7, 9, 11, 13, 15, 18, 21]

    @pytest.mark.parametrize(
        ("loser", "winner"),
        [
            ({"poverty": 1, "prestige": 1, "boroughs": ["city"]}, {}),
            ({"stacks": ["monument"]}, {"prestige": 4, "boroughs": ["city"]}),
            ({"stacks": ["guildhall", "conduit"]}, {"stacks": ["tannery"], "covered": ["monument"]}),
        ],
        ids=["less poverty", "more boroughs", "the best building"],
    )
    def test_a_tie_is_broken_by(self, loser, winner):
        outcome = ending(loser, winner)
        assert (len(set(outcome.scores)), outcome.ranks) == (1, (2, 1))

    def test_seats_still_tied_share_a_rank(self):
        assert ending({"prestige": 1}, {}, {"prestige": 1}).ranks == (1, 3, 1)


class TestWhatASeatKnows:
    def test_a_card_from_the_board_is_known_until_one_of_its_name_leaves_the_hand(self):
        state = opening({"hand": ["tannery", "vintners"]}, top_row=["tannery"])
        play(state, "take tannery")
        assert state.view(1).players[0].hand == ("tannery",)
        play(state, "play vintners, discard tannery")
        assert (state.view(1).players[0].hand, state.view(0).me.hand) == ((), ("tannery",))

    def test_a_decision_with_one_legal_move_is_recorded(self):
        state = hustings.load("london").new_state(1)
        assert legal(state) == ["draw"]
        play(state, "draw")
        assert (state.move_number, len(state.moves)) == (1, 1)


class TestEffects:
    def test_effects_apply_in_the_order_written(self):
        relief = {"type": "action", "effects": [{"poverty": -5}, {"poverty": 2}]}
        assert play(position({"hand": ["relief"]}, edition=edition(relief=relief)), "play relief").me.poverty == 2

    @pytest.mark.parametrize(("held", "housed"), [(3, 2), (1, 1), (0, 0)])
    def test_housing_discards_that_many_paupers_or_all_if_fewer(self, held, housed):
        view = play(running({"stacks": ["almshouse"], "hand": ["paupers"] * held}), "activate almshouse")
        assert (view.top_row, view.me.hand_size) == (("paupers",) * housed, held - housed)

    def test_each_rival_gains_poverty(self):
        view = play(running({"stacks": ["fleet-street"]}, {}, {}), "activate fleet-street")
        assert [player.poverty for player in view.players] == [0, 1, 1]

    def test_each_rival_pays_and_borrows_if_it_must(self):
        view = play(running({"stacks": ["fire-office"]}, {"money": 0}, {}), "activate fire-office")
        assert [(player.money, player.loans) for player in view.players] == [(10, 0), (9, 1), (4, 0)]

    @pytest.mark.parametrize(
        ("per", "count"),
        [
            ("borough", 5),
            ("north", 4),
            ("south", 1),
            ("river", 3),
            ("stack", 7),
            ("brown", 3),
            ("blue", 2),
            ("pink", 1),
        ],
    )
    def test_per_multiplies_by_a_count_of_ones_own_with_the_building_in_use(self, per, count):
        tally = {"colour": "pink", "activation": {"effects": [{"prestige": 2, "per": per}], "flips": True}}
        mine = {
            "stacks": ["tally", *BROWNS, *BLUES[:2], down("st-pauls")],
            "boroughs": ["city", "westminster", "southwark", "hackney", "islington"],
        }
        state = running(mine, {"stacks": ["conduit"], "boroughs": ["lambeth"]}, edition=edition(tally=tally))
        assert play(state, "activate tally").me.prestige == 2 * count

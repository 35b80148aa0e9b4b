"""One class for each section of docs/election.md."""

import pytest

import hustings
from hustings.election import Militants, Phase, Vote
from tests.engine.election.positions import STREET, begin, count, play, voting
from tests.engine.matches import legal, views, walk

TWO_DUE = {party: {"hill": 1, "mill": 1} for party in ("red", "green", "blue")}


def winner(view, district="hill"):
    return view.ward(district).representative


class TestSetUp:
    def test_militants_start_where_the_edition_says_and_no_district_has_a_representative(self):
        view = hustings.load("election").new_state(1).view(None)
        assert view.ward("mint").militants == (Militants("dwarves", 2), Militants("elves", 2))
        assert view.ward("palace").militants == ()
        assert {ward.representative for ward in view.wards} == {None}

    def test_each_player_backs_a_different_party_and_has_a_joker(self):
        *own, _ = views(hustings.load("election", 6).new_state(1))
        assert len({view.me.party for view in own}) == 6
        assert [view.me.hand.count("joker") for view in own] == [1] * 6

    def test_a_seed_gives_the_same_deal_in_every_release(self):
        deal = hustings.load("election", 3).new_state(7).deal
        assert (deal["parties"], deal["packs"][5][:4]) == (
            ["dwarves", "halflings", "orcs"],
            ["canvass", "carriage", "carriage", "carriage"],
        )

    @pytest.mark.parametrize(
        ("change", "complaint"),
        [
            (lambda deal: deal.pop("packs"), 'has the keys "parties" and "packs"'),
            (lambda deal: deal["parties"].pop(), "a list of 2 keys"),
            (lambda deal: deal.update(parties=["orcs", "elfs"]), "did you mean 'elves'"),
            (lambda deal: deal.update(parties=["orcs", ["elves"]]), "cannot hold"),
            (lambda deal: deal.update(parties=["orcs", "orcs"]), "has 'orcs' twice"),
            (lambda deal: deal["packs"].pop(), "a list of 6 packs"),
            (lambda deal: deal["packs"][2].append("portal"), r"packs\[2\] must hold 1 of 'portal', not 2"),
            (lambda deal: deal["packs"][0].insert(0, "joker"), "cannot hold 'joker'"),
        ],
    )
    def test_a_deal_that_the_edition_could_not_give_is_refused(self, change, complaint):
        game = hustings.load("election")
        deal = game.new_state(1).deal
        change(deal)
        with pytest.raises(hustings.DealError, match=complaint):
            game.new_state(deal=deal)


class TestRound:
    @pytest.mark.parametrize(("players", "share"), [(2, 12), (3, 8), (4, 6), (5, 5), (6, 4)])
    def test_the_pack_is_dealt_out_evenly_from_seat_0_on(self, players, share):
        state = hustings.load("election", players).new_state(1)
        pack = state.deal["packs"][0]
        for seat in range(players):
            assert state.view(seat).me.hand == (*sorted(pack[seat * share : (seat + 1) * share]), "joker")

    def test_unplayed_cards_are_not_kept_and_each_round_has_its_own_pack(self):
        state = hustings.load("election").new_state(1)
        play(state, "pass", "pass")
        assert state.view(0).me.hand == (*sorted(state.deal["packs"][1][:12]), "joker")

    def test_each_round_is_opened_by_the_next_seat_round_the_table(self):
        state = begin("walk", "walk")
        assert [(view.round, view.to_move) for view in (play(state, "pass", "pass") for _ in range(2))] == [
            (2, 1),
            (3, 0),
        ]


class TestMovements:
    def test_any_card_in_hand_may_be_played_but_the_joker(self):
        assert legal(begin("walk mob", "ride ride")) == ["pass", "play mob", "play walk"]

    def test_a_played_card_is_spent_and_the_turn_goes_on_until_pass(self):
        state = begin("walk mob", "ride ride")
        view = play(state, "play walk", "pick red dock", "send hill")
        assert (view.players[0].spent, legal(state)) == (("walk",), ["pass", "play mob"])
        assert (view.to_move, play(state, "pass").to_move) == (0, 1)

    def test_any_partys_militants_may_be_picked(self):
        state = begin("walk", "walk")
        play(state, "play walk")
        assert legal(state) == ["pick blue mill", "pick gold park", "pick green hill", "pick red dock"]

    @pytest.mark.parametrize(("card", "ends"), [("walk", ["send hill"]), ("ride", ["send hill", "send mill"])])
    def test_militants_go_to_another_district_within_the_cards_reach(self, card, ends):
        state = begin(card, card)
        play(state, f"play {card}", "pick red dock")
        assert legal(state) == ends

    @pytest.mark.parametrize(("card", "moved"), [("walk", 1), ("mob", 3)])
    def test_a_card_moves_one_militant_or_all_of_that_party_there(self, card, moved):
        view = play(begin(card, card, red={"hill": 3}), f"play {card}", "pick red hill", "send dock")
        assert (view.ward("dock").count("red"), view.ward("hill").count("red")) == (moved, 3 - moved)
        assert view.ward("hill").count("green") == 2

    def test_militants_leave_and_enter_a_district_that_has_voted_and_its_representative_stays(self):
        state = voting("walk walk", "mob ride", red=2)
        count(state)
        view = play(state, "play mob", "pick red hill", "send dock", "play ride", "pick gold park", "send hill")
        assert (view.ward("hill").count("red"), view.ward("hill").count("gold"), winner(view)) == (0, 1, "red")

    def test_movements_end_when_every_player_in_a_row_has_had_a_turn_without_a_card(self):
        state = begin("walk", "walk", "walk")
        view = play(state, "pass", "play walk", "pick red dock", "send hill", "pass", "pass", "pass")
        assert (view.round, view.to_move, view.idle_turns) == (1, 1, 2)
        assert play(state, "pass").round == 2

    def test_a_player_who_has_passed_may_play_on_their_next_turn(self):
        state = begin("walk", "ride")
        play(state, "pass", "play ride", "pick red dock", "send hill", "pass")
        assert legal(state) == ["pass", "play walk"]


class TestElections:
    @pytest.mark.parametrize(("quorum", "calls"), [(3, ["call hill"]), (2, ["call hill", "call park"])])
    def test_an_election_is_due_where_enough_parties_have_militants(self, quorum, calls):
        state = begin("walk", "walk", rules={"quorum": quorum}, red={"hill": 1, "park": 9}, blue={"hill": 1})
        play(state, "pass", "pass")
        assert legal(state) == calls

    def test_every_election_that_is_due_is_held_before_the_round_ends(self):
        state = begin("walk", "walk", **TWO_DUE)
        count(state, "pass", "pass", "call mill")
        assert legal(state) == ["call hill"]
        assert count(state, "call hill").round == 2

    def test_a_district_with_a_representative_never_votes_again(self):
        state = voting("walk", "walk", red=2)
        count(state)
        assert play(state, "pass", "pass").round == 3

    def test_the_rounds_opener_calls_if_no_one_has_played_a_card(self):
        state = voting("walk", "walk")
        count(state, "vote joker red", "vote joker green", "vote walk blue")
        view = play(state, "pass", "pass")
        assert (view.round, view.phase, view.to_move) == (2, Phase.CALLING, 1)

    def test_the_last_to_have_moved_militants_calls_and_votes_first(self):
        state = begin("walk", "walk", "walk", **TWO_DUE)
        play(state, "pass", "play walk", "pick gold park", "send mill", *["pass"] * 4)
        assert (state.seat, play(state, "call hill").to_move) == (1, 1)

    def test_the_last_to_have_voted_calls_the_next_election_even_with_a_joker(self):
        state = begin("walk", "walk", "walk", **TWO_DUE)
        view = count(state, *["pass"] * 3, "call hill", "vote walk red", "pass", "vote joker blue")
        assert (view.phase, view.to_move) == (Phase.CALLING, 2)

    def test_a_vote_is_any_card_in_hand_on_a_party_with_militants_there_and_the_caller_may_pass(self):
        votes = [f"vote {card} {party}" for card in ("joker", "mob") for party in ("blue", "green", "red")]
        assert legal(voting("mob", "walk")) == ["pass", *votes]

    def test_players_lay_one_card_at_a_time_and_whoever_passes_is_out(self):
        state = voting("walk walk", "walk walk", "walk walk")
        moves = ["vote walk red", "pass", "vote walk blue", "vote joker red", "pass", "vote walk red"]
        assert [play(state, move).to_move for move in moves] == [1, 2, 0, 2, 0, 0]
        assert state.view(2).votes[:2] == (Vote(0, "red", None), Vote(2, "blue", "walk"))

    def test_a_result_is_the_sum_of_the_cards_times_the_militants(self):
        assert winner(count(voting("ride", "walk", green=3), "vote ride red", "vote walk green")) == "green"
        state = voting("ride ride", "walk walk", green=3)
        assert winner(count(state, "vote ride red", "vote walk green", "vote ride red")) == "red"

    @pytest.mark.parametrize(("joker", "won_by"), [(1, "green"), (3, "red")])
    def test_a_joker_counts_what_the_edition_says(self, joker, won_by):
        state = voting("walk", "ride", rules={"joker": joker})
        assert winner(count(state, "vote joker red", "vote ride green")) == won_by

    def test_a_party_with_no_cards_beats_one_below_zero(self):
        assert winner(count(voting("mob", "walk", red=5, green=2), "vote mob red")) == "green"

    def test_the_least_bad_of_negative_results_wins_and_an_absent_party_has_none(self):
        state = voting("mob mob", "mob mob", red=2, green=3)
        assert winner(count(state, "vote mob red", "vote mob green", "vote mob blue")) == "blue"

    def test_the_most_militants_among_the_leaders_break_a_tie(self):
        assert winner(count(voting("ride", "walk", green=2, blue=5), "vote ride red", "vote walk green")) == "green"

    def test_no_one_wins_if_the_leaders_have_as_many_militants_too(self):
        assert winner(count(voting("walk", "walk", blue=5), "vote walk red", "vote walk green")) is None

    def test_a_tie_below_the_leader_does_not_matter(self):
        assert winner(count(voting("walk", "walk"), "vote walk red")) == "red"

    def test_a_tied_district_waits_for_the_next_round(self):
        state = begin("walk", "walk", **TWO_DUE)
        view = count(state, "pass", "pass", "call hill")
        assert (view.ward("hill").tied, legal(state)) == (True, ["call mill"])
        count(state, "call mill")
        play(state, "pass", "pass")
        assert legal(state) == ["call hill", "call mill"]

    def test_jokers_return_for_the_next_election_and_other_cards_are_spent(self):
        state = begin("walk ride", "walk walk", **TWO_DUE)
        count(state, "pass", "pass", "call hill", "vote joker red", "pass", "vote ride red")
        assert (state.view(0).me.hand, state.view(0).me.spent) == (("walk", "joker"), ("ride",))


class TestEnd:
    def test_the_match_ends_after_the_last_round(self):
        state = begin("walk", "walk", rules={"max_rounds": 2})
        assert [play(state, "pass").to_move for _ in range(4)] == [1, 1, 0, None]
        assert legal(state) == []

    def test_the_match_ends_early_when_every_district_has_a_representative(self):
        state = begin("walk", "walk", rules={"quorum": 1})
        play(state, "pass", "pass")
        for district in STREET:
            view = count(state, f"call {district}")
        assert (view.round, view.phase) == (1, Phase.OVER)

    @pytest.mark.parametrize(
        ("red", "green", "scores", "ranks"),
        [
            ({"dock": 9, "park": 9}, {"mill": 9}, (2, 3, 0), (2, 1, 3)),
            ({"dock": 9, "hill": 9}, {"mill": 9}, (3, 3, 0), (1, 2, 3)),
            ({"dock": 9}, {"park": 9}, (1, 1, 0), (1, 1, 3)),
        ],
        ids=["by worth", "then by districts", "then shared"],
    )
    def test_players_rank_by_the_worth_that_their_party_won(self, red, green, scores, ranks):
        weak = {party: dict.fromkeys(red | green, 1) for party in ("blue", "gold")}
        state = begin("walk", "walk", "walk", rules={"max_rounds": 1}, red=red, green=green, **weak)
        play(state, "pass", "pass", "pass")
        for district in red | green:
            count(state, f"call {district}")
        assert state.outcome == hustings.Outcome(scores, ranks)

    def test_a_party_that_no_one_backs_wins_districts_for_no_one(self):
        state = voting("walk", "walk", blue=2, rules={"max_rounds": 1})
        assert winner(count(state)) == "blue"
        assert state.outcome == hustings.Outcome((0, 0), (1, 1))


class TestKnowledge:
    def test_parties_are_shown_when_the_match_ends_and_not_before(self):
        state = begin("walk", "walk", rules={"max_rounds": 1})
        assert [player.party for player in play(state, "pass").players] == [None, None]
        assert [player.party for player in play(state, "pass").players] == ["red", "green"]

    def test_others_see_only_how_many_cards_a_player_holds_with_the_joker(self):
        state = voting("walk ride", "walk walk")
        assert (state.view(1).players[0].hand, state.view(1).players[0].hand_size) == ((), 3)
        assert play(state, "vote joker red").players[0].hand_size == 2

    def test_a_move_is_forced_just_when_a_spectator_can_tell_that_it_is_the_only_one(self):
        game, seen = hustings.load("election", 4), set()
        for state in walk(game, 1):
            if len(state.legal_moves()) < 3 and not state.over:
                view = state.view(None)
                imagined = {tuple(game.sample(view, seed).legal_moves()) for seed in range(3)}
                assert state.forced == (imagined == {tuple(state.legal_moves()[:1])})
                seen.add((view.phase, state.forced))
        assert seen >= {(phase, True) for phase in (Phase.MOVING, Phase.CALLING, Phase.VOTING)} | {
            (Phase.MOVING, False)
        }

import random

import pytest

import hustings
from hustings.election import Phase
from tests.engine.election.positions import begin, house, play, voting

only_compiled = pytest.mark.skipif(not hustings.compiled, reason="hundreds of matches take minutes uncompiled")


def wins_against_random(game, matches):
    wins = 0
    for seed in range(matches):
        state, dice, seat = game.new_state(seed), random.Random(seed), seed % game.players
        while not state.over:
            state.apply(state.suggest("greedy") if state.seat == seat else dice.choice(state.legal_moves()))
        wins += state.outcome.winners == (seat,)
    return wins


def suggested(state):
    return state.game.move_name(state.suggest("greedy"))


@only_compiled
@pytest.mark.parametrize("players", range(2, 7))
def test_greedy_wins_outright_against_a_table_of_random_players(players):
    assert wins_against_random(hustings.load("election", players), 100) >= 95


@only_compiled
def test_greedy_brings_about_elections_where_every_party_starts_alone():
    content = house()
    for party, district in zip(content["parties"].values(), content["districts"], strict=False):
        party["militants"] = {district: 6}
    assert wins_against_random(hustings.load("election", 2, content), 50) >= 45


@only_compiled
@pytest.mark.parametrize("players", range(2, 7))
def test_a_table_of_greedy_players_decides_most_of_the_city(players):
    for seed in range(10):
        state = hustings.load("election", players).new_state(seed)
        state.playout(0, "greedy")
        assert sum(standing.districts for standing in state.view(None).standings) >= 9


def test_greedy_plays_the_same_match_when_every_value_is_scaled():
    content = house()
    content["rules"].update(joker=50, max_rounds=1)
    for card in content["cards"].values():
        card["value"] *= 50
    scaled = hustings.load("election", 4, content).new_state(1)
    state = hustings.load("election", 4, house() | {"rules": content["rules"] | {"joker": 1}}).new_state(1)
    assert scaled.playout(0, "greedy") == state.playout(0, "greedy") > 20
    assert scaled.moves == state.moves


@pytest.mark.parametrize("players", [2, 5])
def test_greedy_makes_the_same_move_in_every_sample_of_its_view(players):
    game, phases = hustings.load("election", players), set()
    state = game.new_state(1)
    while (view := state.view(state.seat)).round < 3:
        move = state.suggest("greedy")
        assert {game.sample(view, seed).suggest("greedy", seed) for seed in range(3)} == {move}
        phases.add(view.phase)
        state.apply(move)
    assert phases == set(Phase) - {Phase.OVER}


def test_greedy_moves_a_third_party_into_a_district_that_it_leads():
    state = begin("walk", "walk", red={"hill": 3}, green={"hill": 1})
    assert [play(state, suggested(state)).ward("hill").due for _ in range(3)] == [False, False, True]


def test_greedy_votes_for_its_own_party_and_against_the_one_to_beat():
    assert suggested(voting("walk", "walk")).endswith(" red")
    state = voting("mob", "walk", green=3)
    play(state, "vote joker red", "vote walk green")
    assert suggested(state) == "vote mob green"


def test_greedy_keeps_its_cards_when_a_joker_has_already_won():
    state = begin("ride", "walk", **{party: {"dock": 1, "hill": 1} for party in ("red", "green", "blue")})
    play(state, "pass", "pass")
    assert suggested(state) == "call hill"
    play(state, "call hill", "vote joker red", "pass")
    assert suggested(state) == "pass"

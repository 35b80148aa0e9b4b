import pytest

import hustings
from tests.engine.election.positions import STREET, begin, count, house, in_every_phase, play, voting

ISLANDS = STREET | {"hill": {"worth": 2, "borders": ["dock"]}, "mill": {"worth": 3, "borders": ["park"]}}
THREE_DUE = {party: {"dock": 1, "hill": 1, "mill": 1} for party in ("red", "green", "blue")}
TWO_COUNTED = "pass, pass, call dock, pass, pass, call hill, vote joker red, pass, pass"


def told(state, seat=None, everything=False):
    return list(hustings.Replay.of(state).tell(seat, everything=everything))


def test_the_rules_give_the_editions_own_figures_and_say_whose_they_are():
    rules = hustings.load("election", 4).rules
    assert "a house edition, written for Hustings" in rules
    assert "The pack of 25 cards is shuffled afresh, and each player is dealt 6, with 1 left over" in rules
    assert "- riot: Riot (4 in the pack). Counts -1 in a vote, or moves all of one party's militants" in rules
    assert "- glade: Glade, worth 1. Borders crypts, library, mines, mint." in rules
    assert "- orcs: Imperial Orcs. Militants at the start: 2 in arena, 2 in barracks" in rules


def test_the_rules_follow_a_custom_edition():
    content = house()
    content["rules"].update(quorum=4, joker=2, max_rounds=9)
    content["cards"]["portal"].update(name="{Gate}", reach=3)
    rules = hustings.load("election", 5, content).rules
    expected = ["a custom edition", "dealt 5. ", "at least 4 parties", "after round 9", "player). Counts +2", "{Gate}"]
    assert [phrase for phrase in [*expected, "one militant across up to 3 borders"] if phrase not in rules] == []


def test_a_view_reads_as_all_that_its_seat_needs():
    state = voting("walk walk ride", "mob mob mob", "walk walk walk", red=2)
    play(state, "vote ride red", "vote mob red", "pass")
    assert str(state.view(0)).splitlines() == [
        "Election, round 1. Seat 0 is to vote in hill, or pass.",
        "Face down: seat 0 laid ride on red, seat 1 laid a card on red",
        "Militants:",
        "  dock: none",
        "  hill (election due): blue 1, green 1, red 2",
        "  mill: none",
        "  park: gold 2",
        "Worth won: blue 0, gold 0, green 0, red 0",
        "Seat 0 (you): backs red; hand: walk ×2, joker; spent this round: none",
        "Seat 1: backs a hidden party; hand: 3 hidden; spent this round: none",
        "Seat 2: backs a hidden party; hand: 4 hidden; spent this round: none; has passed",
    ]


def test_a_view_says_how_near_the_movements_are_to_their_end_and_which_districts_have_voted():
    state = begin("walk", "walk", **THREE_DUE)
    assert "without a card: 1 of 2. As things stand, seat 0 calls" in str(play(state, "pass"))
    text = str(play(state, *TWO_COUNTED.split(", ")[1:]))
    assert "dock (tied this round)" in text
    assert "hill (won by red)" in text


def test_a_spectator_has_no_me_and_an_unknown_district_has_no_ward():
    view = hustings.load("election").new_state(1).view(None)
    with pytest.raises(ValueError, match="a spectator backs no party"):
        _ = view.me
    with pytest.raises(ValueError, match="did you mean 'harbour'"):
        view.ward("harbor")


@pytest.mark.parametrize(
    ("moves", "reason"),
    [
        ("call hill", "it is to play a card to move militants, or pass"),
        ("play ride", "ride is not in its hand"),
        ("play walk, pass", "it is to pick the militants that walk moves"),
        ("play walk, pick gold dock", "gold have no militants in dock"),
        ("play walk, pick red dock, send dock", "the militants must leave dock"),
        ("play walk, pick red dock, send mill", "mill is 2 borders from dock, and walk has a reach of 1"),
        ("pass, pass, call park", "an election takes militants of 3 parties, and park has 1"),
        (f"{TWO_COUNTED}, call dock", "dock has tied in this round"),
        (f"{TWO_COUNTED}, call hill", "hill already has a representative"),
        ("pass, pass, call hill, vote ride red", "ride is not in its hand"),
        ("pass, pass, call hill, vote walk gold", "gold have no militants in hill"),
        ("pass, pass, call hill, vote joker red, pass, vote joker red", "its joker already lies face down"),
    ],
)
def test_an_illegal_move_is_refused_with_its_reason(moves, reason):
    *allowed, refused = moves.split(", ")
    state = begin("walk", "ride", **THREE_DUE)
    play(state, *allowed)
    with pytest.raises(hustings.IllegalMoveError, match=reason):
        state.apply(refused)


def test_a_move_to_another_island_is_refused_with_that_reason():
    state = begin("ride", "ride", districts=ISLANDS)
    with pytest.raises(hustings.IllegalMoveError, match="no borders lead from hill to mill"):
        play(state, "play ride", "pick green hill", "send mill")


def test_every_illegal_move_in_every_phase_is_refused_and_changes_nothing():
    for state, *_ in in_every_phase().values():
        before = state.view(state.seat)
        for move in set(range(state.game.move_count)) - set(state.legal_moves()):
            with pytest.raises(hustings.IllegalMoveError):
                state.apply(move)
        assert state.view(state.seat) == before


def test_a_match_is_told_move_by_move_as_a_seat_saw_it():
    state = begin("mob walk", "ride walk", rules={"max_rounds": 1}, blue={"hill": 1})
    play(state, "play mob", "pick red dock", "send hill", "pass", "pass", "pass", "call hill")
    count(state, "vote joker red", "vote ride green")
    assert "\n".join(told(state, 0)[1:-1]).splitlines() == [
        "Seat 0 backs red, and is dealt 1 × mob and 1 × walk.",
        "0. Seat 0 plays mob.",
        "1. Seat 0 picks red in dock.",
        "2. Seat 0 sends 2 militants of red from dock to hill. An election is now due in hill.",
        "3. Seat 0 ends its turn.",
        "4. Seat 1 passes.",
        "5. Seat 0 passes. The movements are over, and hill will vote.",
        "6. Seat 0 calls the election in hill.",
        "7. Seat 0 lays Joker face down on red.",
        "8. Seat 1 lays a card face down on green.",
        "9. Seat 0 passes.",
        "10. Seat 1 passes.",
        "  The votes are turned up: seat 0's Joker (+1) on red and seat 1's ride (+2) on green.",
        "  blue: 0 × 1 militant = 0.",
        "  green: 2 × 2 militants = 4.",
        "  red: 1 × 2 militants = 2.",
        "  hill, worth 2, goes to green.",
        "  Seat 0 backed red, and scores 0: it won no district.",
        "  Seat 1 backed green, and scores 2: 2 for hill.",
    ]


def test_a_new_round_is_told_with_just_the_hands_that_the_witness_may_see():
    state = begin("mob", "ride")
    play(state, "pass", "pass")
    opening = "1. Seat 1 passes. The movements are over, and no election is due.\n  Round 2 begins"
    assert told(state)[-2].startswith(opening)
    hands = [story[-2].count("is dealt 1 ×") for story in (told(state), told(state, 1), told(state, everything=True))]
    assert hands == [0, 1, 2]


def test_a_tie_and_an_election_called_off_are_told():
    state = voting("walk", "walk")
    count(state)
    play(state, "play walk", "pick red hill", "send dock")
    story = "\n".join(told(state))
    assert "The election in hill is tied" in story
    assert "An election is no longer due in hill." in story

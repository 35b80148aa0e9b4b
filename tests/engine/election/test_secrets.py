"""Each test plays a match twice, with one hidden thing changed in its deal or its moves. The sampler has no part."""

import pytest

import hustings
from hustings.election import Phase
from hustings_api.games import codec_for
from hustings_api.v1 import arena_pb2
from tests.api.events import event_messages
from tests.engine.election.positions import in_every_phase, play, voting

PLAYERS = 3
SHARE = 8
IN_PLAY = [phase for phase in Phase if phase is not Phase.OVER]


def perceived(state, seat):
    """Return all that reaches a seat, or a spectator."""
    view, events = state.view(seat), state.events(seat)
    turn, codec = arena_pb2.Turn(events=event_messages(events)), codec_for(state.game)
    codec.write_view(view, turn.view)
    return {
        "view": (view, str(view), repr(view), hash(view), view.to_dict()),
        "events": (events, repr(events)),
        "state": (state.seat, state.forced, str(state), repr(state)),
        "moves": (state.legal_moves(), state.suggest("greedy")) if seat is not None and seat == state.seat else None,
        "wire": turn.SerializeToString(deterministic=True),
    }


def again(state, deal):
    twin = state.game.new_state(deal=deal)
    play(twin, *state.moves)
    return twin


def assert_only_these_can_tell(state, twin, knowing):
    assert (twin.deal, twin.moves) != (state.deal, state.moves)
    for seat in (*range(state.game.players), None):
        assert (seat, perceived(twin, seat) != perceived(state, seat)) == (seat, seat in knowing)


def swapped(state, seat, other):
    """Return the deal with a seat's riot and another's carriage swapped; seat 3 stands for the portal left over."""
    deal = state.deal
    pack = deal["packs"][state.view(None).round - 1]
    one, two = pack.index("riot", seat * SHARE), -1 if other == PLAYERS else pack.index("carriage", other * SHARE)
    pack[one], pack[two] = pack[two], pack[one]
    return deal


def with_cards_in_hand(phase):
    """Return a state in that phase, reached by a table that plays few cards, so that many stay hidden."""
    game = hustings.load("election", PLAYERS)
    deal = game.new_state(3).deal
    hand = ["canvass"] * 4 + ["carriage"] * 2 + ["riot"]
    deal["packs"] = [[*hand, "canvass", *hand, "canvass", *hand, "riot", "portal"] for _ in range(6)]
    state = game.new_state(deal=deal)
    moves = ["pass"] * 4 + ["play canvass", "pick orcs arena", "send mint", *["pass"] * 4, "call mint"]
    moves += ["vote canvass orcs", "vote joker elves", *["pass"] * (3 + 4 * PLAYERS)]
    for move in moves:
        view = play(state, move)
        if view.phase is phase and view.round > 1 and (phase is not Phase.VOTING or len(view.votes) == 2):
            return state
    raise AssertionError(f"the script never reaches {phase}")


@pytest.mark.parametrize("phase", IN_PLAY)
@pytest.mark.parametrize("seat", range(PLAYERS))
def test_only_a_seat_itself_can_tell_which_party_it_backs(phase, seat):
    state = in_every_phase()[phase][1]
    deal = state.deal
    deal["parties"][seat] = next(party for party in state.game.parties if party not in deal["parties"])
    assert_only_these_can_tell(state, again(state, deal), {seat})


@pytest.mark.parametrize("phase", Phase)
@pytest.mark.parametrize(("seat", "other"), [(0, 1), (0, 2), (1, 2), (0, 3), (1, 3), (2, 3)])
def test_only_their_holders_can_tell_two_hidden_cards_apart_and_no_one_the_card_left_over(phase, seat, other):
    state = with_cards_in_hand(phase)
    assert_only_these_can_tell(state, again(state, swapped(state, seat, other)), {seat, other})


@pytest.mark.parametrize("phase", IN_PLAY)
def test_no_one_can_tell_anything_of_later_packs(phase):
    state = in_every_phase()[phase][1]
    deal = state.deal
    for pack in deal["packs"][state.view(None).round :]:
        pack.reverse()
    assert_only_these_can_tell(state, again(state, deal), set())


@pytest.mark.parametrize("other", ["ride", "mob", "joker"])
@pytest.mark.parametrize("sequel", [[], ["vote walk red"], ["pass", "pass"], ["pass", "pass", "vote walk red"]])
def test_only_the_voter_can_tell_one_face_down_card_from_another_or_from_a_joker(other, sequel):
    state, twin = (voting("walk walk ride mob", "walk walk walk walk", "walk walk walk mob") for _ in range(2))
    play(state, "vote walk blue", *sequel)
    play(twin, f"vote {other} blue", *sequel)
    assert_only_these_can_tell(state, twin, {0})


def test_no_one_can_tell_whether_a_voters_last_card_is_the_joker_even_on_its_own_turn():
    state, twin = voting("walk", "walk"), voting("walk", "walk")
    play(state, "vote walk red", "pass")
    play(twin, "vote joker red", "pass")
    assert state.seat == 0
    assert_only_these_can_tell(state, twin, {0})


def test_everyone_can_tell_the_votes_apart_once_they_are_counted():
    state, twin = voting("walk", "walk"), voting("walk", "walk")
    play(state, "vote walk red", "pass", "pass")
    play(twin, "vote joker red", "pass", "pass")
    assert_only_these_can_tell(state, twin, {0, 1, None})

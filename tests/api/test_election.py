import hustings
from hustings_api.games import codec_for
from hustings_api.v1 import arena_pb2, election_pb2, game_pb2
from tests.engine.election.positions import count, play, voting


def sent(state, seat):
    """Return the typed edition and view, as a bot in another language has them."""
    start, message, codec = arena_pb2.MatchStart(), game_pb2.View(), codec_for(state.game)
    codec.write_game(start)
    codec.write_view(state.view(seat), message)
    return start.edition.election, game_pb2.View.FromString(message.SerializeToString()).election


def test_the_typed_edition_has_the_cards_with_the_joker_last_and_the_map_by_id():
    edition, _ = sent(hustings.load("election").new_state(1), 0)
    assert [(it.key, it.copies, it.value, it.moves, it.reach) for it in edition.cards][-2:] == [
        ("riot", 4, -1, "all", 1),
        ("joker", 0, 1, "", 0),
    ]
    keys = [district.key for district in edition.districts]
    glade = edition.districts[keys.index("glade")]
    assert (glade.worth, [keys[it] for it in glade.borders]) == (1, ["crypts", "library", "mines", "mint"])
    elves = edition.parties[1]
    assert (elves.name, elves.militants[keys.index("glade")], sum(elves.militants)) == ("Monarchist Elves", 2, 8)
    assert edition.figures == election_pb2.ElectionFigures(quorum=3, joker=1, max_rounds=6, militants_wait=True)


def test_an_election_travels_as_packed_ids_with_a_rivals_card_and_party_left_out():
    state = voting("walk ride", "mob mob", red=3)
    play(state, "vote joker red", "vote mob blue")
    edition, view = sent(state, 0)
    assert [it.key for it in (*edition.cards, *edition.parties)] == [
        "mob",
        "ride",
        "walk",
        "joker",
        "blue",
        "gold",
        "green",
        "red",
    ]
    assert (view.phase, view.district, view.due) == (election_pb2.ELECTION_PHASE_VOTING, 1, [1])
    assert view.militants == [0, 0, 0, 0, 1, 0, 1, 3, 0, 0, 0, 0, 0, 2, 0, 0]
    assert (view.vote_seats, view.vote_parties, view.vote_cards) == ([0, 1], [3, 0], [3, -1])
    assert list(view.players) == [
        election_pb2.ElectionPlayer(party=3, cards_in_hand=2, hand=[1, 2]),
        election_pb2.ElectionPlayer(cards_in_hand=2),
    ]


def test_a_won_district_travels_with_its_party_and_worth():
    state = voting("walk", "walk", blue=2)
    count(state)
    _, view = sent(state, None)
    assert (view.representatives, view.worth_won, view.districts_won) == ([-1, 0, -1, -1], [2, 0, 0, 0], [1, 0, 0, 0])
    assert not view.HasField("seat")

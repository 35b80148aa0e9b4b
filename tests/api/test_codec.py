import json
import random

import pytest

import hustings
from hustings_api.games import codec_for, load_game
from hustings_api.v1 import arena_pb2, game_pb2, london_pb2
from tests.api.events import event_messages

TABLES = [(name, players) for name in hustings.games() for players in hustings.load(name).player_counts]


def through_the_wire(message):
    return type(message).FromString(message.SerializeToString())


def match_start(game):
    start = arena_pb2.MatchStart()
    codec_for(game).write_game(start)
    return through_the_wire(start)


@pytest.mark.parametrize(("name", "players"), TABLES)
def test_every_view_and_event_of_a_match_reads_back_equal(name, players):
    game = hustings.load(name, players)
    codec, state, dice = codec_for(game), game.new_state(seed=players), random.Random(1)
    while True:
        for seat in (None, dice.randrange(players)):
            message = game_pb2.View()
            codec.write_view(state.view(seat), message)
            assert codec.read_view(through_the_wire(message)) == state.view(seat)
        if state.over:
            break
        state.apply(dice.choice(state.legal_moves()))
    assert list(codec.read_events(event_messages(state.events(0)))) == state.events(0)


@pytest.mark.parametrize(("name", "players"), TABLES)
def test_a_view_has_the_very_bytes_that_protobuf_would_write(name, players):
    game = hustings.load(name, players)
    state, dice = game.new_state(seed=players), random.Random(2)
    while state.playout(dice.getrandbits(32), moves=7):
        written = codec_for(game).view_form.encode(state.view(dice.choice([None, 0, 1])))
        assert written == game_pb2.View.FromString(written).SerializeToString()


@pytest.mark.parametrize(("name", "players"), TABLES)
def test_a_match_start_gives_back_its_game_and_every_move(name, players):
    game = hustings.load(name, players)
    start = match_start(game)
    assert load_game(start) == game
    assert [(it.id, it.text, it.verb, tuple(it.targets)) for it in start.moves] == [
        (move, move.text, move.verb, move.targets) for move in game.moves
    ]


def test_a_custom_edition_travels_with_the_match():
    content = hustings.load("london").edition.content
    content["cards"]["tannery"]["cost"] = 9
    start = match_start(hustings.load("london", 3, content))
    assert load_game(start).cards["tannery"].cost == 9
    assert json.loads(start.edition.json) == content


def test_a_game_of_other_rules_is_refused_with_what_to_do():
    start = match_start(hustings.load("london"))
    start.rules_version += 1
    with pytest.raises(ValueError, match="install the release that the server runs"):
        load_game(start)


def test_londons_ids_name_the_cards_of_its_typed_edition():
    game = hustings.load("london")
    view, message = game.new_state(seed=7).view(1), game_pb2.View()
    codec_for(game).write_view(view, message)
    edition = match_start(game).edition.london
    assert tuple(edition.cards[card].key for card in message.london.players[1].hand) == view.me.hand
    assert [edition.boroughs[it].name for it in message.london.market] == ["City", "Southwark", "Westminster"]
    assert message.london.phase == london_pb2.LONDON_PHASE_OPENING

    cards = {card.key: card for card in edition.cards}
    assert [(it.kind, it.amount, it.per) for it in cards["coal-wharf"].activation.effects] == [
        ("money", 4, ""),
        ("money", 2, "river"),
    ]
    assert not cards["monument"].HasField("activation")
    assert cards["hospital"].ongoing.stand_in
    assert list(cards["paupers"].copies) == [3, 4, 4]
    assert edition.figures.repayment == 15

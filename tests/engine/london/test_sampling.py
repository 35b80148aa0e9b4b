import dataclasses
import pickle
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hustings
from hustings.london import Action, Phase, Player, Stack
from tests.engine.edits import edited
from tests.engine.london.positions import in_every_phase, play, position
from tests.engine.matches import after, legal, views

GAME = hustings.load("london", 3)
LAYERS = [Counter({key: card.copies[layer] for key, card in GAME.cards.items()}) for layer in range(3)]
WORDS = [*map(str, Phase), *map(str, Action), "paupers", "tannery", "hospital", "vintners", "navvies", "city", "poplar"]


def deck_of(state):
    """Return the deck of a state, from its top, by drawing it all."""
    while state.view(None).deck_size:
        moves = legal(state)
        state.apply(next((move for move in ("draw", "draw-three", "done") if move in moves), moves[0]))
    draws = [state.events(event.seat, event.move_number)[0] for event in state.events(None) if event.verb == "draw"]
    return [event.targets[0] for event in draws]


@pytest.mark.parametrize("phase", Phase)
def test_a_sample_gives_the_very_view_and_plays_to_the_end(phase):
    for state in in_every_phase()[phase]:
        for view in views(state):
            assert GAME.sample(view, 1).view(view.seat) == view
        sample = GAME.sample(state.view(None), 1)
        assert (sample.seat, sample.forced) == (state.seat, state.forced)
        sample.playout(1)
        assert sample.over


@pytest.mark.parametrize("phase", Phase)
def test_samples_keep_the_cards_seen_taken_and_vary_the_rest(phase):
    varied = 0
    for state in in_every_phase()[phase]:
        view = state.view(None)
        samples = [GAME.sample(view, seed) for seed in range(10)]
        for seat, player in enumerate(view.players):
            hands = {sample.view(seat).me.hand for sample in samples}
            assert all(Counter(hand) >= Counter(player.shown) for hand in hands)
            varied += len(hands) > 1
    assert varied


def test_a_sample_depends_on_the_view_and_the_seed_alone():
    view = after(GAME, 90).view(1)
    first = views(GAME.sample(view, 4))
    GAME.sample(after(GAME, 20).view(1), 4)
    assert views(GAME.sample(GAME.parse_view(view.to_dict()), 4)) == first != views(GAME.sample(view, 5))


@pytest.mark.parametrize("moves", [0, 120, 330])
def test_a_sample_keeps_the_layers_of_the_deck_and_varies_each(moves):
    view = after(GAME, moves).view(0)
    decks = [deck_of(GAME.sample(view, seed)) for seed in range(3)]
    for layer, part in enumerate([slice(None, -66), slice(-66, -33), slice(-33, None)]):
        assert all(Counter(deck[part]) <= LAYERS[layer] for deck in decks)
        assert len({tuple(deck[part]) for deck in decks}) == (3 if decks[0][part] else 1)


def test_each_unseen_card_of_deck_a_is_about_as_likely_to_be_in_a_rivals_hand():
    view = GAME.new_state(1).view(0)
    unseen = LAYERS[0] - Counter(view.me.hand)
    held = Counter(key for seed in range(3000) for key in GAME.sample(view, seed).view(1).me.hand)
    assert set(held) == set(unseen)
    assert all(0.8 < held[key] / (3000 * 6 * copies / 29) < 1.2 for key, copies in unseen.items())


def test_samples_vary_the_borough_deck():
    view = position({}, {}, {}).view(0)
    offered = {key for seed in range(150) for key in play(GAME.sample(view, seed), "buy city").market}
    assert offered == set(GAME.boroughs) - {"city"}


def test_a_rival_who_has_begun_a_building_is_dealt_a_card_to_discard_for_it():
    state = position({"hand": ["tannery", "vintners"]})
    state.apply("play tannery")
    for seed in range(30):
        (card,) = state.game.sample(state.view(1), seed).view(0).me.hand
        assert GAME.cards[card].colour == "brown"
    with pytest.raises(hustings.ViewError, match="can hold no brown card"):
        state.game.sample(state.view(1), hands={0: ["paupers"]})


def test_pinned_cards_are_in_the_hand_unseen_even_against_the_layers_and_the_rest_varies():
    view = GAME.new_state(1).view(0)
    samples = [GAME.sample(view, seed, hands={2: ["sewers", "paupers"]}) for seed in range(10)]
    assert all({"sewers", "paupers"} <= set(sample.view(2).me.hand) for sample in samples)
    assert {sample.view(0) for sample in samples} == {view}
    assert len({sample.view(2) for sample in samples}) == 10
    assert deck_of(samples[0]).count("sewers") == 1


@pytest.mark.parametrize(
    ("hands", "complaint"),
    [
        ({1: ["sewers"] * 3}, "3 of 'sewers', but the edition has 2"),
        ({1: ["paupers"] * 7}, "has room for 6"),
        ({0: ["paupers"]}, "has room for 0"),
        ({1: ["sewer"]}, "did you mean 'sewers'"),
        ({3: []}, "a seat in `hands` must be a whole number from 0 to 2"),
        (["paupers"], "maps seats to cards"),
    ],
)
def test_a_belief_that_cannot_be_true_is_refused(hands, complaint):
    with pytest.raises(hustings.ViewError, match=complaint):
        GAME.sample(GAME.new_state(1).view(0), hands=hands)


@pytest.mark.parametrize(
    ("turn", "player", "complaint"),
    [
        ({"seat": 3}, {}, "view.seat must be a whole number from 0 to 2"),
        ({"round": True}, {}, "view.round must be a whole number"),
        ({"round": 2**32 + 1}, {}, "view.round must be a whole number"),
        ({"gone": ["tannery"]}, {}, "view.gone must be a tuple of keys"),
        ({"gone": ("{tanery}",)}, {}, "did you mean 'tannery'"),
        ({"gone": ("sewers",) * 3}, {}, "the view has 3 of 'sewers', but the edition has 2"),
        ({"top_row": ("paupers",) * 5}, {}, "view.top_row has 5 entries, but has room for 4"),
        ({"deck_size": 1}, {}, "but has 1 in the deck and 12 hidden in hands"),
        ({"market": ()}, {}, "is neither for sale nor sold"),
        ({"to_move": None}, {}, "must be None when the match is over, and only then"),
        ({"turns_left": 1}, {}, "cannot begin until view.deck_size is 0"),
        ({"draws": 1}, {}, "view.draws cannot be 1 while opening"),
        ({"action": Action.DEVELOP}, {}, "the action develop has no phase opening"),
        ({"free_builds": 1}, {}, "no free builds while opening"),
        ({"borough_used": True}, {}, "used only during a run"),
        ({"building": "tannery"}, {}, "view.building must be None while opening"),
        ({"phase": Phase.PLACING, "action": Action.DEVELOP, "building": "paupers"}, {}, "'paupers' is not a building"),
        ({"phase": Phase.FLIPPING, "action": Action.RUN_CITY, "using": 0}, {}, "view.using must be a whole number"),
        ({}, {"money": -1}, r"view.players\[1\].money must be a whole number from 0"),
        ({}, {"shown": ("paupers",)}, "shown has a card that is not in its hand"),
        ({}, {"hand": ("paupers",)}, "hand must be just the shown cards"),
        ({}, {"stacks": ("tannery",)}, "stacks must be a tuple of Stack"),
        ({}, {"stacks": (Stack("paupers"),)}, "has built 'paupers', which is not a building"),
        ({}, {"stacks": (Stack("tannery", face_up=1),)}, "face_up must be true or false"),
        ({}, {"stacks": (Stack("tannery", False, busy=True),)}, "both busy and face down"),
        ({}, {"stacks": (Stack("tannery", busy=True),)}, "seat 1 has a busy stack outside its action"),
        ({}, {"covered": ("tannery",)}, "has covered buildings but no stack"),
        ({}, {"boroughs": ("city",)}, "the borough 'city' is in the view more than once"),
    ],
)
def test_a_view_that_does_not_add_up_is_refused_with_what_is_wrong(turn, player, complaint):
    view = GAME.new_state(1).view(0)
    players = (view.players[0], dataclasses.replace(view.players[1], **player), view.players[2])
    with pytest.raises(hustings.ViewError, match=complaint):
        GAME.sample(dataclasses.replace(view, players=players, **turn))


def unchecked(view, data):
    """Return the view with that data put in by `dataclasses.replace`, which checks no type."""

    def value(name, item):
        if isinstance(item, list):
            return tuple(value(name, each) for each in item)
        if isinstance(item, dict):
            kind = {"hand": Player, "card": Stack}.get(next((key for key in ("hand", "card") if key in item), ""))
            return kind(**{key: value(key, each) for key, each in item.items()}) if kind else item
        members = {"phase": Phase, "action": Action}.get(name, ())
        return next((member for member in members if member == item), item)

    return dataclasses.replace(view, **{name: value(name, item) for name, item in data.items()})


@pytest.mark.parametrize("parsed", [True, False], ids=["parse_view", "replace"])
@settings(derandomize=True, deadline=None, max_examples=200)
@given(phase=st.sampled_from(Phase), which=st.integers(0, 3), seat=st.sampled_from([0, 1, None]), data=st.data())
def test_any_edit_of_a_view_is_refused_or_plays_to_the_end(parsed, phase, which, seat, data):
    view = in_every_phase()[phase][which].view(seat)
    plain = data.draw(edited(view.to_dict(), WORDS))
    try:
        sample = GAME.sample(GAME.parse_view(plain) if parsed else unchecked(view, plain), 1)
    except hustings.ViewError:
        return
    sample.playout(1)
    assert len(sample.outcome.ranks) == 3


def test_changing_a_belief_afterwards_does_not_touch_the_samples_past():
    game, hands = hustings.load("london", 3), {2: ["paupers", "tannery"]}
    sample = game.sample(game.new_state(7).view(0), seed=1, hands=hands)
    hands[2].clear()
    assert pickle.loads(pickle.dumps(sample)).view(2) == sample.view(2)

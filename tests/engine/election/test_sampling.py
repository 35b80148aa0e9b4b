import dataclasses
import pickle
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hustings
from hustings.election import ElectionView, Militants, Phase, Player, Standing, Vote, Ward
from tests.engine.edits import edited
from tests.engine.election.positions import begin, count, in_every_phase, play, voting
from tests.engine.matches import views, walk

GAME = hustings.load("election", 3)
WORDS = [*GAME.cards, *GAME.parties, *GAME.districts, *map(str, Phase)]


def samples(view, number=40, game=GAME, **beliefs):
    return [game.sample(view, seed, **beliefs) for seed in range(number)]


def laid_by(state, seat):
    return tuple(vote.card for vote in state.view(seat).votes if vote.seat == seat)


@pytest.mark.parametrize("players", [2, 5, 6])
def test_every_view_of_a_match_is_given_back_by_its_sample(players):
    game = hustings.load("election", players)
    for state in walk(game, players):
        seat = [*range(players), None][state.move_number % (players + 1)]
        view = state.view(seat)
        sample = game.sample(view, state.move_number)
        assert sample.view(seat) == view
        assert seat != state.seat or sample.legal_moves() == state.legal_moves()


@pytest.mark.parametrize("phase", Phase)
@pytest.mark.parametrize("seat", [0, None])
def test_a_sample_is_a_state_whose_every_view_adds_up_and_it_plays_to_the_end(phase, seat):
    sample = GAME.sample(in_every_phase()[phase][-1].view(seat), 1)
    assert [GAME.parse_view(view.to_dict()) for view in views(sample)] == views(sample)
    sample.playout(1)
    assert sample.over


@pytest.mark.parametrize("phase", [phase for phase in Phase if phase is not Phase.OVER])
@pytest.mark.parametrize("seat", [0, None])
def test_a_rival_may_back_any_party_but_the_viewers_and_no_two_back_the_same(phase, seat):
    view = in_every_phase()[phase][0].view(seat)
    backed = [[sample.view(each).me.party for each in range(3)] for sample in samples(view)]
    assert {parties[2] for parties in backed} == set(GAME.parties) - {view.players[0].party}
    assert {len(set(parties)) for parties in backed} == {3}


@pytest.mark.parametrize(
    "moves",
    [
        "",
        "play walk",
        "play walk,pick gold park",
        "pass,pass,pass",
        "pass,pass,pass,call hill",
        "pass," * 3 + "call hill,pass,pass,pass",
    ],
    ids=list(Phase),
)
@pytest.mark.parametrize("seat", [0, None])
def test_a_rival_may_hold_any_unseen_card_in_every_phase(moves, seat):
    state = begin("walk", "ride", "mob", rules={"max_rounds": 1}, red={"hill": 1}, blue={"hill": 1})
    play(state, *filter(None, moves.split(",")))
    unseen = {"ride", "mob"} if seat == 0 or "play" in moves else {"walk", "ride", "mob"}
    hands = {sample.view(1).me.hand for sample in samples(state.view(seat), 20, state.game)}
    assert hands == {(card, "joker") for card in unseen}


def test_cards_turned_up_in_this_round_are_dealt_to_no_one():
    state = begin(
        "walk walk", "ride walk", "mob walk", **{it: {"hill": 1, "mill": 1} for it in ("red", "green", "blue")}
    )
    count(state, "pass", "pass", "pass", "call hill", "pass", "vote ride red")
    held = {card for sample in samples(state.view(0), 20, state.game) for card in sample.view(2).me.hand}
    assert held == {"mob", "walk", "joker"}


def test_each_unseen_copy_is_as_likely_as_any_other_to_be_the_one_left_over():
    game = hustings.load("election", 2)
    view = game.new_state(1).view(0)
    unseen = Counter({key: card.copies for key, card in game.cards.items()}) - Counter(view.me.hand)
    left = Counter()
    for sample in samples(view, 650, game):
        left += unseen - Counter(sample.view(1).me.hand)
    assert left == pytest.approx({key: 50 * copies for key, copies in unseen.items()}, abs=35)


def test_a_rivals_joker_is_as_likely_to_be_any_of_its_cards_face_down_or_in_hand():
    state = voting("walk walk", "walk walk")
    play(state, "vote walk red", "pass", "vote walk red")
    found = Counter(laid_by(sample, 0) for sample in samples(state.view(1), 300, state.game))
    assert found == pytest.approx({("joker", "walk"): 100, ("walk", "joker"): 100, ("walk", "walk"): 100}, abs=25)


def test_a_rival_with_no_cards_left_has_laid_its_joker():
    state = voting("ride", "walk", "mob")
    play(state, "vote ride red", "pass", "pass", "vote joker red")
    found = {laid_by(sample, 0) for sample in samples(state.view(1), 30, state.game)}
    assert found == {("ride", "joker"), ("joker", "ride"), ("mob", "joker"), ("joker", "mob")}


def test_later_packs_vary_with_the_seed_and_a_copy_deals_the_same_ones():
    dealt = set()
    for sample in samples(GAME.new_state(1).view(0), 8):
        twins = [sample, sample.clone(), pickle.loads(pickle.dumps(sample))]
        for twin in twins:
            play(twin, "pass", "pass", "pass")
        assert views(twins[0]) == views(twins[1]) == views(twins[2])
        dealt.add(tuple(views(sample)))
        assert Counter(card for view in views(sample)[:3] for card in view.me.hand)["canvass"] in (13, 14)
    assert len({own[0].me.hand for own in dealt}) > 3


def test_pinned_parties_and_cards_hold_and_the_rest_varies():
    view = GAME.new_state(1).view(None)
    drawn = samples(view, 20, parties={1: "orcs"}, hands={2: ["portal", "riot"]})
    assert {sample.view(None) for sample in drawn} == {view}
    assert {sample.view(1).me.party for sample in drawn} == {"orcs"}
    assert all({"portal", "riot"} < set(sample.view(2).me.hand) for sample in drawn)
    assert {sample.view(0).me.party for sample in drawn} == set(GAME.parties) - {"orcs"}
    assert len({sample.view(2).me.hand for sample in drawn}) > 3


@pytest.mark.parametrize(("held", "laid"), [("joker", "ride"), ("ride", "joker")])
def test_pinning_a_voters_hand_settles_whether_its_joker_lies_face_down(held, laid):
    state = voting("ride", "walk")
    play(state, "vote ride red")
    assert {laid_by(sample, 0) for sample in samples(state.view(1), 8, state.game, hands={0: [held]})} == {(laid,)}


@pytest.mark.parametrize("phase", [Phase.MOVING, Phase.PICKING, Phase.SENDING, Phase.CALLING, Phase.OVER])
def test_pinning_the_whole_truth_gives_every_seat_its_true_view(phase):
    state = in_every_phase()[phase][0]
    own = dict(enumerate(view.me for view in views(state)[:3]))
    beliefs = {"parties": {at: me.party for at, me in own.items()}, "hands": {at: me.hand for at, me in own.items()}}
    assert views(GAME.sample(state.view(0), **beliefs)) == views(state)


@pytest.mark.parametrize(
    ("beliefs", "complaint"),
    [
        ({"parties": {1: "red"}}, "2 seats back 'red'"),
        ({"parties": {0: "blue"}}, "but the view shows 'red'"),
        ({"parties": {1: "gren"}}, "did you mean 'green'"),
        ({"parties": {2: "blue"}}, "a seat in `parties` must be a whole number from 0 to 1"),
        ({"parties": ["blue"]}, "`parties` is a mapping by seat"),
        ({"hands": {1: ["ride"]}}, "`hands` and the view have 2 of 'ride', but the edition has 1"),
        ({"hands": {1: ["walk"] * 4}}, "has room for 3"),
        ({"hands": {1: ["walk"] * 3}}, "no place for that seat's joker"),
        ({"hands": {1: ["joker"] * 2}}, "more than one joker"),
        ({"hands": {0: ["mob"]}}, "the viewer's own hand has not"),
        ({"hands": {1: "walk"}}, "must be a tuple of keys"),
    ],
)
def test_a_pin_that_no_state_could_meet_is_refused(beliefs, complaint):
    state = begin("walk ride", "walk mob")
    with pytest.raises(hustings.ViewError, match=complaint):
        state.game.sample(state.view(0), **beliefs)


@pytest.mark.parametrize(
    ("path", "value", "complaint"),
    [
        ("round", 4, "view.round must be a whole number from 1 to 3"),
        ("district", "park", r"view.votes\[0\].party cannot hold 'red'"),
        ("caller", 0, "the seat that laid the last vote"),
        ("phase", "moving", "view.district must be None"),
        ("players.0.passed", True, "only in an election, while another votes"),
        ("players.0.hand", ["walk", "ride"], "must be sorted"),
        ("players.0.hand", ["walk", "joker"], "must have one joker"),
        ("players.0.hand", ["ride", "ride"], "the view has 2 of 'ride', but the edition has 1"),
        ("players.1.hand_size", 3, "has 4 cards in hand, face down and spent, but had 3"),
        ("players.1.party", "green", "party must be None"),
        ("votes.1.card", "mob", "card must be None"),
        ("wards.1.militants.0.count", 2, "has 2 militants of 'blue', but the edition has 1"),
        ("wards.0.due", True, "due cannot be True"),
        ("wards.0.tied", True, "cannot have tied"),
        ("wards.0.representative", "red", "worth=1, districts=1"),
    ],
)
def test_a_view_that_does_not_add_up_is_refused_with_what_is_wrong(path, value, complaint):
    state = voting("walk ride", "walk mob")
    play(state, "vote joker red", "vote mob red")
    data = holder = state.view(0).to_dict()
    *steps, last = path.split(".")
    for step in steps:
        holder = holder[int(step) if step.isdigit() else step]
    holder[last] = value
    with pytest.raises(hustings.ViewError, match=complaint):
        state.game.parse_view(data)


@pytest.mark.parametrize(
    ("moves", "changes", "complaint"),
    [
        ([], {"phase": Phase.CALLING}, "none is due"),
        ([], {"phase": Phase.VOTING, "district": "hill"}, "no election is due in hill"),
        ([], {"phase": Phase.OVER}, "view.to_move must be None"),
        ([], {"phase": Phase.PICKING, "has_played": True, "playing": "joker"}, "among the mover's spent cards"),
        ([], {"idle_turns": 2}, "view.idle_turns must be a whole number from 0 to 1"),
        (["play walk"], {"caller": 1}, "view.caller must be the mover"),
        (["play walk", "pick red dock"], {"picked": "gold"}, "gold have no militants in dock"),
        (["pass"] * 6, {"round": 2}, "cannot be over with a round or an election still to come"),
    ],
)
def test_a_view_of_a_turn_that_the_rules_could_not_reach_is_refused(moves, changes, complaint):
    state = begin("walk", "walk")
    view = dataclasses.replace(play(state, *moves), **changes)
    with pytest.raises(hustings.ViewError, match=complaint):
        state.game.sample(view)


def untyped(data):
    """Return plain data in the view's own classes, which check no type."""
    if isinstance(data, list):
        return tuple(map(untyped, data))
    if not isinstance(data, dict):
        return next((phase for phase in Phase if phase == data), data)
    for kind in (ElectionView, Militants, Player, Standing, Vote, Ward):
        if set(data) == {field.name for field in dataclasses.fields(kind)}:
            return kind(**{name: untyped(value) for name, value in data.items()})
    return data


@settings(derandomize=True, deadline=None, max_examples=250)
@given(phase=st.sampled_from(Phase), seat=st.sampled_from([0, 1, None]), parsed=st.booleans(), data=st.data())
def test_an_edited_view_is_refused_or_is_given_back_and_played_out(phase, seat, parsed, data):
    plain = data.draw(edited(data.draw(st.sampled_from(in_every_phase()[phase])).view(seat).to_dict(), WORDS))
    try:
        sample = GAME.sample(GAME.parse_view(plain) if parsed else untyped(plain), 1)
    except hustings.ViewError:
        return
    assert sample.view(plain["seat"]).to_dict() == plain
    sample.playout(1)
    assert GAME.parse_view(sample.view(0).to_dict()).phase is Phase.OVER


def test_beliefs_that_are_changed_between_samples_of_one_view_are_read_afresh():
    game = hustings.load("election", 3)
    view, beliefs = game.new_state(1).view(0), {}
    samples = []
    for party in (others := [key for key in game.parties if key != view.me.party]):
        beliefs[1] = party
        samples.append(game.sample(view, 1, parties=beliefs))
    assert [it.view(1).me.party for it in samples] == others
    assert [pickle.loads(pickle.dumps(it)).view(1).me.party for it in samples] == others


def test_a_belief_that_was_refused_is_taken_once_it_is_put_right():
    game = hustings.load("election", 3)
    view = game.new_state(1).view(0)
    with pytest.raises(hustings.ViewError, match="must be a whole number"):
        game.sample(view, 1, leanings={1: {"orcs": 21.0}})
    assert game.sample(view, 1, leanings={1: {"orcs": 21}}).view(0) == view

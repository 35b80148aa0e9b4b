import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

import hustings
from hustings.london.edition import BANKS, COLOURS, COUNTS, EFFECTS
from tests.engine.edits import edited
from tests.engine.london.positions import edition
from tests.engine.matches import walk


def building(**keys):
    return {"colour": "brown", **keys}


def using(*effects, copies=1, **activation):
    return building(copies={"A": copies}, activation={"effects": list(effects), **activation})


def with_borough(**keys):
    content = edition()
    content["boroughs"]["soho"] = {"bank": "north", **keys}
    return content


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (edition(mill={"color": "brown"}), "cards.mill has the unknown key 'color'; did you mean 'colour'"),
        (edition(mill={"colour": "Brown"}), "cards.mill.colour cannot be 'Brown'; did you mean 'brown'"),
        (edition(mill={}), "cards.mill.colour is missing; use one of: brown, blue, pink"),
        (edition(mill=building(cost=-1)), "cards.mill.cost must be a whole number from 0 to 1000, not -1"),
        (edition(mill=building(cost="£3")), "cards.mill.cost must be a whole number from 0 to 1000, not '£3'"),
        (edition(mill=building(copies=2)), "cards.mill.copies must be a table, as in { A = ... }, not 2"),
        (edition(mill=building(copies={"a": 2})), "cards.mill.copies has the unknown key 'a'; did you mean 'A'"),
        (edition(mill=building(copies={})), "cards.mill.copies must put the card in a deck"),
        (edition(mill=building(effects=[])), 'cards.mill.effects is not for a card of type "building"'),
        (edition(mill=using({"mony": 1})), "cards.mill.activation.effects[0] has the unknown key 'mony'; did you mean"),
        (edition(mill=using({"money": 1, "draw": 1})), "effects[0] must name exactly one effect"),
        (edition(mill=using({"money": 1, "per": "rivers"})), "per cannot be 'rivers'; did you mean 'river'"),
        (edition(mill=using(*[{"money": 1}] * 9)), "cards.mill.activation.effects has 9 entries; the limit is 8"),
        (edition(mill=using(flips="yes")), "cards.mill.activation.flips must be true or false"),
        (edition(mill=using() | {"ongoing": {"stand_in": True}}), "not allowed on a stand_in building"),
        (edition(**{"corn mill": building()}), "has the key 'corn mill'; use up to 48 letters, digits and hyphens"),
        (edition(mill=using(copies=140)), "has 241 cards, counting copies; the limit is 240"),
        (edition({"starting_hand": 26}), "too few to deal; 4 players need 104"),
        (edition({"repayment": 9}), "rules.repayment must be a whole number from 10 to 1000"),
        (edition() | {"game": "election"}, "game must be \"london\", not 'election'"),
        (with_borough(on_run=[{"draw": 1}]), "boroughs.soho.on_run cannot draw cards"),
        (with_borough(ongoing={"stand_in": True}), "boroughs.soho.ongoing.stand_in is only for buildings"),
        (edition() | {"boroughs": {f"b{n}": {"bank": "north"} for n in range(65)}}, "the limit is 64"),
        (edition(mill=using({"draw": 50, "per": "stack"}, copies=3)), "10,000 draws at once, and cards.mill adds"),
        (edition({"loan": 1}, mill=using(fee=1000, copies=2)), "100,000 loans, and cards.mill adds the most"),
        (edition(mill=using({"rivals_pay": 100, "per": "stack"})), "100,000 loans, and cards.mill adds the most"),
        (edition(mill=using({"money": 1000, "per": "stack"}, copies=99)), "pass the limit of 2,147,483,647, and cards"),
        (edition({"poverty_penalty_beyond": 1000}, mill=using({"poverty": 999, "per": "stack"})), "fall below the"),
    ],
)
def test_a_mistake_is_named_by_its_card_and_key(content, complaint):
    with pytest.raises(hustings.EditionError) as refusal:
        hustings.load("london", 4, content)
    assert complaint in str(refusal.value)


@pytest.mark.parametrize("players", [2, 4])
def test_an_edition_at_the_limits_of_size_with_generous_figures_is_played(players):
    effects = [{"money": 20}, {"prestige": 3, "per": "stack"}, {"poverty": -5, "per": "borough"}, {"draw": 5}]
    cards = {
        f"card-{n}": using(*effects, {"rivals_pay": 5}, fee=10, flips=n % 4 > 0)
        | {"cost": 40, "prestige": 20, "colour": COLOURS[n % 3], "ongoing": {"blue_prestige": 2}}
        for n in range(240)
    }
    borough = {"bank": "north", "cost": 40, "draw": 8, "on_run": [{"money": 3, "per": "stack"}]}
    boroughs = {f"borough-{n}": borough | {"start": n < 5} for n in range(64)}
    game = hustings.load("london", players, edition({"free_draw_rounds": 200}) | {"cards": cards, "boroughs": boroughs})
    state = game.new_state(1)
    state.playout(1)
    assert game.sample(state.view(0), 1).outcome == state.outcome


def test_the_rule_against_stalling_can_be_put_off_for_a_thousand_rounds():
    assert hustings.load("london", 4, edition({"free_draw_rounds": 1000})).figures.free_draw_rounds == 1000


def test_each_card_describes_itself_in_the_rules():
    mill = using({"money": 2, "per": "river"}, {"poverty": -1}, fee=3, card=True, flips=True)
    rules = hustings.load("london", 2, edition({"loan": 7}, mill=mill | {"name": "Corn Mill", "cost": 4})).rules
    assert (
        "- mill: Corn Mill (1 in A). Brown building, costs £4, 0 prestige. Activate for £3 and a discard: "
        "gain £2 for each river borough you have, lose 1 poverty; it flips."
    ) in rules
    assert "just enough loans of £7" in rules
    assert "a custom edition" in rules
    assert "written for Hustings, and not the printed ones" in hustings.load("london").rules


FIGURE = st.integers(0, 6) | st.sampled_from([0, 1, 30, 1000])
FEW = st.integers(0, 3)
PER = {"per": st.sampled_from(COUNTS[1:])}


def table(required=None, **optional):
    return st.fixed_dictionaries(required or {}, optional=optional)


def effects(kinds=EFFECTS):
    amounts = {"draw": FEW, "poverty": st.integers(-9, 9)}
    return st.lists(st.one_of(table({kind: amounts.get(kind, FIGURE)}, **PER) for kind in kinds), max_size=4)


ONGOING = st.dictionaries(
    st.sampled_from(["build_discount", "land_discount", "repay_discount", "hand_limit", "run_relief", "blue_prestige"]),
    FIGURE,
    max_size=2,
) | st.just({"any_colour": True})
COPIES = {"copies": st.dictionaries(st.sampled_from("ABC"), st.integers(1, 4), min_size=1)}
COLOUR = {"colour": st.sampled_from(COLOURS)}
ACTIVATION = table({"effects": effects(), "card": st.booleans(), "flips": st.booleans()}, fee=FIGURE)
CARD = st.one_of(
    table(COPIES | COLOUR | {"activation": ACTIVATION}, cost=FIGURE, prestige=FIGURE, ongoing=ONGOING),
    table(COPIES | {"type": st.just("action"), "effects": effects()}, cost=FIGURE, **COLOUR),
    table(COPIES | COLOUR | {"ongoing": st.just({"stand_in": True})}),
    table(COPIES | {"type": st.just("paupers")}),
)
BOROUGH = table(
    {"bank": st.sampled_from(BANKS), "start": st.booleans(), "river": st.booleans(), "draw": FEW},
    **dict.fromkeys(["cost", "prestige", "relief"], FIGURE),
    on_run=effects([kind for kind in EFFECTS if kind != "draw"]),
    ongoing=ONGOING,
)
RULES = table(
    {"loan": st.integers(1, 15), "repayment": st.integers(15, 20), "money_per_prestige": st.integers(1, 5)}
    | {"starting_hand": FEW, "hand_limit": st.integers(0, 9), "free_draw_rounds": FEW},
    **dict.fromkeys(["starting_money", "unpaid_loan_penalty", "poverty_penalty_beyond", "any_colour_fee"], FIGURE),
    poverty_penalty=st.lists(FIGURE, max_size=4),
)


def keyed(things, **size):
    return st.lists(things, **size).map(lambda items: {f"k{n}": item for n, item in enumerate(items)})


EDITIONS = table(
    {"game": st.just("london"), "rules": RULES}
    | {"cards": keyed(CARD, min_size=4, max_size=10), "boroughs": keyed(BOROUGH, max_size=5)}
)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(EDITIONS, st.integers(2, 4))
def test_any_allowed_edition_is_played_sampled_and_told_to_the_end(content, players):
    try:
        game = hustings.load("london", players, content)
    except hustings.EditionError:
        reject()
    assert all(f"- {key}: " in game.rules for key in game.cards)
    for state in walk(game, 1):
        if state.move_number % 25 == 0 or state.over:
            view = state.view(state.move_number % players)
            sample = game.sample(view, 1)
            assert sample.view(view.seat) == view
    sample = game.sample(game.new_state(2).view(0), 1)
    assert sample.playout(1, "greedy") < 20_000
    *_, last_move, _ = hustings.Replay.from_json(hustings.Replay.of(state).to_json()).tell(everything=True)
    assert f"Seat 0 scores {state.outcome.scores[0]}:" in last_move


@settings(derandomize=True, deadline=None, max_examples=60)
@given(edited(edition(), ["action", "paupers", "pink", "stack"]))
def test_any_edit_of_an_edition_is_an_edition_error_or_starts_a_match(content):
    try:
        game = hustings.load("london", 2, content)
    except hustings.EditionError:
        return
    assert game.new_state(1).legal_moves()

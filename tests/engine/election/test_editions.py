import re
import sys
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hustings
from hustings.election import codes
from tests.engine.edits import edited
from tests.engine.election.positions import house
from tests.engine.matches import walk

CARD = {"copies": 1, "value": 1, "moves": "one", "reach": 1}
GONE = object()


def changed(path, value):
    content = holder = house()
    *tables, key = path.split(".")
    for table in tables:
        holder = holder[table]
    if value is GONE:
        del holder[key]
    else:
        holder[key] = value
    return content


def ring(districts):
    return {
        f"d{at}": {"worth": 1000, "borders": sorted({f"d{(at + step) % districts}" for step in (1, -1)})}
        for at in range(districts)
    }


@pytest.mark.parametrize(
    ("path", "value", "complaint"),
    [
        ("game", "london", 'game must be "election"'),
        ("district", {}, "unknown key 'district'; did you mean 'districts'"),
        ("rules.rounds", 3, "rules has the unknown key 'rounds'; did you mean 'max_rounds'"),
        ("rules.quorum", 7, "rules.quorum must be a whole number from 1 to 6, not 7"),
        ("rules.joker", GONE, "rules.joker is missing"),
        ("rules.max_rounds", 51, "rules.max_rounds must be a whole number from 1 to 50"),
        ("cards.joker", CARD, "cards.joker is a key kept for the card that every player has"),
        ("cards.Joker", CARD, "cards.Joker is a key kept"),
        ("cards.snap poll", CARD, "cards has the key 'snap poll'"),
        ("cards.riot.valeu", 1, "cards.riot has the unknown key 'valeu'; did you mean 'value'"),
        ("cards.riot.value", 1001, "cards.riot.value must be a whole number from -1000 to 1000"),
        ("cards.riot.value", "+1", "cards.riot.value must be a whole number"),
        ("cards.riot.moves", "All", "cards.riot.moves cannot be 'All'; did you mean 'all'"),
        ("cards.riot.reach", 0, "cards.riot.reach must be a whole number from 1 to 48"),
        ("cards.riot.copies", 0, "cards.riot.copies must be a whole number from 1 to 120"),
        ("cards.riot.copies", 100, "cards has 121 cards, counting copies; the limit is 120"),
        ("cards", {"only": CARD}, "cards must have a card for each of 3 players, counting copies, not 1"),
        ("cards", {f"c{at}": CARD for at in range(25)}, "cards must have from 1 to 24 entries, not 25"),
        ("parties", {"a": {}, "b": {}}, "parties has 2 parties, too few for 3 players"),
        ("parties", {f"p{at}": {} for at in range(13)}, "parties must have from 2 to 12 entries, not 13"),
        ("parties.orcs.militants.harbor", 1, "orcs.militants has the unknown key 'harbor'; did you mean 'harbour'"),
        ("parties.orcs.militants.arena", 250, "parties.orcs.militants must add up to from 1 to 255.*not 256"),
        ("parties.orcs.militants", GONE, "parties.orcs.militants must add up to from 1 to 255, as in { arena = 2 }"),
        ("districts", ring(49), "districts must have from 2 to 48 entries, not 49"),
        ("districts.glade.worth", -1, "districts.glade.worth must be a whole number from 0 to 1000"),
        ("districts.glade.borders", ["libary"], r"glade.borders\[0\] cannot be 'libary'; did you mean 'library'"),
        ("districts.glade.borders", ["mint", "mint"], "districts.glade.borders has 'mint' twice"),
        ("districts.glade.borders", ["glade"], "cannot border itself"),
        ("districts.glade.borders", "mint", "districts.glade.borders must be a list"),
        ("districts.isle", {"worth": 1}, "districts.isle.borders must name a district, or a card would have nowhere"),
        (
            "districts.isle",
            {"worth": 1, "borders": ["mint"]},
            "districts.isle.borders has 'mint', so districts.mint.borders must have 'isle'",
        ),
    ],
)
def test_a_mistake_names_its_key_and_what_would_be_right(path, value, complaint):
    with pytest.raises(hustings.EditionError, match=complaint):
        hustings.load("election", 3, changed(path, value))


def test_the_edition_on_the_rules_page_can_be_played():
    page = (Path(__file__).parents[3] / "docs" / "election.md").read_text(encoding="utf-8")
    (example,) = re.findall("```toml\n(.*?)```", page, re.DOTALL)
    state = hustings.load("election", edition=tomllib.loads(example)).new_state(1)
    state.playout(1, "greedy")
    assert sum(state.outcome.scores) > 0


def test_ids_follow_sorted_keys_whatever_the_order_in_the_file():
    content = changed("edition", "backwards")
    for table in ("cards", "parties", "districts"):
        content[table] = dict(reversed(content[table].items()))
    game = hustings.load("election", 2, content)
    assert [move.text for move in game.moves] == [move.text for move in hustings.load("election").moves]
    assert list(game.cards) == ["canvass", "carriage", "portal", "riot", "joker"]


@pytest.mark.skipif(not hustings.compiled, reason="only C arrays have a size")
def test_a_position_takes_under_two_kibibytes():
    game = hustings.load("election")
    assert sys.getsizeof(game.start(game.new_state(1).deal)) < 2048


def largest(militants):
    return {
        "game": "election",
        "rules": {"quorum": 2, "joker": 1000, "max_rounds": codes.MAX_ROUNDS},
        "cards": {
            f"c{at}": {"copies": codes.MAX_CARDS // codes.MAX_KINDS, "value": 1000, "moves": "all", "reach": 48}
            for at in range(codes.MAX_KINDS)
        },
        "parties": {f"p{at}": {"militants": militants} for at in range(codes.MAX_PARTIES)},
        "districts": ring(codes.MAX_DISTRICTS),
    }


def test_every_card_of_the_largest_pack_can_be_laid_on_the_largest_party():
    state = hustings.load("election", 6, largest({"d9": codes.MAX_MILITANTS})).new_state(1)
    for move in [*["pass"] * 6, "call d9"]:
        state.apply(move)
    for _ in range(codes.MAX_VOTES):
        state.apply(state.legal_moves()[-1])
    assert state.game.sample(state.view(0)).view(0) == state.view(0)
    for _ in range(6):
        state.apply("pass")
    assert f"result p9 126000 255 {126000 * 255}" in map(str, state.events(None))
    assert state.view(None).ward("d9").representative == "p9"


def test_the_largest_map_full_of_militants_plays_to_the_end():
    game = hustings.load("election", 2, largest(dict.fromkeys(ring(codes.MAX_DISTRICTS), 5)))
    state = game.new_state(1)
    state.apply(state.legal_moves()[-1])
    assert (game.move_count, len(state.legal_moves())) == (codes.MAX_MOVES, codes.MAX_GROUPS)
    state.playout(1)
    assert sum(standing.districts for standing in state.view(None).standings) == codes.MAX_DISTRICTS


@st.composite
def tables(draw):
    """Return a number of players and a small edition that they can play, with figures out to the limits."""
    players = draw(st.integers(2, 6))
    places = [f"d{at}" for at in range(draw(st.integers(2, 7)))]
    borders = {place: set() for place in places}
    for place in places:
        for other in draw(st.sets(st.sampled_from([it for it in places if it != place]), min_size=1, max_size=2)):
            borders[place].add(other)
            borders[other].add(place)
    values = st.integers(-3, 3) | st.sampled_from([-1000, 1000])
    card = st.fixed_dictionaries(
        {
            "copies": st.integers(1, 4),
            "value": values,
            "moves": st.sampled_from(["one", "all"]),
            "reach": st.integers(1, 3),
        }
    )
    cards = draw(st.lists(card, min_size=1, max_size=4))
    cards[0]["copies"] += players - 1
    militants = st.dictionaries(st.sampled_from(places), st.sampled_from([1, 1, 2, 85]), min_size=1, max_size=3)
    parties = draw(st.lists(militants, min_size=players, max_size=7))
    worths = st.sampled_from([0, 1, 2, 1000])
    return players, {
        "game": "election",
        "rules": {
            "quorum": draw(st.integers(1, len(parties))),
            "joker": draw(values),
            "max_rounds": draw(st.integers(1, 3)),
        },
        "cards": {f"c{at}": it for at, it in enumerate(cards)},
        "parties": {f"p{at}": {"militants": it} for at, it in enumerate(parties)},
        "districts": {place: {"worth": draw(worths), "borders": sorted(borders[place])} for place in places},
    }


def most_moves(game):
    """A card takes three moves and a lap of passes; an election takes a call, and a joker and a pass from each."""
    cards = sum(card.copies for card in game.cards.values())
    each_round = (cards + 1) * (3 + game.players) + len(game.districts) * (1 + 2 * game.players)
    return game.figures.max_rounds * each_round


@settings(derandomize=True, deadline=None, max_examples=50)
@given(tables(), st.integers(0, 99))
def test_any_valid_edition_plays_to_an_end_by_either_policy_and_its_views_add_up(table, seed):
    game = hustings.load("election", *table)
    for state in walk(game, seed):
        assert state.move_number <= most_moves(game)
        if state.move_number % 7 == 0 or state.over:
            view = state.view(state.seat)
            assert game.sample(view, seed).view(state.seat) == view
    assert hustings.Replay.from_json(hustings.Replay.of(state).to_json()).verify().outcome == state.outcome
    assert game.new_state(seed).playout(0, "greedy") <= most_moves(game)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(edited(house(), ["joker", "all", "mint", "palace"]))
def test_an_edited_edition_is_refused_or_can_be_played(content):
    try:
        game = hustings.load("election", 3, content)
    except hustings.EditionError:
        return
    assert game.new_state(1).playout(1) <= most_moves(game)
    assert all(key in game.rules for key in game.districts)

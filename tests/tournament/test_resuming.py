import json
from dataclasses import replace

import pytest

from hustings_tournament.formats import seeded
from hustings_tournament.secret import Secret
from hustings_tournament.store import Store, changes
from hustings_tournament.store.settings import settings
from tests.tournament.samples import builtins, cup


def field(**ada):
    return [*builtins("a", "b"), {"name": "ada", "params": {"depth": 1, "wide": 2}, **(ada or {"command": "./old"})}]


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    with Store.open(tmp_path_factory.mktemp("store") / "store.db") as store:
        store.create_tournament(cup(bots=field()), Secret.fresh())
        return store.find_tournament("Cup")


def test_the_folder_commands_cores_and_limits_on_waiting_may_change(stored, tmp_path):
    bots = field(command="./new", params={"wide": 2, "depth": 1})
    assert changes(stored, cup(tmp_path, bots=bots, cores=1, clock={"start": "9s", "absent": "9s"})) == []


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"deals": 3, "players": 3}, ["players was 2, and is now 3", "deals was 2, and is now 3"]),
        ({"max_strikes": 1}, ["max_strikes was 3, and is now 1"]),
        ({"seed": 0}, ["duplicate was false, and is now true", "seed was added"]),
        ({"clock": {"move": "200ms"}}, ["every bot: clock.move was 1s, and is now 200ms"]),
        ({"bots": field()[1:] + builtins("z")}, ["bot 'a' was removed", "bot 'z' was added"]),
        ({"bots": field()[::-1]}, ["the bots are in another order, which changes who plays each match"]),
        ({"bots": field(remote=True)}, ["bot 'ada': it was launched, and is now remote"]),
        ({"bots": field(command="x", clock={"bank": "1m"})}, ["bot 'ada': clock.bank was 10s, and is now 1m"]),
        (
            {"bots": field(command="x", params={"depth": True, "wide": 2})},
            ["bot 'ada': params was {'depth': 1, 'wide': 2}, and is now {'depth': True, 'wide': 2}"],
        ),
    ],
)
def test_each_change_that_could_alter_results_is_put_in_words(stored, keys, expected):
    assert changes(stored, cup(**{"bots": field(), **keys})) == expected


def test_other_cards_are_a_change(stored):
    tournament = cup(bots=field())
    edition = tournament.load_game().edition.content | {"edition": "mine"}
    assert changes(stored, replace(tournament, edition=edition)) == ["the edition's cards or figures have changed"]


def test_an_upgrade_that_alters_the_rules_is_a_change(stored):
    (change,) = changes(replace(stored, settings={**stored.settings, "rules_version": 0}), cup(bots=field()))
    assert change.startswith("the version of the game's rules was 0, and is now ")


KNOCKOUT = {"format": "knockout", "seeds": "Heats", "qualifiers": 2}
GAINED = [*builtins("a", "b", "c"), {"name": "ada", "remote": True}]


def begun(stored, tournament):
    return replace(stored, settings=json.loads(json.dumps(settings(tournament))))


@pytest.mark.parametrize(
    ("keys", "edits", "expected"),
    [
        ({}, {"matches_per_bot": 8}, ["matches_per_bot was not set, and is now 8"]),
        ({}, {"fill": "greedy"}, ['fill was not set, and is now "greedy"']),
        ({}, {"format": "swiss"}, ['format was "round-robin", and is now "swiss"']),
        ({"format": "gauntlet", "challengers": ["a"]}, {}, []),
        ({"format": "swiss"}, {"rounds": 5}, ["rounds was 2, and is now 5"]),
        ({"format": "swiss"}, {"bots": GAINED}, []),
        ({"format": "knockout"}, {"seeds": ["c"]}, ['seeds was ["a", "b", "c"], and is now ["c", "a", "b"]']),
        (KNOCKOUT, {"seeds": "Trials"}, ['seeds was "Heats", and is now "Trials"']),
        ({"format": "ladder"}, {"period": "2h"}, ["period was 1h, and is now 2h"]),
        ({"format": "ladder"}, {"matches": 99, "bots": [*GAINED[:0:-1], {"name": "a", "remote": True}]}, []),
        ({"format": "ladder"}, {"bots": builtins("a", "b")}, ["bot 'c' was removed"]),
        ({"format": "ladder"}, {"clock": {"move": "2s"}}, ["every bot: clock.move was 1s, and is now 2s"]),
    ],
)
def test_each_format_allows_only_the_changes_that_are_safe_for_it(stored, keys, edits, expected):
    assert changes(begun(stored, cup(**keys)), cup(**keys | edits)) == expected


def test_a_knockout_is_the_same_before_and_after_it_is_seeded_but_not_with_other_seeds(stored):
    waiting = cup(**KNOCKOUT)
    final = seeded(waiting, ["c", "a"])
    assert changes(begun(stored, final), waiting) == changes(begun(stored, waiting), final) == []
    assert changes(begun(stored, final), seeded(waiting, ["a", "c"])) == ['seeds was ["c", "a"], and is now ["a", "c"]']

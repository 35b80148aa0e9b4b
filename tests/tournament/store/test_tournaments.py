import os
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

import hustings
from hustings_tournament.provenance import facts
from hustings_tournament.secret import Secret
from hustings_tournament.store import (
    RefusalError,
    Store,
    StoreError,
    TournamentState,
    changes,
)
from tests.tournament.samples import builtins, cup, walkover
from tests.tournament.store.rig import SECRET, sql


def test_a_tournament_is_found_by_name_after_reopening(store, place):
    created = store.create_tournament(cup(), SECRET)
    store.close()
    with Store.open(place) as reopened:
        assert reopened.find_tournament("Cup") == created
        assert reopened.find_tournament("Plate") is None
    assert (created.secret, created.state, created.tournament) == (SECRET, "running", cup())


def test_a_name_is_taken_only_once(store, cup_id):
    with pytest.raises(StoreError, match="already has a tournament called 'Cup'"):
        store.create_tournament(cup(), Secret.fresh())


def test_the_end_is_kept_for_that_tournament_alone(store, cup_id):
    other = store.create_tournament(cup(name="Plate"), SECRET)
    store.set_state(cup_id, TournamentState.FINISHED)
    found = store.find_tournament("Cup")
    assert found.state == "finished"
    assert store.find_tournament("Plate") == other


def test_no_attempt_is_given_twice_even_to_two_runners_at_once(store, place, cup_id):
    with Store.open(place) as rival, ThreadPoolExecutor(2) as threads:
        attempts = threads.map(lambda runner: runner.next_attempt(cup_id), [store, rival] * 10)
        assert sorted(attempts) == list(range(20))


def test_an_unknown_tournament_is_refused(store):
    with pytest.raises(StoreError, match="no tournament with the id 9"):
        store.set_state(9, TournamentState.PAUSED)
    with pytest.raises(StoreError, match="no tournament with the id 9"):
        store.add_match(9, walkover(1))


def test_a_whole_definition_reads_back_equal(store, tmp_path):
    folder = tmp_path / os.fsdecode("Zoë".encode() + (b"" if sys.platform != "linux" else b"\xff"))
    folder.mkdir()
    bots = [
        {
            "name": "机器人",
            "command": ["./bot", "a b"],
            "params": {"deep": [1, 1.0, True, {"x": "\0"}]},
            "env": ["KEY"],
        },
        {"name": "far", "remote": True, "clock": {"move": "200ms"}},
    ]
    given = cup(folder, bots=bots, seed=2**62 + 1)
    given = replace(given, edition=given.load_game().edition.content | {"edition": "mine"})
    store.create_tournament(given, SECRET)
    found = store.find_tournament("Cup").tournament
    assert found == given
    assert repr(found.bots) == repr(given.bots)
    assert found.load_game().edition.hash == given.load_game().edition.hash


def test_a_definition_from_before_a_field_was_added_takes_its_default(store, place, cup_id):
    sql(place, """UPDATE tournaments SET definition = replace(definition, ',"fresh_process":false', '')""")
    stored = store.find_tournament("Cup")
    assert "fresh_process" not in stored.definition
    assert stored.tournament == cup()


def test_a_missing_game_or_an_unreadable_definition_does_not_break_a_listing(store, place):
    for name in ("Gone", "Odd", "Cup"):
        store.create_tournament(cup(name=name, seed=987654321), SECRET)
    sql(place, "UPDATE tournaments SET definition = replace(definition, 'london', 'whist') WHERE name = 'Gone'")
    sql(place, "UPDATE tournaments SET definition = replace(definition, 'game', 'sport') WHERE name = 'Odd'")
    gone, odd, sound = store.tournaments()
    assert (gone.tournament.game, sound.tournament.game) == ("whist", "london")
    with pytest.raises(RefusalError, match="definition of 'Odd' cannot be read") as caught:
        _ = odd.tournament
    assert "987654321" not in "".join(traceback.format_exception(caught.value)) + repr(odd)


def test_creating_again_is_harmless_only_if_nothing_differs(store):
    first = store.create_tournament(cup(), SECRET)
    assert store.create_tournament(cup(), SECRET) == first
    with pytest.raises(RefusalError):
        store.create_tournament(cup(deals=9), SECRET)
    assert store.tournaments() == [first]


def test_an_update_replaces_definition_and_settings_but_not_the_name(store, cup_id):
    larger = cup(bots=builtins("a", "b", "c", "d"))
    store.update_tournament(cup_id, larger)
    with pytest.raises(RefusalError, match="cannot be renamed 'Plate'"):
        store.update_tournament(cup_id, cup(name="Plate"))
    (stored,) = store.tournaments()
    assert (stored.tournament, changes(stored, larger)) == (larger, [])


@pytest.mark.parametrize("last", [TournamentState.FINISHED, TournamentState.CANCELLED])
def test_only_the_end_sets_a_time_and_reveals_the_secrets_and_it_is_final(store, cup_id, last):
    store.add_period(cup_id, 2, Secret.fresh())
    store.set_state(cup_id, TournamentState.PAUSED)
    paused = store.find_tournament("Cup")
    assert (paused.state, paused.ended) == (TournamentState.PAUSED, None)
    assert [period.revealed for period in store.periods(cup_id)] == [False, False]
    store.set_state(cup_id, last)
    ended = store.find_tournament("Cup")
    for state in TournamentState:
        store.set_state(cup_id, state)
    assert store.find_tournament("Cup") == ended
    assert ended.state is last
    assert ended.created <= ended.ended <= datetime.now(UTC)
    assert ended.ended.utcoffset() == timedelta()
    assert [period.revealed for period in store.periods(cup_id)] == [True, True]


def test_the_withdrawn_are_replaced_as_a_set(store, cup_id):
    store.set_withdrawn(cup_id, ["a", "b"])
    store.set_withdrawn(cup_id, {"b", "Zoë"})
    assert store.find_tournament("Cup").withdrawn == frozenset({"b", "Zoë"})


def test_each_start_is_noted_once_with_its_versions_and_hardware(store, cup_id):
    first = facts()
    second = first | {"time": "later"}
    for given in (first, first, second):
        store.add_run(cup_id, given)
    assert [run.facts for run in store.runs(cup_id)] == [first, second]
    assert first["versions"]["hustings"] == first["versions"]["packages"]["hustings"] == hustings.__version__
    assert first["hardware"]["cores"] == os.cpu_count()


@pytest.mark.parametrize("name", ["Cup\0", "\udcff", "cup"])
def test_a_name_that_is_not_there_finds_nothing(store, cup_id, name):
    store.add_match(cup_id, walkover(1))
    assert (store.find_tournament(name), store.page(cup_id, limit=9, bot=name), store.revoke_tokens(name)) == (
        None,
        [],
        0,
    )

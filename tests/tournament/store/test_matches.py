from dataclasses import replace
from pathlib import Path

import pytest

from hustings_tournament.records import Pairing
from hustings_tournament.store import NoSuchMatchError, StoreError, TournamentState
from hustings_tournament.store.queries import matches
from hustings_tournament.summary import MatchSummary
from tests.tournament.samples import cup, walkover
from tests.tournament.store.rig import SECRET, eventful_match, interrupted_at, sql


def test_a_record_reads_back_equal(store, cup_id):
    records = [walkover(1), eventful_match()]
    assert [store.add_match(cup_id, record) for record in records] == [True, True]
    assert [store.match(cup_id, record.pairing.number) for record in records] == records


def test_summaries_come_by_number_and_by_tournament(store, cup_id):
    records = [walkover(9), eventful_match(), walkover(1, ("b", "a"))]
    for record in records:
        store.add_match(cup_id, record)
    assert store.add_match(store.create_tournament(cup(name="Plate"), SECRET).id, walkover(1))
    assert store.summaries(cup_id) == [MatchSummary.of(record) for record in reversed(records)]


def test_the_first_record_of_a_match_stands(store, cup_id):
    store.add_match(cup_id, walkover(1))
    assert not store.add_match(cup_id, walkover(1, ("b", "a")))
    assert store.summaries(cup_id) == [MatchSummary.of(walkover(1))]


def test_a_match_that_fails_halfway_leaves_nothing(store, place, cup_id):
    with interrupted_at("INSERT INTO replays"), pytest.raises(StoreError):
        store.add_match(cup_id, walkover(1))
    assert sql(place, "SELECT id FROM matches UNION SELECT match_id FROM seats") == []


def test_a_match_that_is_missing_or_damaged_is_named(store, place, cup_id):
    store.add_match(cup_id, walkover(1))
    sql(place, "UPDATE replays SET replay = move_seconds")
    with pytest.raises(StoreError, match="the replay of match 1 cannot be read"):
        store.match(cup_id, 1)
    with pytest.raises(NoSuchMatchError, match="has no match 2"):
        store.match(cup_id, 2)


def test_the_documented_query_lists_a_bots_matches(store, place, cup_id):
    store.add_match(cup_id, walkover(1, ("b", "ada")))
    page = (Path(__file__).parents[3] / "docs" / "store.md").read_text(encoding="utf-8")
    query = page.split("```sql")[1].split("```")[0].replace("Winter Cup", "Cup")
    assert sql(place, query) == [(1, 1, 2, None, 0, 1)]


@pytest.mark.parametrize("number", [0, -1, 2**31, 10**30])
def test_no_number_is_too_large_or_small_to_look_for(store, cup_id, number):
    store.add_match(cup_id, walkover(1))
    for ask in (store.match, store.is_sealed):
        with pytest.raises(NoSuchMatchError):
            ask(cup_id, number)
    assert len(store.page(cup_id, after=number, limit=10**30)) == (number < 1)


def test_a_bots_version_cannot_keep_its_result_out(store, cup_id):
    record = walkover(1)
    store.add_match(cup_id, replace(record, seats=tuple(replace(seat, version="1\0") for seat in record.seats)))
    assert store.summaries(cup_id)[0].versions == ("1\ufffd", "1\ufffd")


def test_pages_follow_on_by_number_for_everyone_or_for_one_bot(store, cup_id, monkeypatch):
    tables = {7: "ab", 2: "bc", 4: "aa", 9: "ca", 1: "ab"}
    for number, table in tables.items():
        store.add_match(cup_id, walkover(number, tuple(table)))
    store.add_match(store.create_tournament(cup(name="Plate"), SECRET).id, walkover(3))

    def numbers(**options):
        return [summary.number for summary in store.page(cup_id, **options)]

    assert [numbers(after=after, limit=2) for after in (0, 2, 7, 9)] == [[1, 2], [4, 7], [9], []]
    assert [numbers(after=after, limit=2, bot="a") for after in (0, 4)] == [[1, 4], [7, 9]]
    assert store.page(cup_id, limit=1, bot="c") == [MatchSummary.of(walkover(2, ("b", "c")))]
    assert [record.pairing.number for record in store.records(cup_id, first=2, last=7)] == [2, 4, 7]
    assert store.count_matches(cup_id) == 5
    monkeypatch.setattr(matches, "_MATCHES_AT_ONCE", 2)
    assert store.summaries(cup_id) == store.page(cup_id, limit=5)


def test_a_replay_is_sealed_until_its_deal_or_the_tournament_is_over(store, cup_id):
    schedule = [Pairing(number, ("a", "b"), deal) for number, deal in enumerate([1, 1, 2, 2, 3], 1)]
    plate = store.create_tournament(cup(name="Plate"), SECRET).id
    store.add_pairings(cup_id, schedule)
    store.add_pairings(plate, [Pairing(9, ("a", "b"), 3)])
    store.add_match(plate, walkover(4))

    def play(*numbers):
        for number in numbers:
            store.add_match(cup_id, replace(walkover(number), pairing=schedule[number - 1]))
        return [summary.number for summary in store.summaries(cup_id) if store.is_sealed(cup_id, summary.number)]

    assert play(1, 3, 5) == [1, 3]
    assert play(2) == [3]
    store.set_state(cup_id, TournamentState.PAUSED)
    assert play() == [3]
    store.set_state(cup_id, TournamentState.CANCELLED)
    assert play() == []

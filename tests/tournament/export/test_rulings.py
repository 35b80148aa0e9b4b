"""Exports of tournaments with rulings, honest and tampered with."""

import csv
import json
import shutil
from dataclasses import replace

import pytest

from hustings_tournament.audit import audit
from hustings_tournament.export.writer import export
from hustings_tournament.results import read_results
from hustings_tournament.rulings import Ruling, RulingKind
from hustings_tournament.standings import standings_of_results
from hustings_tournament.store import Store, TournamentState
from tests.tournament.export.test_audit import edited, failed, unchecked
from tests.tournament.played import STARTED, play, play_on, ruling_maker, short_cup
from tests.tournament.samples import builtins


def exported(store, folder):
    export(store, store.find_tournament("Cup"), folder)
    return folder


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def _ruled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ruled")
    with Store.open(folder / "store.db") as store:
        play(store, short_cup(players=3, deals=1, bots=builtins(*"abcd"), duplicate=False, seed=5), stop_after=8)
        ruling_maker(store, reason="=1+1").void(1)
        ruling_maker(store).rematch(2)
        ruling_maker(store).disqualify("d")
        play_on(store)
        ruling_maker(store).void(3)
        ruling_maker(store).reverse(4)
        ruling_maker(store).rematch(13)
        play_on(store)
        return exported(store, folder / "export")


@pytest.fixture
def ruled(_ruled, tmp_path):
    """Match 1 is void, 2 was played again as 13 and after the end as 14, 3 was void for a while, and d is out."""
    return shutil.copytree(_ruled, tmp_path / "copy")


def test_an_honest_export_with_every_kind_of_ruling_passes_and_shows_them(ruled):
    checks = {check.name: check for check in audit(ruled, {})}
    assert (failed(ruled), list(unchecked(ruled))) == ({}, ["secrets"])
    assert [line.partition("UTC: ")[2] for line in checks["rulings"].listed] == [
        "match 1 is struck out. Reason: =1+1",
        "match 2 is struck out and played again as match 13. Reason: an appeal",
        "d is disqualified. Reason: an appeal",
        "match 3 is struck out. Reason: an appeal",
        "ruling 4 is reversed. Reason: an appeal",
        "match 13 is struck out and played again as match 14. Reason: an appeal",
    ]


def test_the_sheets_mark_what_is_struck_out_and_rate_to_the_same_table(ruled):
    table = json.loads((ruled / "standings.json").read_text())
    rated = standings_of_results(read_results(ruled / "results.csv").results)
    assert [(row.bot, row.elo, row.low, row.matches, row.wins) for row in rated.rows] == [
        (it["bot"], pytest.approx(it["elo"]), pytest.approx(it["low"]), it["matches"], it["wins"])
        for it in table["standings"]
    ]
    struck = rows(ruled / "struck.csv")
    assert {(it["match"], it["ruling"]) for it in struck if it["ruling"] != "3"} == {
        ("1", "1"),
        ("2", "2"),
        ("13", "6"),
    }
    assert {it["bot"] for it in struck if it["ruling"] == "3"} == {"d"}
    assert len(struck) + len(rows(ruled / "results.csv")) == 14 * 3
    last = rows(ruled / "standings.csv")[-1]
    assert (last["bot"], last["place"], last["elo"], last["disqualified"]) == ("d", "", "", "true")
    assert rows(ruled / "rulings.csv")[0]["reason"] == "'=1+1"


def change(line, **values):
    return lambda content: content[line - 1].update(values)


@pytest.mark.parametrize(
    ("name", "tamper", "checks", "words"),
    [
        ("rulings.jsonl", lambda log: log.pop(0), "rulings table", "entry 1 of the log is ruling 2"),
        ("rulings.jsonl", lambda log: log.pop(), "rulings table schedule", "by the log it is no ruling"),
        ("rulings.jsonl", list.clear, "rulings table", "by the log it is no ruling"),
        ("rulings.jsonl", change(1, struck=[4]), "rulings table", "match 4: it is marked as struck out by no ruling"),
        ("rulings.jsonl", change(1, struck=[99]), "rulings", "match 99, which had no result"),
        ("rulings.jsonl", change(1, reason="another"), "files", "rulings.csv"),
        ("rulings.jsonl", change(1, reason=" "), "rulings", "not what a ruling to void holds"),
        ("rulings.jsonl", change(1, made="0001-01-01T00:00:00+23:00"), "rulings", "not what a ruling"),
        ("rulings.jsonl", change(2, struck=[5]), "rulings table", "other seats"),
        ("rulings.jsonl", change(3, bot="a"), "rulings table", "disqualified are not those in the log"),
        ("rulings.jsonl", change(3, after=1), "rulings", "was paired again"),
        ("rulings.jsonl", change(5, reverses=5), "rulings table", "not there to be reversed"),
        ("rulings.jsonl", change(6, struck=[2]), "rulings table", "2 rematches count in its place"),
        ("results.jsonl", lambda results: results.pop(0), "schedule rulings", "match 1, which had no result"),
        ("results.jsonl", lambda results: results.pop(), "schedule table", "match 14: it was scheduled, but has no"),
        ("results.jsonl", change(4, struck_by=1), "rulings", "by the log it is no ruling"),
        ("schedule.jsonl", change(14, period=1), "rulings schedule", "a secret that had been revealed"),
        ("schedule.jsonl", change(14, deal=2), "rulings schedule", "deal 2, which had been played on"),
    ],
)
def test_tampering_is_found(ruled, name, tamper, checks, words):
    with edited(ruled / name) as content:
        tamper(content)
    found = failed(ruled)
    assert found.keys() >= set(checks.split())
    assert words in "\n".join(found.values())


def test_a_table_that_ignores_a_ruling_is_found(store, tmp_path):
    play(store, short_cup(deals=1))
    before = exported(store, tmp_path / "before")
    ruling_maker(store).void(1)
    after = exported(store, tmp_path / "after")
    shutil.copy(before / "standings.json", after)
    assert list(failed(after)) == ["table"]


@pytest.mark.parametrize("keys", [{"format": "swiss", "rounds": 3}, {"format": "knockout"}], ids=str)
def test_each_round_is_drawn_again_from_the_rulings_that_had_been_made_by_then(store, tmp_path, keys):
    play(store, short_cup(deals=1, bots=builtins(*"abcdefgh"), seed=3, **keys), stop_after=8)
    ruling_maker(store).void(1)
    ruling_maker(store).rematch(3)
    ruling_maker(store).disqualify("a")
    play_on(store, rounds=1)
    ruling_maker(store).void(5)
    ruling_maker(store).reverse(1)
    ruling_maker(store).disqualify("b")
    play_on(store)
    ruling_maker(store).disqualify("c")
    folder = exported(store, tmp_path / "out")
    assert (failed(folder), list(unchecked(folder))) == ({}, ["secrets"])


def test_a_knockout_match_that_was_played_again_after_the_next_draw_is_found(store, tmp_path):
    key = play(store, short_cup(format="knockout", deals=1, bots=builtins(*"abcd"), duplicate=False), stop_after=5).id
    ruling = Ruling(number=1, kind=RulingKind.REMATCH, made=STARTED, reason="why", after=6, struck=(1,), rematches=(7,))
    store.add_ruling(key, ruling, [replace(store.pairings(key)[0], number=7, deal=7)])
    assert "had been drawn from match 1" in failed(exported(store, tmp_path / "out"))["rulings"]


def test_a_reopened_tournament_hides_only_its_new_secret_and_deal(store, tmp_path):
    key = play(store, short_cup(duplicate=True), stop_after=3).id
    store.set_state(key, TournamentState.CANCELLED)
    ruling_maker(store).rematch(1)
    manifest = json.loads((exported(store, tmp_path / "waiting") / "export.json").read_text())
    assert (manifest["state"], [bool(it["secret"]) for it in manifest["periods"]]) == ("reopened", [True, False])
    assert (failed(tmp_path / "waiting"), list(unchecked(tmp_path / "waiting"))) == ({}, ["secrets"])
    assert not store.is_sealed(key, 3)
    play_on(store)
    assert failed(exported(store, tmp_path / "played")) == {}

"""What may be handed to a class."""

import csv
import shutil
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from hustings_service.cli.app import app
from hustings_service.folders import store_file
from hustings_tournament.export.writer import export
from hustings_tournament.formats import History, next_round
from hustings_tournament.store import Store
from tests.tournament import played
from tests.tournament.export.test_audit import failed
from tests.tournament.export.test_export import everything_in, rows
from tests.tournament.samples import builtins

STUDENTS = {"Adalind": "c", "Brunhild": "a", "Cressida": "d", "Dorothea": "b"}


def course(**keys):
    tournament = played.short_cup(bots=builtins(*STUDENTS, "house"), baselines=["house"], deals=1, **keys)
    *students, house = tournament.bots
    students = [
        replace(
            bot,
            kind="folder",
            builtin=None,
            submission=f"in/{bot.name}.zip",
            content_hash=STUDENTS[bot.name] * 64,
            command=("PRIVATE",),
            build=("PRIVATE",),
            wrapper=("PRIVATE",),
            params={"key": "PRIVATE"},
            failure="PRIVATE is no command" if bot.name == "Cressida" else None,
        )
        for bot in students
    ]
    return replace(tournament, bots=(*students, house), source="# PRIVATE")


@pytest.fixture(autouse=True)
def _seats_as_the_referee_records_them(monkeypatch):
    def play_match(tournament, *arguments, play=played.play_match):
        record, bots = play(tournament, *arguments), {bot.name: bot for bot in tournament.bots}
        seats = (
            replace(it, version=f"by {it.bot}", params=bots[it.bot].params, content_hash=bots[it.bot].content_hash)
            for it in record.seats
        )
        return replace(record, seats=tuple(seats))

    monkeypatch.setattr(played, "play_match", play_match)


@pytest.mark.parametrize(
    "keys",
    [{"anchor": {"bot": "Adalind"}}, {"format": "knockout"}, {"format": "gauntlet", "challengers": list(STUDENTS)}],
    ids=["round-robin", "knockout", "gauntlet"],
)
def test_by_default_it_has_no_name_mark_command_or_params_and_passes_its_audit(store, tmp_path, keys):
    stored, out = played.play(store, course(**keys)), tmp_path / "out"
    played.ruling_maker(store, reason="Dorothea copied from Adalind").disqualify("Dorothea")
    header, *marks = export(store, stored, out).gradebook
    text = everything_in(out)
    assert [word for word in (*STUDENTS, "PRIVATE") if word in text] == []
    assert not (out / "gradebook.csv").exists()
    assert failed(out) == {}
    elos = {row["bot"]: row["elo"] for row in rows(out / "standings.csv")}
    sheet = {row[0]: dict(zip(header, row, strict=True)) for row in marks}
    assert {bot: elos[sheet[bot]["alias"]] for bot in STUDENTS} == {bot: sheet[bot]["elo"] for bot in STUDENTS}
    assert sorted(sheet, key=lambda bot: sheet[bot]["alias"]) == sorted(STUDENTS, key=STUDENTS.get)


def test_the_schedule_does_not_give_away_the_alphabetical_order():
    first = next_round(course(format="gauntlet", challengers=list(STUDENTS)), History())[::2]
    assert [min(pairing.bots) for pairing in first] == ["Brunhild", "Dorothea", "Adalind"]


def test_a_knockouts_seeds_go_by_the_draw_unless_they_are_given():
    assert course(format="knockout").fielded.seeds == ("Brunhild", "Dorothea", "Adalind", "house")
    assert course(format="knockout", seeds=list(STUDENTS)).fielded.seeds == ("Adalind", "Brunhild", "Dorothea", "house")


def test_the_organiser_chooses_what_more_to_have(empty_store, tmp_path, monkeypatch):
    with Store.open(shutil.copy(empty_store, store_file(tmp_path))) as store:
        played.play(store, course())
    monkeypatch.chdir(tmp_path)

    def run(*words):
        return CliRunner().invoke(app, ["export", "Cup", "--data", ".", "--out", *words])

    refused = run("class", "--gradebook", "class/marks.csv")
    assert (refused.exit_code, "handed out" in refused.output, (tmp_path / "class").exists()) == (2, True, False)
    assert run("class", "--gradebook", "marks.csv").exit_code == 0
    with (tmp_path / "marks.csv").open(encoding="utf-8-sig") as sheet:
        assert {row["bot"] for row in csv.DictReader(sheet)} == set(STUDENTS)
    assert "These pages show real names" in run("pages", "--site").output
    assert "--names does not go with --site" in run("named", "--site", "--names").output
    assert "already exists" in run("again", "--gradebook", "marks.csv").output
    assert (run("contest", "--names").exit_code, run("own", "--private").exit_code) == (0, 0)
    for name, expected in {"class": (False, False), "contest": (True, False), "own": (True, True)}.items():
        text = everything_in(tmp_path / name)
        assert (("Adalind" in text, "PRIVATE" in text), failed(tmp_path / name)) == (expected, {})

"""What each command that works on a store does with one that is old, or damaged."""

import os

import pytest
from typer.testing import CliRunner

from hustings_service.cli.app import app
from tests.tournament.store.rig import frozen_at, sql

CUP = "Zoë's Cup"
READING = [
    ["export", CUP],
    ["export", CUP, "--site"],
    ["admin", "standings", CUP],
    ["admin", "matches", CUP],
    ["admin", "replay", CUP, "1"],
    ["admin", "explain", CUP, "1"],
    ["admin", "rulings", CUP],
]
WRITING = [
    ["admin", "void", CUP, "1", "--reason", "a test"],
    ["admin", "rematch", CUP, "1", "--reason", "a test"],
    ["admin", "disqualify", CUP, "c", "--reason", "a test"],
    ["admin", "issue-read-tokens", CUP, "--out", "tokens.csv"],
]


@pytest.fixture
def old_store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frozen_at(path := tmp_path / "hustings-data" / "hustings.db", "0003")
    return path


@pytest.mark.parametrize("command", READING, ids=" ".join)
def test_a_command_that_only_reads_leaves_an_old_store_as_it_is(old_store, command):
    before = old_store.read_bytes()
    assert CliRunner().invoke(app, command).exit_code == 0
    assert {it: it.read_bytes() for it in old_store.parent.iterdir()} == {old_store: before}


@pytest.mark.parametrize("command", WRITING, ids=" ".join)
def test_a_command_that_writes_upgrades_and_names_the_way_back(old_store, command):
    done = CliRunner().invoke(app, command)
    assert done.exit_code == 0
    assert f"it is kept in {old_store}.format_3" in done.stderr
    assert sql(old_store.with_suffix(".db.format_3"), "SELECT * FROM hustings_schema") == [("0003",)]


@pytest.mark.parametrize("command", READING + WRITING, ids=" ".join)
def test_every_command_reports_a_store_that_is_cut_short_and_writes_nothing(old_store, tmp_path, command):
    os.truncate(old_store, old_store.stat().st_size - 1500)
    done = CliRunner().invoke(app, command)
    assert (done.exit_code, done.stdout) == (1, "")
    assert "hustings.db: is damaged" in done.stderr
    assert [it.name for it in tmp_path.iterdir()] == ["hustings-data"]

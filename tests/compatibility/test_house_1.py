"""What 0.1.0 stored of Election in house-1, which was then the default: a stopped tournament, and its export."""

import json
import tarfile
from pathlib import Path

import pytest

import hustings
from tests.service.command import hustings as command
from tests.service.command import stored_records

HOUSE_1 = hustings.load("election", 2, "house-1")


@pytest.fixture
def stored(tmp_path):
    with tarfile.open(Path(__file__).with_name("released") / "0.1.0" / "house-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def test_its_replays_and_its_export_verify_as_house_1(stored):
    replays = [hustings.Replay.load(path) for path in (stored / "export").glob("replays/*/*.json")]
    assert [(replay.game, replay.verify().over) for replay in replays] == [(HOUSE_1, True)] * 2
    assert command("audit", stored / "export").returncode == 0


def test_its_unfinished_tournament_plays_on_in_house_1_from_the_same_file(stored):
    assert command("run", "cup.toml", "--data", "data", cwd=stored).returncode == 0
    assert [record.replay.game for record in stored_records(stored / "data", "Old Cup")] == [HOUSE_1] * 6
    assert command("export", "cup.toml", "--data", "data", "--out", "again", cwd=stored).returncode == 0
    assert command("audit", stored / "again").returncode == 0
    assert hustings.load("election", 2, stored / "again" / "edition.toml") == HOUSE_1
    assert json.loads((stored / "again" / "export.json").read_text())["edition_hash"] == HOUSE_1.edition.hash


def test_it_cannot_be_switched_to_house_2_halfway(stored):
    (stored / "cup.toml").write_text('edition = "house-2"\n' + (stored / "cup.toml").read_text())
    refused = command("run", "cup.toml", "--data", "data", cwd=stored)
    assert (refused.returncode, "the edition's cards or figures have changed" in refused.stderr) == (2, True)

import os
import shutil
from pathlib import Path

import pytest

from hustings_tournament import read_matches
from hustings_tournament.store import DamageError, Store, migrations, sqlite
from tests.tournament.samples import walkover
from tests.tournament.store.rig import frozen_at, interrupted_at, sql


def assert_damaged(place, sign=""):
    for opening in (Store.read, Store.open):
        with pytest.raises(DamageError, match=f"is damaged .*{sign}.*; restore it from a backup"):
            opening(place)


def overwrite(path, offset, content):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(content)


@pytest.fixture
def large(path, monkeypatch):
    """One that counts as too large to read through each time, and that has been found sound."""
    monkeypatch.setattr(sqlite, "_ALWAYS_CHECKED_BYTES", 0)
    frozen_at(path, "0004")
    os.utime(path, (1, 1))
    Store.read(path).close()
    return path


@pytest.mark.parametrize("version", ["0003", "0004"])
@pytest.mark.parametrize("lost", [1, 1500, 4096])
def test_a_file_that_has_lost_its_end_is_damaged_and_is_not_upgraded(path, version, lost):
    frozen_at(path, version)
    os.truncate(path, path.stat().st_size - lost)
    before = path.read_bytes()
    assert_damaged(path)
    assert {it.name: it.read_bytes() for it in path.parent.iterdir()} == {path.name: before}


def test_a_file_that_has_lost_everything_is_not_taken_for_a_new_store(path):
    with Store.open(path) as store:
        store.claim("Cup")
    os.truncate(path, 0)
    assert_damaged(path, "it is empty")


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE seats SET rank = 3 - rank WHERE match_id = 2",
        "DELETE FROM seats WHERE match_id = 2 AND seat = 1",
        "DELETE FROM replays WHERE match_id = 2",
        "UPDATE replays SET replay = substr(replay, 1, 20) WHERE match_id = 2",
        f"UPDATE periods SET secret = '{'0' * 64}'",
        "UPDATE tournaments SET definition = replace(definition, 'far', 'fur')",
        "DROP TABLE rulings",
        "DROP TABLE hustings_schema",
    ],
)
def test_a_row_that_is_lost_or_changed_is_damage(place, change):
    frozen_at(place, migrations.LATEST)
    sql(place, change)
    assert_damaged(place)


def test_a_sound_large_store_is_not_read_through_again_even_after_writing(large):
    with interrupted_at("PRAGMA integrity_check"):
        with Store.open(large) as store:
            store.add_match(1, walkover(99))
            Store.read(large).close()
        with Store.read(large) as store:
            assert store.count_matches(1) == 7


def test_a_large_store_that_something_else_has_changed_is_read_through(large):
    overwrite(large, large.stat().st_size - 4096, bytes(4096))
    assert_damaged(large)


def test_damage_that_left_no_trace_on_the_file_is_reported_by_all_once_one_has_met_it(large):
    sql(large, "UPDATE seats SET rank = 3 - rank WHERE match_id = 2")
    os.utime(large, (1, 1))
    with Store.read(large) as store, pytest.raises(DamageError, match="match 2 is not as it was written"):
        store.match(1, 2)
    assert_damaged(large)


def test_reading_matches_yields_none_of_a_tournament_that_has_lost_one(place, monkeypatch):
    monkeypatch.setattr(sqlite, "_ALWAYS_CHECKED_BYTES", 0)
    monkeypatch.setattr("hustings_tournament.store.postgres._MATCHES_TO_CHECK", 1)
    frozen_at(place, "0004")
    if isinstance(place, Path):
        os.utime(place, (1, 1))
    Store.read(place).close()
    sql(place, "DELETE FROM replays WHERE match_id = 2")
    if isinstance(place, Path):
        os.utime(place, (1, 1))
    with pytest.raises(DamageError, match="match 2 is not as it was written"):
        next(read_matches(place, "Zoë's Cup"))


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot change a file that is open")
def test_a_log_that_has_lost_its_end_after_a_crash_is_damage(path, tmp_path):
    frozen_at(path, "0004")
    crashed = tmp_path / "crashed"
    with Store.open(path) as store:
        for number in (98, 99):
            store.add_match(1, walkover(number))
        shutil.copytree(path.parent, crashed, ignore=shutil.ignore_patterns("*-shm"))
    # The files go back as they were at that moment, into the same places on the disk.
    for file in crashed.iterdir():
        shutil.copy2(file, path.parent)
    os.truncate(log := Path(f"{path}-wal"), log.stat().st_size - 1500)
    assert_damaged(path, "its latest matches were in store.db-wal")

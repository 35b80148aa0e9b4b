import hashlib
import os
import sqlite3
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from sqlalchemy import Engine
from sqlalchemy.dialects.sqlite.pysqlite import SQLiteDialect_pysqlite
from sqlalchemy.pool import Pool

from hustings_tournament.store import (
    Store,
    StoreError,
    sqlite,
)
from tests.tournament.samples import cup, walkover
from tests.tournament.store.rig import SECRET, listening, sql


@pytest.fixture
def place(path):
    return path


def pragma(setting):
    """Applies an SQLite setting to whichever connection is used next."""
    return listening(Pool, "checkout", lambda connection, *_: connection.execute(f"PRAGMA {setting}"))


@pytest.mark.skipif(os.name == "nt", reason="Windows has no file modes")
def test_only_its_owner_can_read_it_even_after_a_careless_copy(path):
    store = Store.open(path)
    private = dict.fromkeys(["store.db", "store.db-wal", "store.db-shm", "store.db-write.lock"], 0o600)
    assert {file.name: file.stat().st_mode & 0o777 for file in path.parent.iterdir()} == private
    store.close()
    path.chmod(0o644)
    with Store.open(path):
        assert {file.name: file.stat().st_mode & 0o777 for file in path.parent.iterdir()} == private


def test_a_commit_waits_for_the_disk(store):
    settings = []

    def read_settings(connection):
        settings.extend(connection.exec_driver_sql(f"PRAGMA {it}").scalar() for it in ("synchronous", "fullfsync"))

    with listening(Engine, "commit", read_settings):
        store.add_token("1", "ada")
    assert settings == [2, 1]  # FULL, and on macOS past the drive's own cache


def test_a_reader_does_not_hold_up_play(store, path, cup_id):
    with closing(sqlite3.connect(path)) as reader:
        reader.execute("BEGIN").execute("SELECT * FROM matches").fetchall()
        assert store.add_match(cup_id, walkover(1))


def test_processes_that_open_a_new_store_at_once_all_write_to_it(tmp_path):
    """Threads with a store each contend for the file just as processes do."""
    together = threading.Barrier(4)

    def write(path, name):
        together.wait()
        with Store.open(path) as store:
            store.add_token(name, name)

    with ThreadPoolExecutor(4) as threads:
        for attempt in range(15):
            path = tmp_path / f"{attempt}.db"
            list(threads.map(write, [path] * 4, "abcd"))
            assert sql(path, "SELECT count(*) FROM tokens") == [(4,)]


def test_no_writer_begins_between_a_commit_and_the_checkpoint_after_it(store, path, monkeypatch):
    """By then SQLite's own lock is free, and a write there is what its WAL-reset fault needs."""
    commit = SQLiteDialect_pysqlite.do_commit

    def commit_and_then_meet_a_rival(dialect, connection):
        commit(dialect, connection)
        monkeypatch.setattr(SQLiteDialect_pysqlite, "do_commit", commit)
        with pytest.raises(StoreError, match="locked"):
            rival.add_token("2", "bob")

    with Store.open(path) as rival:
        monkeypatch.setattr(sqlite, "_SECONDS_TO_WAIT_FOR_A_LOCK", 0)
        monkeypatch.setattr(SQLiteDialect_pysqlite, "do_commit", commit_and_then_meet_a_rival)
        store.add_token("1", "ada")
        assert [token.bot for token in rival.tokens()] == ["ada"]


def test_a_newer_store_is_refused_untouched(store, path):
    store.close()
    sql(path, "UPDATE hustings_schema SET version_num = '9999'")
    assert_refused_untouched(path, "was written by a newer Hustings")


def test_another_programs_database_is_refused_untouched(tmp_path):
    sql(tmp_path / "other.db", "CREATE TABLE recipes (name)")
    assert_refused_untouched(tmp_path / "other.db", "is another program's database")


def test_a_file_that_is_no_database_is_refused_untouched(tmp_path):
    (tmp_path / "notes").write_text("Dear diary, " * 100)
    assert_refused_untouched(tmp_path / "notes", "is not a database")


def test_a_store_that_was_cut_short_is_refused_untouched(store, path):
    store.close()
    os.truncate(path, 6000)
    assert_refused_untouched(path, "is damaged")


def assert_refused_untouched(path, cause):
    def files():
        return {file: (file.read_bytes(), file.stat().st_mode) for file in path.parent.iterdir()}

    before = files()
    with pytest.raises(StoreError) as caught:
        Store.open(path)
    assert str(caught.value).startswith(f"{path}: {cause}")
    assert files() == before


def test_a_path_that_cannot_hold_a_store_says_why(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StoreError, match="part of its path is a file"):
        Store.open(tmp_path / "file" / "store.db")
    with pytest.raises(StoreError, match="it must be a file"):
        Store.open(tmp_path)


def test_a_read_only_store_says_so_and_shows_no_secret(store):
    with pragma("query_only = ON"), pytest.raises(StoreError, match="read-only") as caught:
        store.create_tournament(cup(), SECRET)
    assert SECRET.reveal() not in "".join(traceback.format_exception(caught.value))


def test_a_full_disk_says_so_and_the_match_is_kept_once_there_is_room(store, cup_id):
    record = replace(walkover(1), move_seconds=tuple(n / 7001 for n in range(5000)))
    with pragma("max_page_count = 1"), pytest.raises(StoreError, match="the disk is full"):
        store.add_match(cup_id, record)
    with pragma("max_page_count = 1000000"):
        assert store.add_match(cup_id, record)


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege on Windows")
def test_a_claim_holds_against_another_route_to_the_file(store, path, tmp_path):
    (tmp_path / "link.db").symlink_to(path)
    with Store.open(tmp_path / "link.db") as rival:
        assert [store.claim("Cup"), rival.claim("Cup")] == [True, False]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no flock")
def test_a_claim_and_the_flock_of_an_older_release_exclude_each_other(store, path):
    import fcntl

    assert store.claim("Cup")
    with Path(f"{path}-{hashlib.sha256(b'Cup').hexdigest()[:16]}.lock").open("r+b") as file:
        with pytest.raises(BlockingIOError):
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        store.release("Cup")
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        assert not store.claim("Cup")

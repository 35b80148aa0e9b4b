import os
import sqlite3
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import Engine, create_engine, create_mock_engine, event, inspect
from sqlalchemy.pool import Pool

import hustings
from hustings_tournament.records import Clock, Fault, FaultKind, MatchRecord, Outage, Pairing, SeatRecord
from hustings_tournament.secret import Secret
from hustings_tournament.standings import MatchSummary
from hustings_tournament.store import Store, StoredToken, StoreError, schema
from tests.tournament.samples import cup, walkover

SECRET = Secret.from_seed(1)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "données 100% ?#" / "store.db"


@pytest.fixture
def store(path):
    with Store.open(path) as store:
        yield store


@pytest.fixture
def cup_id(store):
    return store.create_tournament(cup(), SECRET).id


def eventful_match():
    state = hustings.load("london", players=3).new_state(seed=1)
    moves = state.playout(2)
    faults = (Fault(FaultKind.ILLEGAL, 4, "sent \0 and 机器人"), Fault(FaultKind.CRASHED, 9, "exit status 1"))
    seats = (
        SeatRecord("Zoë", "1.2", 1, 40, False, Clock(move=0.2), {"depth": 3, "weights": [0.1, None, {"a": True}]}),
        SeatRecord("b", "", 3, -7, True, Clock(), faults=faults, outages=(Outage(2, 0.25), Outage(9, None))),
        SeatRecord("Zoë", "1.2", 2, 0, False, Clock(bank=0)),
    )
    return MatchRecord(
        pairing=Pairing(5, ("Zoë", "b", "Zoë"), deal=2, attempt=3),
        seats=seats,
        replay=hustings.Replay.of(state, referee_moves=[4], forfeits=[1]),
        move_seconds=tuple(None if move % 9 == 0 else move / 7001 for move in range(moves)),
        started=datetime(2030, 1, 2, 3, 4, 5, 678901, tzinfo=timezone(timedelta(hours=2))),
        seconds=1 / 3,
        referee_lag=0.001,
    )


def sql(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        return database.execute(statement).fetchall()


@contextmanager
def listening(target, name, listener):
    event.listen(target, name, listener)
    try:
        yield
    finally:
        event.remove(target, name, listener)


def pragma(setting):
    """Applies an SQLite setting to whichever connection is used next."""
    return listening(Pool, "checkout", lambda connection, *_: connection.execute(f"PRAGMA {setting}"))


def interrupted_at(prefix):
    def interrupt(_connection, _cursor, statement, *_):
        if statement.strip().startswith(prefix):
            raise InterruptedError(0, "interrupted")

    return listening(Engine, "before_cursor_execute", interrupt)


class TestTournaments:
    def test_a_tournament_is_found_by_name_after_reopening(self, store, path):
        created = store.create_tournament(cup(), SECRET)
        store.close()
        with Store.open(path) as reopened:
            assert reopened.find_tournament("Cup") == created
            assert reopened.find_tournament("Plate") is None
        assert (created.secret, created.finished, created.address) == (SECRET, False, None)

    def test_a_name_is_taken_only_once(self, store, cup_id):
        with pytest.raises(StoreError, match="already has a tournament called 'Cup'"):
            store.create_tournament(cup(), Secret.fresh())

    def test_address_and_end_are_kept_for_that_tournament_alone(self, store, cup_id):
        other = store.create_tournament(cup(name="Plate"), SECRET)
        store.set_address(cup_id, "127.0.0.1:5000")
        store.finish(cup_id)
        found = store.find_tournament("Cup")
        assert (found.address, found.finished) == ("127.0.0.1:5000", True)
        assert store.find_tournament("Plate") == other

    def test_no_attempt_is_given_twice_even_to_two_runners_at_once(self, store, path, cup_id):
        with Store.open(path) as rival, ThreadPoolExecutor(2) as threads:
            attempts = threads.map(lambda runner: runner.next_attempt(cup_id), [store, rival] * 10)
            assert sorted(attempts) == list(range(20))

    def test_an_unknown_tournament_is_refused(self, store):
        with pytest.raises(StoreError, match="no tournament with the id 9"):
            store.finish(9)
        with pytest.raises(StoreError, match="FOREIGN KEY"):
            store.add_match(9, walkover(1))


class TestMatches:
    def test_a_record_reads_back_equal(self, store, cup_id):
        records = [walkover(1), eventful_match()]
        assert [store.add_match(cup_id, record) for record in records] == [True, True]
        assert [store.match(cup_id, record.pairing.number) for record in records] == records

    def test_summaries_come_by_number_and_by_tournament(self, store, cup_id):
        records = [walkover(9), eventful_match(), walkover(1, ("b", "a"))]
        for record in records:
            store.add_match(cup_id, record)
        assert store.add_match(store.create_tournament(cup(name="Plate"), SECRET).id, walkover(1))
        assert store.summaries(cup_id) == [MatchSummary.of(record) for record in reversed(records)]

    def test_the_first_record_of_a_match_stands(self, store, cup_id):
        store.add_match(cup_id, walkover(1))
        assert not store.add_match(cup_id, walkover(1, ("b", "a")))
        assert store.summaries(cup_id) == [MatchSummary.of(walkover(1))]

    def test_a_match_that_fails_halfway_leaves_nothing(self, store, path, cup_id):
        with interrupted_at("INSERT INTO replays"), pytest.raises(StoreError):
            store.add_match(cup_id, walkover(1))
        assert sql(path, "SELECT id FROM matches UNION SELECT match_id FROM seats") == []

    def test_a_match_that_is_missing_or_damaged_is_named(self, store, path, cup_id):
        store.add_match(cup_id, walkover(1))
        sql(path, "UPDATE replays SET replay = x'00'")
        with pytest.raises(StoreError, match="the replay of match 1 cannot be read"):
            store.match(cup_id, 1)
        with pytest.raises(StoreError, match="has no match 2"):
            store.match(cup_id, 2)

    def test_the_documented_query_lists_a_bots_matches(self, store, path, cup_id):
        store.add_match(cup_id, walkover(1, ("b", "ada")))
        page = (Path(__file__).parents[2] / "docs" / "store.md").read_text(encoding="utf-8")
        query = page.split("```sql")[1].split("```")[0].replace("Winter Cup", "Cup")
        assert sql(path, query) == [(1, 1, 2, None, 0, 1)]


class TestTokens:
    def test_revoking_ends_the_live_tokens_of_one_owner(self, store):
        for digest, bot in [("1", "ada"), ("2", None), ("3", "ada"), ("4", "bob")]:
            store.add_token(digest, bot)
        assert [store.revoke_tokens(bot) for bot in ("ada", "ada", "nobody")] == [2, 0, 0]
        assert store.tokens() == [StoredToken("2", None), StoredToken("4", "bob")]
        assert store.revoke_tokens(None) == 1
        assert store.tokens() == [StoredToken("4", "bob")]

    def test_a_revoked_token_cannot_come_back(self, store):
        store.add_token("1", "ada")
        store.revoke_tokens("ada")
        with pytest.raises(StoreError):
            store.add_token("1", None)


class TestTheFile:
    @pytest.mark.skipif(os.name == "nt", reason="Windows has no file modes")
    def test_only_its_owner_can_read_it_even_after_a_careless_copy(self, store, path, cup_id):
        private = dict.fromkeys(["store.db", "store.db-wal", "store.db-shm"], 0o600)
        assert {file.name: file.stat().st_mode & 0o777 for file in path.parent.iterdir()} == private
        store.close()
        path.chmod(0o644)
        with Store.open(path):
            assert {file.name: file.stat().st_mode & 0o777 for file in path.parent.iterdir()} == private

    def test_a_reader_does_not_hold_up_play(self, store, path, cup_id):
        with closing(sqlite3.connect(path)) as reader:
            reader.execute("BEGIN").execute("SELECT * FROM matches").fetchall()
            assert store.add_match(cup_id, walkover(1))

    def test_a_newer_store_is_refused_untouched(self, store, path):
        store.close()
        sql(path, "UPDATE hustings_schema SET version_num = '9999'")
        self.assert_refused_untouched(path, "was written by a newer Hustings")

    def test_another_programs_database_is_refused_untouched(self, tmp_path):
        sql(tmp_path / "other.db", "CREATE TABLE recipes (name)")
        self.assert_refused_untouched(tmp_path / "other.db", "is another program's database")

    def test_a_file_that_is_no_database_is_refused_untouched(self, tmp_path):
        (tmp_path / "notes").write_text("Dear diary, " * 100)
        self.assert_refused_untouched(tmp_path / "notes", "is not a database")

    def test_a_store_that_was_cut_short_is_refused_untouched(self, store, path):
        store.close()
        os.truncate(path, 6000)
        self.assert_refused_untouched(path, "is damaged")

    @staticmethod
    def assert_refused_untouched(path, cause):
        def files():
            return {file: (file.read_bytes(), file.stat().st_mode) for file in path.parent.iterdir()}

        before = files()
        with pytest.raises(StoreError) as caught:
            Store.open(path)
        assert str(caught.value).startswith(f"{path}: {cause}")
        assert files() == before

    def test_a_path_that_cannot_hold_a_store_says_why(self, tmp_path):
        (tmp_path / "file").touch()
        with pytest.raises(StoreError, match="part of its path is a file"):
            Store.open(tmp_path / "file" / "store.db")
        with pytest.raises(StoreError, match="it must be a file"):
            Store.open(tmp_path)

    def test_a_read_only_store_says_so_and_shows_no_secret(self, store):
        with pragma("query_only = ON"), pytest.raises(StoreError, match="read-only") as caught:
            store.create_tournament(cup(), SECRET)
        assert SECRET.reveal() not in "".join(traceback.format_exception(caught.value))

    def test_a_full_disk_says_so_and_the_match_is_kept_once_there_is_room(self, store, cup_id):
        record = replace(walkover(1), move_seconds=tuple(n / 7001 for n in range(5000)))
        with pragma("max_page_count = 1"), pytest.raises(StoreError, match="the disk is full"):
            store.add_match(cup_id, record)
        with pragma("max_page_count = 1000000"):
            assert store.add_match(cup_id, record)


class TestMigrations:
    def test_they_build_exactly_the_tables_that_the_schema_defines(self, tmp_path):
        Store.open(tmp_path / "store.db").close()
        engine = create_engine(f"sqlite:///{tmp_path / 'store.db'}")
        with engine.connect() as connection:
            context = MigrationContext.configure(connection, opts={"version_table": schema.VERSION_TABLE})
            assert compare_metadata(context, schema.metadata) == []
            # Alembic compares neither primary keys nor the names of foreign keys.
            built = inspect(connection)
            for name, table in schema.metadata.tables.items():
                assert built.get_pk_constraint(name)["constrained_columns"] == table.primary_key.columns.keys()
                keys = {key["name"] for key in built.get_foreign_keys(name)}
                assert keys == {key.name for key in table.foreign_key_constraints}
        engine.dispose()

    def test_one_that_is_interrupted_runs_again_from_the_start(self, path):
        with interrupted_at("CREATE TABLE seats"), pytest.raises(StoreError):
            Store.open(path)
        assert sql(path, "SELECT name FROM sqlite_master") == []
        with Store.open(path) as store:
            assert store.tokens() == []

    def test_every_table_can_be_written_for_postgresql(self):
        statements = []
        engine = create_mock_engine("postgresql://", lambda ddl, *_: statements.append(str(ddl.compile(engine))))
        schema.metadata.create_all(engine, checkfirst=False)
        assert sum("CREATE TABLE" in statement for statement in statements) == len(schema.metadata.tables)

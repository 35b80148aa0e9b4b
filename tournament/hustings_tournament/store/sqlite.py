"""All that is particular to SQLite: its file, the settings that make it durable, and claims as locks on files."""

import glob
import hashlib
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

from sqlalchemy import URL, Connection, Table, create_engine, event

from hustings_tournament.store import damage, migrations
from hustings_tournament.store.database import Database
from hustings_tournament.store.failures import LOCKED, DamageError, RefusalError, StoreError, explained
from hustings_tournament.store.file_locks import PRIVATE, lock, open_private, unlock
from hustings_tournament.store.older_formats import stand_in_for_what_is_missing
from hustings_tournament.store.sqlite_turns import FileState, WriteTurn

_ALWAYS_CHECKED_BYTES = 4 * 2**20
"""A larger file is read through only when something other than Hustings has changed it."""
_SECONDS_THAT_A_READER_WAITS = 1
_SECONDS_TO_WAIT_FOR_A_LOCK = 10


class SQLite(Database):
    """A store in one file."""

    def __init__(self, path: Path) -> None:
        self.source = str(path)
        # Every route to the file must lead to the same locks.
        self._path = Path(os.path.realpath(path))
        self._claims: dict[str, IO[bytes]] = {}
        self._is_open_to_write = False
        self._engine = create_engine(
            URL.create("sqlite", database=str(self._path)),
            connect_args={"timeout": _SECONDS_TO_WAIT_FOR_A_LOCK},
            max_overflow=-1,
            hide_parameters=True,
        )
        event.listen(self._engine, "connect", _configure)
        event.listen(self._engine, "begin", _begin)
        self._writer = self._engine.execution_options(writing=True)

    def prepare(self, *, create: bool) -> str | None:
        with explained(self.source):
            if create:
                self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            is_new = create and not self._path.exists()
        sound = None if is_new else self._examine(create=create, check=True)[1]
        with self._turn() as turn:
            # Only a new file is opened here: closing one that SQLite has open would drop this process's locks on it.
            with suppress(FileExistsError):
                self._path.touch(PRIVATE, exist_ok=False)
            if is_new or sound == turn.state():
                turn.vouch()
            self._make_private()
            with self._bare() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            self._is_open_to_write = True
            return self._bring_up_to_date()

    def prepare_to_read(self, *, check: bool) -> None:
        self._may_write = False
        version, sound = self._examine(create=False, check=check)
        if sound and sound.size > _ALWAYS_CHECKED_BYTES:
            with suppress(StoreError), self._turn(_SECONDS_THAT_A_READER_WAITS) as turn:
                if sound == turn.state():
                    turn.vouch()
        if version != migrations.LATEST:
            with explained(self.source):
                stand_in_for_what_is_missing(self._engine, "main")

    def distrust(self) -> None:
        with suppress(StoreError), self._turn(_SECONDS_THAT_A_READER_WAITS, if_used=True) as turn:
            turn.doubt()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with explained(self.source), self._engine.begin() as connection:
                yield connection
        except (ValueError, TypeError) as error:  # SQLite lets a column hold anything.
            self.distrust()
            raise DamageError(self.source, "a value in it cannot be read") from error
        except DamageError:
            self.distrust()
            raise

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        self._check_writable()
        with self._turn() as turn:
            with self._writer.begin() as connection:
                yield connection
                last_match = _last_match(connection)
            turn.last_match = last_match

    def insert_many(self, connection: Connection, table: Table, rows: Sequence[tuple[object, ...]]) -> None:
        connection.exec_driver_sql(str(table.insert().compile(connection)), list(rows))

    def claim(self, name: str) -> bool:
        self._check_writable()
        digest = hashlib.sha256(name.encode()).hexdigest()[:16]
        with explained(self.source):
            if file := lock(self._beside(f"-{digest}.lock")):
                self._claims[name] = file
        return file is not None

    def release(self, name: str) -> None:
        if file := self._claims.pop(name, None):
            unlock(file)

    def has_lost(self, name: str) -> bool:
        return False

    def close(self) -> None:
        with ExitStack() as stack:
            # The last connection to close moves the log into the file, which is a change like any other.
            if self._is_open_to_write:
                self._is_open_to_write = False
                with suppress(StoreError):
                    stack.enter_context(self._turn(_SECONDS_THAT_A_READER_WAITS))
            self._engine.dispose()
        for name in list(self._claims):
            self.release(name)

    def _is_claimed(self, connection: Connection, name: str) -> bool:
        is_free = self.claim(name)
        self.release(name)
        return not is_free

    def _beside(self, suffix: str) -> Path:
        return self._path.with_name(self._path.name + suffix)

    def _bare(self) -> Connection:
        return self._engine.execution_options(isolation_level="AUTOCOMMIT").connect()

    @contextmanager
    def _turn(self, seconds: float | None = None, *, if_used: bool = False) -> Iterator[WriteTurn]:
        """Holds the writers' lock. With `if_used`, it fails instead of making the lock's file."""
        path = self._beside("-write.lock")
        with explained(self.source):
            if if_used:
                path.stat()
            file = lock(path, seconds=_SECONDS_TO_WAIT_FOR_A_LOCK if seconds is None else seconds)
            if file is None:
                raise StoreError(f"{self.source}: {LOCKED}")
        try:
            with WriteTurn(file, self._path) as turn, explained(self.source):
                yield turn
        finally:
            unlock(file)

    def _examine(self, *, create: bool, check: bool) -> tuple[str | None, FileState | None]:
        """Returns the version of its tables and, if it has just been read through and found sound, how it stood."""
        with explained(self.source):
            if not self._path.exists():
                raise RefusalError(f"{self.source}: there is no such store")
            state, is_trusted, last_match = FileState.of(self._path), False, 0
            if check:
                with suppress(StoreError), self._turn(_SECONDS_THAT_A_READER_WAITS, if_used=True) as turn:
                    state, is_trusted, last_match = turn.state(), turn.is_trusted, turn.last_match
            if not state.size and any(self._path.parent.glob(f"{glob.escape(self._path.name)}-{'?' * 16}.lock")):
                raise DamageError(self.source, "it is empty, though a tournament has been run from it")
        with self.reading() as connection:
            version = migrations.version_of(connection, self.source, create=create)
            is_due = check and not (is_trusted and state.size > _ALWAYS_CHECKED_BYTES)
            if is_due and (sign := self._damage(connection, version, state)):
                raise DamageError(self.source, sign)
            found = _last_match(connection) if version else 0
        if found < last_match:
            # Closing moves what is left of the log into the file, and the note must still hold after that.
            with suppress(StoreError), self._turn(_SECONDS_THAT_A_READER_WAITS):
                self._engine.dispose()
            raise DamageError(self.source, f"its latest matches were in {self._path.name}-wal, which is lost or cut")
        return version, state if is_due else None

    def _damage(self, connection: Connection, version: str | None, state: FileState) -> str | None:
        # SQLite fills a last page that is cut short with zeros. A full disk can leave one so, but then the log has it.
        log = self._beside("-wal")
        if state.size % connection.exec_driver_sql("PRAGMA page_size").scalar_one() and not FileState.of(log).size:
            return "its end is cut off"
        if connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar() != "ok":
            return "it fails SQLite's integrity check"
        return damage.in_tables(connection, version) if version else None

    def _make_private(self) -> None:
        """A copied store may have lost its mode. Some disks have no modes, and only a file's owner may set one."""
        for file in map(self._beside, ("", "-wal", "-shm")):
            with suppress(OSError):
                if (mode := file.stat().st_mode) & 0o777 & ~PRIVATE:
                    file.chmod(mode & PRIVATE)

    def _bring_up_to_date(self) -> str | None:
        with self._engine.begin() as connection:
            version = migrations.version_of(connection, self.source, create=True)
        if version == migrations.LATEST:
            return None
        with ExitStack() as on_failure:
            with self._writer.begin() as connection:
                if version is None:
                    migrations.make_tables(connection)
                    return None
                self._check_unused(connection)
                names = (self._beside(f".{name}") for name in migrations.names_for_a_copy(version))
                copy = next(path for path in names if not path.exists())
                on_failure.callback(copy.unlink, missing_ok=True)
                self._copy_to(copy)
                migrations.run_steps(connection)
            on_failure.pop_all()
        return str(copy)

    def _copy_to(self, copy: Path) -> None:
        """Copies the store. The copy has that name only once it is whole, and on the disk."""
        part = self._beside(".part")
        part.unlink(missing_ok=True)
        try:
            with explained(f"{self.source}: is not upgraded, since no copy can be kept in {copy}"):
                with open_private(part) as file, self._bare() as connection:
                    connection.exec_driver_sql("VACUUM INTO ?", (str(part),))
                    os.fsync(file.fileno())
                part.rename(copy)
        finally:
            part.unlink(missing_ok=True)


def _last_match(connection: Connection) -> int:
    return connection.exec_driver_sql("SELECT max(id) FROM matches").scalar() or 0


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    try:
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA fullfsync = ON")
    except sqlite3.Error:
        # SQLAlchemy 2.0 would leave it open, and with it two files beside a damaged store.
        connection.close()
        raise


def _begin(connection: Connection) -> None:
    # The driver would leave reads and schema changes outside the transaction. And a writer takes its lock first,
    # because one that has already read fails at once, instead of waiting, if another has written since.
    options = connection.get_execution_options()
    if options.get("isolation_level") != "AUTOCOMMIT":
        connection.exec_driver_sql("BEGIN IMMEDIATE" if options.get("writing") else "BEGIN")

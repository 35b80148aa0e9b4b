"""All that is particular to SQLite: its file, the settings that make it durable, and claims as locks on files."""

import hashlib
import os
import sqlite3
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

from sqlalchemy import URL, Connection, Table, create_engine, event

from hustings_tournament.store import migrations
from hustings_tournament.store.database import Database
from hustings_tournament.store.failures import RefusalError, explained

_PRIVATE = 0o600
_SECONDS_TO_WAIT_FOR_A_LOCK = 10


class SQLite(Database):
    """A store in one file."""

    def __init__(self, path: Path) -> None:
        self.source = str(path)
        # Every route to the file must lead to the same locks.
        self._path = Path(os.path.realpath(path))
        self._claims: dict[str, IO[bytes]] = {}
        self._engine = create_engine(
            URL.create("sqlite", database=str(self._path)),
            connect_args={"timeout": _SECONDS_TO_WAIT_FOR_A_LOCK},
            max_overflow=-1,
            hide_parameters=True,
        )
        event.listen(self._engine, "connect", _configure)
        event.listen(self._engine, "begin", _begin)
        self._writer = self._engine.execution_options(writing=True)

    def prepare(self, *, create: bool) -> None:
        path = self._path
        with explained(self.source):
            if not create and not path.exists():
                raise RefusalError(f"{self.source}: there is no such store")
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Only a new file is opened here: closing one that SQLite has open would drop this process's locks on it.
            with suppress(FileExistsError):
                path.touch(_PRIVATE, exist_ok=False)
        with self.reading() as connection:
            behind = migrations.is_behind(connection, self.source, create=create)
        # A copied store may have lost its mode. Some disks have no modes, and only a file's owner may set one.
        for suffix in ("", "-wal", "-shm"):
            file = path.with_name(path.name + suffix)
            with suppress(OSError):
                file.chmod(file.stat().st_mode & _PRIVATE)
        with explained(self.source), self._engine.execution_options(isolation_level="AUTOCOMMIT").connect() as bare:
            bare.exec_driver_sql("PRAGMA journal_mode = WAL")
        if behind:
            with self.writing() as connection:
                migrations.upgrade(connection)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with explained(self.source), self._engine.begin() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with explained(self.source), self._writer.begin() as connection:
            yield connection

    def insert_many(self, connection: Connection, table: Table, rows: Sequence[tuple[object, ...]]) -> None:
        connection.exec_driver_sql(str(table.insert().compile(connection)), list(rows))

    def claim(self, name: str) -> bool:
        # The file is never removed, or else two runners could lock different files of the same name.
        digest = hashlib.sha256(name.encode()).hexdigest()[:16]
        path = self._path.with_name(f"{self._path.name}-{digest}.lock")
        with explained(self.source), ExitStack() as stack:
            file = stack.enter_context(os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT, _PRIVATE), "r+b"))
            try:
                _lock(file)
            except (BlockingIOError, PermissionError):
                return False
            stack.pop_all()
        self._claims[name] = file
        return True

    def release(self, name: str) -> None:
        if file := self._claims.pop(name, None):
            with file, suppress(OSError):
                _unlock(file)

    def has_lost(self, name: str) -> bool:
        return False

    def close(self) -> None:
        self._engine.dispose()
        for name in list(self._claims):
            self.release(name)


if sys.platform == "win32":
    import msvcrt

    def _lock(file: IO[bytes]) -> None:
        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)

    def _unlock(file: IO[bytes]) -> None:
        msvcrt.locking(file.fileno(), msvcrt.LK_UNLCK, 1)

else:
    import fcntl

    def _lock(file: IO[bytes]) -> None:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def _unlock(file: IO[bytes]) -> None:
        fcntl.flock(file, fcntl.LOCK_UN)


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

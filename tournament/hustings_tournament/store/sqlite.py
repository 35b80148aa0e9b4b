"""All that is particular to SQLite: its file, and the settings that make it durable."""

import sqlite3
from contextlib import suppress
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, create_engine, event

from hustings_tournament.store import migrations

_PRIVATE = 0o600
_SECONDS_TO_WAIT_FOR_A_LOCK = 10


def open_database(path: Path) -> Engine:
    """An engine on an up-to-date store, which is made if there is none. One that is refused is left as it was.

    A transaction that will write must have the execution option `writing`.
    """
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Only a new file is opened here: closing one that SQLite has open would drop this process's locks on it.
    with suppress(FileExistsError):
        path.touch(_PRIVATE, exist_ok=False)
    engine = create_engine(
        URL.create("sqlite", database=str(path.absolute())),
        connect_args={"timeout": _SECONDS_TO_WAIT_FOR_A_LOCK},
        hide_parameters=True,
    )
    event.listen(engine, "connect", _configure)
    event.listen(engine, "begin", _begin)
    try:
        _prepare(engine, path)
    except BaseException:
        engine.dispose()
        raise
    return engine


def _prepare(engine: Engine, path: Path) -> None:
    with engine.begin() as connection:
        behind = migrations.is_behind(connection, str(path))
    # A copied store may have lost its mode. Some disks have no modes, and only a file's owner may set one.
    for suffix in ("", "-wal", "-shm"):
        file = path.with_name(path.name + suffix)
        with suppress(OSError):
            file.chmod(file.stat().st_mode & _PRIVATE)
    with engine.execution_options(isolation_level="AUTOCOMMIT").connect() as connection:
        connection.exec_driver_sql("PRAGMA journal_mode = WAL")
    if behind:
        with engine.execution_options(writing=True).begin() as connection:
            migrations.upgrade(connection)


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA fullfsync = ON")


def _begin(connection: Connection) -> None:
    # The driver would leave reads and schema changes outside the transaction. And a writer takes its lock first,
    # because one that has already read fails at once, instead of waiting, if another has written since.
    options = connection.get_execution_options()
    if options.get("isolation_level") != "AUTOCOMMIT":
        connection.exec_driver_sql("BEGIN IMMEDIATE" if options.get("writing") else "BEGIN")

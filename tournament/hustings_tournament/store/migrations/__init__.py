"""Bringing a store's tables up to date. Each file in `versions` is one step, and never changes once released.

Alembic takes a fifth of a second to import, so only a store of an older schema is given to it.
"""

import threading
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from sqlalchemy import Column, Connection, MetaData, PrimaryKeyConstraint, String, Table, insert, inspect, select

from hustings_tournament.store.failures import DamageError, RefusalError
from hustings_tournament.store.schema import VERSION_TABLE, metadata

VERSIONS = ("0001", "0002", "0003", "0004", "0005")
"""Every version of the tables that there has been, oldest first."""
LATEST = VERSIONS[-1]

# As Alembic would make it.
_version = Table(
    VERSION_TABLE,
    MetaData(),
    Column("version_num", String(32)),
    PrimaryKeyConstraint("version_num", name=f"{VERSION_TABLE}_pkc"),
)
# Alembic keeps the migration under way in a global.
_ONE_AT_A_TIME = threading.Lock()


def version_of(connection: Connection, source: str, *, create: bool) -> str | None:
    """The version of a database's tables, or `None` for none. It only reads, and refuses one that we must not touch."""
    tables = inspect(connection).get_table_names()
    if VERSION_TABLE not in tables:
        if {"tournaments", "pairings", "periods"} <= set(tables):
            raise DamageError(source, f"the table {VERSION_TABLE} is missing")
        if tables:
            raise RefusalError(f"{source}: is another program's database; keep the store somewhere else")
        if not create:
            raise RefusalError(f"{source}: is empty; no tournament has been run there, or else it is damaged")
        return None
    version = connection.scalar(select(_version))
    if not (isinstance(version, str) and version.isdecimal() and version >= VERSIONS[0]):
        raise DamageError(source, "it does not say which format it has")
    if version not in VERSIONS:
        raise RefusalError(
            f"{source}: was written by a newer Hustings (schema {version}; this one reads up to {LATEST}); "
            "upgrade Hustings to open it"
        )
    return version


def make_tables(connection: Connection) -> None:
    """Makes those of the latest version, within the connection's transaction."""
    metadata.create_all(connection, checkfirst=False)
    _version.create(connection)
    connection.execute(insert(_version), {"version_num": LATEST})


def names_for_a_copy(version: str) -> Iterator[str]:
    """What to call a store as it was before an upgrade. Take the first that is free, so that no copy replaces one."""
    yield f"format_{int(version)}"
    yield from (f"format_{int(version)}_{number}" for number in count(2))


def run_steps(connection: Connection, last: str = "head") -> None:
    """Runs those that the database lacks, up to that version."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    with _ONE_AT_A_TIME:
        command.upgrade(config, last)

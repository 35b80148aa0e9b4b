"""Bringing a store's tables up to date. Each file in `versions` is one step, and never changes once released.

Alembic takes a fifth of a second to import, so only a store of an older schema is given to it.
"""

import threading
from pathlib import Path

from sqlalchemy import Column, Connection, MetaData, PrimaryKeyConstraint, String, Table, insert, inspect, select

from hustings_tournament.store.failures import RefusalError
from hustings_tournament.store.schema import VERSION_TABLE, metadata

VERSIONS = ("0001", "0002", "0003", "0004")
"""Every version of the tables that there has been, oldest first."""

# As Alembic would make it.
_version = Table(
    VERSION_TABLE,
    MetaData(),
    Column("version_num", String(32)),
    PrimaryKeyConstraint("version_num", name=f"{VERSION_TABLE}_pkc"),
)
# Alembic keeps the migration under way in a global.
_ONE_AT_A_TIME = threading.Lock()


def is_behind(connection: Connection, source: str, *, create: bool) -> bool:
    """Whether the database needs `upgrade`. It only reads, and refuses one that we must not touch."""
    version = _version_of(connection)
    if version is None and inspect(connection).get_table_names():
        raise RefusalError(f"{source}: is another program's database; keep the store somewhere else")
    if version is None and not create:
        raise RefusalError(f"{source}: is empty; no tournament has been run there")
    if version is not None and version not in VERSIONS:
        raise RefusalError(
            f"{source}: was written by a newer Hustings (schema {version}; this one reads up to {VERSIONS[-1]}); "
            "upgrade Hustings to open it"
        )
    return version != VERSIONS[-1]


def upgrade(connection: Connection) -> None:
    """Makes the tables, or brings them up to date, within the connection's transaction."""
    # Another process may have done so since `is_behind`.
    version = _version_of(connection)
    if version is None:
        metadata.create_all(connection, checkfirst=False)
        _version.create(connection)
        connection.execute(insert(_version), {"version_num": VERSIONS[-1]})
    elif version != VERSIONS[-1]:
        run_steps(connection)


def run_steps(connection: Connection, last: str = "head") -> None:
    """Runs those that the database lacks, up to that version."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    with _ONE_AT_A_TIME:
        command.upgrade(config, last)


def _version_of(connection: Connection) -> str | None:
    return connection.scalar(select(_version)) if inspect(connection).has_table(VERSION_TABLE) else None

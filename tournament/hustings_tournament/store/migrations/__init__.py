"""Bringing a store's tables up to date. Each file in `versions` is one step, and never changes once released."""

import threading
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, inspect

from hustings_tournament.store.failures import RefusalError
from hustings_tournament.store.schema import VERSION_TABLE

# Alembic keeps the migration under way in a global.
_ONE_AT_A_TIME = threading.Lock()


def formats() -> list[str]:
    """Every version of the tables that there has been, newest first."""
    return [step.revision for step in ScriptDirectory.from_config(_config()).walk_revisions()]


def is_behind(connection: Connection, source: str, *, create: bool) -> bool:
    """Whether the database needs `upgrade`. It only reads, and refuses one that we must not touch."""
    version = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE}).get_current_revision()
    known = formats()
    if version is None and inspect(connection).get_table_names():
        raise RefusalError(f"{source}: is another program's database; keep the store somewhere else")
    if version is None and not create:
        raise RefusalError(f"{source}: is empty; no tournament has been run there")
    if version is not None and version not in known:
        raise RefusalError(
            f"{source}: was written by a newer Hustings (schema {version}; this one reads up to {known[0]}); "
            "upgrade Hustings to open it"
        )
    return version != known[0]


def upgrade(connection: Connection) -> None:
    """Runs the steps that the database lacks, within the connection's transaction."""
    config = _config()
    config.attributes["connection"] = connection
    with _ONE_AT_A_TIME:
        command.upgrade(config, "head")


def _config() -> Config:
    config = Config()
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config

"""Bringing a store's tables up to date. Each file in `versions` is one step, and never changes once released."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, inspect

from hustings_tournament.store.failures import StoreError
from hustings_tournament.store.schema import VERSION_TABLE


def is_behind(connection: Connection, source: str) -> bool:
    """Whether the database needs `upgrade`. It only reads, and raises `StoreError` for one that we must not touch."""
    version = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE}).get_current_revision()
    known = [step.revision for step in ScriptDirectory.from_config(_config()).walk_revisions()]
    if version is None and inspect(connection).get_table_names():
        raise StoreError(f"{source}: is another program's database; move it, or keep the store somewhere else")
    if version is not None and version not in known:
        raise StoreError(
            f"{source}: was written by a newer Hustings (schema {version}; this one reads up to {known[0]}); "
            "upgrade Hustings to open it"
        )
    return version != known[0]


def upgrade(connection: Connection) -> None:
    """Runs the steps that the database lacks, within the connection's transaction."""
    config = _config()
    config.attributes["connection"] = connection
    command.upgrade(config, "head")


def _config() -> Config:
    config = Config()
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config

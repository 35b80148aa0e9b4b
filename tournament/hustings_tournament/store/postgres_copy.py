"""The way back from an upgrade on PostgreSQL: the store as it was, in a schema of its own."""

from sqlalchemy import Connection, MetaData, Table, func, insert, inspect, select, text

from hustings_tournament.store import migrations
from hustings_tournament.store.failures import RefusalError
from hustings_tournament.store.schema import VERSION_TABLE

_ROWS_AT_ONCE = 20_000
"""Keeps each statement far within its time limit."""
_SEARCH = text("SELECT set_config('search_path', :path, true)")


def keep_copy(connection: Connection, source: str, schema: str, version: str) -> str:
    """Copies the store within the connection's transaction, and returns the name of the copy's schema."""
    quoted, found = connection.dialect.identifier_preparer.quote_identifier, inspect(connection)
    stem = schema.encode()[:45].decode(errors="ignore")  # A name may have 63 bytes.
    names = (f"{stem}_{name}" for name in migrations.names_for_a_copy(version))
    copy = next(name for name in names if not found.get_table_names(name))
    if not found.has_schema(copy):
        if not connection.scalar(text("SELECT has_database_privilege(current_database(), 'CREATE')")):
            raise RefusalError(
                f"{source}: is not upgraded, since this user may not make a schema in which to keep it as it was; "
                f"have the database's owner run: CREATE SCHEMA {quoted(copy)} AUTHORIZATION "
                f"{quoted(connection.execute(text('SELECT current_user')).scalar_one())}"
            )
        connection.exec_driver_sql(f"CREATE SCHEMA {quoted(copy)}")
    path = connection.scalar(text("SHOW search_path"))
    connection.execute(_SEARCH, {"path": quoted(copy)})
    migrations.run_steps(connection, version)
    connection.execute(_SEARCH, {"path": path})
    tables = MetaData()
    tables.reflect(connection, schema=copy)
    for new in tables.sorted_tables:
        if new.name != VERSION_TABLE:
            _fill(connection, new, new.to_metadata(MetaData(), schema=schema))
            if "id" in new.c:
                sequence = func.pg_get_serial_sequence(f"{quoted(copy)}.{new.name}", "id")
                connection.execute(select(func.setval(sequence, func.max(new.c.id))))
    return copy


def _fill(connection: Connection, new: Table, old: Table) -> None:
    key = next((old.c[name] for name in ("id", "match_id", "number") if name in old.c), None)
    parts = [select(*old.c)]
    if key is not None:
        starts = range(0, (connection.scalar(select(func.max(key))) or 0) + 1, _ROWS_AT_ONCE)
        parts = [select(*old.c).where(key >= start, key < start + _ROWS_AT_ONCE) for start in starts]
    for part in parts:
        connection.execute(insert(new).from_select(old.c.keys(), part))

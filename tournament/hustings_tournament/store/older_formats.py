"""Reading a store of an older format as it is. Each format only adds tables, and columns that have a default."""

from typing import Any

from sqlalchemy import Column, Connection, DefaultClause, Dialect, Engine, event, inspect

from hustings_tournament.store.schema import metadata


def columns_by_table(connection: Connection) -> dict[str, list[str]]:
    """The names of those that the database has."""
    found = inspect(connection).get_multi_columns()
    return {table: [column["name"] for column in columns] for (_, table), columns in found.items()}


def stand_in_for_what_is_missing(engine: Engine, schema: str) -> None:
    """Gives each later connection temporary views, which hide the tables of their names and end with it."""
    with engine.connect() as connection:
        present = columns_by_table(connection)
    quoted = engine.dialect.identifier_preparer.quote_identifier
    views = []
    for name, table in metadata.tables.items():
        there = present.get(name, [])
        if any(column.name not in there for column in table.columns):
            columns = ", ".join(
                quoted(it.name) if it.name in there else f"{_default(it, engine.dialect)} AS {quoted(it.name)}"
                for it in table.columns
            )
            source = f"FROM {quoted(schema)}.{name}" if there else "WHERE 1 = 0"
            views.append(f"CREATE TEMP VIEW {name} AS SELECT {columns} {source}")

    def make_views(connection: Any, _record: object) -> None:
        for view in views:
            connection.execute(view)
        connection.commit()

    engine.dispose()
    event.listen(engine, "connect", make_views)


def _default(column: Column[Any], dialect: Dialect) -> str:
    value = f"'{column.server_default.arg}'" if isinstance(column.server_default, DefaultClause) else "NULL"
    # SQLite needs no type, and would take JSON for a kind of number.
    return value if dialect.name == "sqlite" else f"CAST({value} AS {column.type.compile(dialect)})"

"""The script that Alembic runs to migrate the connection that `upgrade` hands it."""

from alembic import context

from hustings_tournament.store.schema import VERSION_TABLE, metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    version_table=VERSION_TABLE,
    transactional_ddl=True,
)
context.run_migrations()

"""The processor time that each seat used."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    """Adds to the tables, and leaves every row as it is."""
    op.add_column("seats", sa.Column("cpu_seconds", sa.Double))

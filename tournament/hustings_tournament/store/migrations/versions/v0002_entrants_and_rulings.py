"""Bots' notes on their moves, and the hashes of the copies that they played from."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    """Adds to the tables, and leaves every row as it is."""
    op.add_column("replays", sa.Column("notes", sa.LargeBinary))
    op.add_column("seats", sa.Column("content_hash", sa.Text))

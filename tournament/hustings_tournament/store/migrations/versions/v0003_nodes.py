"""The node of a cluster on which each match was played."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    """Adds to the tables, and leaves every row as it is."""
    op.add_column("matches", sa.Column("node", sa.Text))

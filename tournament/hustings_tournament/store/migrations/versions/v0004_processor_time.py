"""Each seat's processor time, checksums, which tokens are preset, and how far each tournament has come."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    """Adds to the tables, and leaves every row as it is."""
    op.add_column("seats", sa.Column("cpu_seconds", sa.Double))
    for table in ("tournaments", "periods", "matches"):
        op.add_column(table, sa.Column("checksum", sa.BigInteger))
    op.add_column("tokens", sa.Column("preset", sa.Boolean))
    op.create_table(
        "progress",
        sa.Column("tournament_id", sa.Integer, sa.ForeignKey("tournaments.id"), primary_key=True),
        sa.Column("steps", sa.BigInteger, nullable=False),
    )

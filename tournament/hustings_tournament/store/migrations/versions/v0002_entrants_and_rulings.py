"""Bots' notes, the hashes of their copies, tokens' kinds, the log of rulings, and what a hold has revealed."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    """Adds to the tables, and leaves every row as it is."""
    op.add_column("replays", sa.Column("notes", sa.LargeBinary))
    op.add_column("seats", sa.Column("content_hash", sa.Text))
    op.add_column("tokens", sa.Column("kind", sa.Text, nullable=False, server_default="issued"))
    op.add_column("tournaments", sa.Column("revealed", sa.JSON, nullable=False, server_default="[]"))
    op.create_table(
        "rulings",
        sa.Column("tournament_id", sa.Integer, sa.ForeignKey("tournaments.id"), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("made", sa.DateTime(timezone=True), nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("after", sa.Integer, nullable=False),
        sa.Column("bot", sa.Text),
        sa.Column("reverses", sa.Integer),
        sa.Column("struck", sa.JSON, nullable=False),
        sa.Column("rematches", sa.JSON, nullable=False),
    )

"""Tournaments with their schedules and secrets, bots, tokens and matches."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    """Creates the tables."""
    moment = sa.DateTime(timezone=True)
    op.create_table(
        "tournaments",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, nullable=False, unique=True),
        sa.Column("definition", sa.Text, nullable=False),
        sa.Column("settings", sa.JSON, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("withdrawn", sa.JSON, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("created", moment, nullable=False),
        sa.Column("ended", moment),
    )
    op.create_table(
        "periods",
        sa.Column("tournament_id", sa.Integer, sa.ForeignKey("tournaments.id"), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("secret", sa.Text, nullable=False),
        sa.Column("began", moment, nullable=False),
        sa.Column("revealed", moment),
    )
    op.create_table(
        "runs",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("tournament_id", sa.Integer, sa.ForeignKey("tournaments.id"), nullable=False),
        sa.Column("began", moment, nullable=False),
        sa.Column("facts", sa.JSON, nullable=False),
    )
    op.create_table(
        "pairings",
        sa.Column("tournament_id", sa.Integer, primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("bots", sa.Text, nullable=False),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("deal", "attempt", "round", "period")),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_pairings_tournament_id_deal", "pairings", ["tournament_id", "deal"])
    op.create_table(
        "claims",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("holder", sa.Text, nullable=False),
    )
    op.create_table(
        "server_settings",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("value", sa.Text, nullable=False),
    )
    op.create_table(
        "bots",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, nullable=False, unique=True),
    )
    op.create_table(
        "tokens",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("digest", sa.Text, nullable=False, unique=True),
        sa.Column("bot_id", sa.Integer, sa.ForeignKey("bots.id")),
        sa.Column("created", moment, nullable=False),
        sa.Column("revoked", moment),
    )
    op.create_table(
        "matches",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("tournament_id", sa.Integer, sa.ForeignKey("tournaments.id"), nullable=False),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("number", "deal", "attempt", "round", "period")),
        sa.Column("started", moment, nullable=False),
        sa.Column("seconds", sa.Double, nullable=False),
        sa.Column("referee_lag", sa.Double, nullable=False),
    )
    op.create_index("ix_matches_tournament_id_number", "matches", ["tournament_id", "number"], unique=True)
    op.create_table(
        "seats",
        sa.Column("match_id", sa.Integer, sa.ForeignKey("matches.id"), primary_key=True),
        sa.Column("seat", sa.Integer, primary_key=True),
        sa.Column("bot_id", sa.Integer, sa.ForeignKey("bots.id"), nullable=False),
        sa.Column("rank", sa.Integer, nullable=False),
        sa.Column("score", sa.BigInteger),
        sa.Column("strikes", sa.Integer, nullable=False),
        sa.Column("forfeited", sa.Boolean, nullable=False),
        sa.Column("version", sa.Text, nullable=False),
        *(sa.Column(name, sa.JSON, nullable=False) for name in ("clock", "params", "faults", "outages")),
    )
    op.create_index("ix_seats_bot_id_match_id", "seats", ["bot_id", "match_id"])
    op.create_table(
        "replays",
        sa.Column("match_id", sa.Integer, sa.ForeignKey("matches.id"), primary_key=True),
        sa.Column("replay", sa.LargeBinary),
        sa.Column("move_seconds", sa.LargeBinary, nullable=False),
    )

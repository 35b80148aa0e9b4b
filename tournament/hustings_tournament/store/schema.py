"""The tables as they are now. Any change here needs a migration, and must suit PostgreSQL as well as SQLite."""

import zlib

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

VERSION_TABLE = "hustings_schema"
"""Alembic's, under a name that tells a store from another program's database."""


def checksum(text: str) -> int:
    """What the columns of that name hold. They are null in rows from before format 4."""
    return zlib.crc32(text.encode())


# A constraint needs a name before a migration can drop it.
metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)

tournaments = Table(
    "tournaments",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("definition", Text, nullable=False),
    Column("settings", JSON, nullable=False),
    Column("state", Text, nullable=False),
    Column("withdrawn", JSON, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("created", DateTime(timezone=True), nullable=False),
    Column("ended", DateTime(timezone=True)),
    Column("revealed", JSON, nullable=False, server_default="[]"),
    Column("checksum", BigInteger),
)

periods = Table(
    "periods",
    metadata,
    Column("tournament_id", ForeignKey(tournaments.c.id), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("secret", Text, nullable=False),
    Column("began", DateTime(timezone=True), nullable=False),
    Column("revealed", DateTime(timezone=True)),
    Column("checksum", BigInteger, default=lambda insert: checksum(insert.get_current_parameters()["secret"])),
)

progress = Table(
    "progress",
    metadata,
    Column("tournament_id", ForeignKey(tournaments.c.id), primary_key=True),
    Column("steps", BigInteger, nullable=False),
)

runs = Table(
    "runs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("tournament_id", ForeignKey(tournaments.c.id), nullable=False),
    Column("began", DateTime(timezone=True), nullable=False),
    Column("facts", JSON, nullable=False),
)

# It has no foreign key, which PostgreSQL would check once for each of a million rows.
pairings = Table(
    "pairings",
    metadata,
    Column("tournament_id", Integer, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("bots", Text, nullable=False),
    Column("deal", Integer, nullable=False),
    Column("attempt", Integer, nullable=False),
    Column("round", Integer, nullable=False),
    Column("period", Integer, nullable=False),
    Index(None, "tournament_id", "deal"),
    sqlite_with_rowid=False,
)

rulings = Table(
    "rulings",
    metadata,
    Column("tournament_id", ForeignKey(tournaments.c.id), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("made", DateTime(timezone=True), nullable=False),
    Column("reason", Text, nullable=False),
    Column("after", Integer, nullable=False),
    Column("bot", Text),
    Column("reverses", Integer),
    Column("struck", JSON, nullable=False),
    Column("rematches", JSON, nullable=False),
)

claims = Table(
    "claims",
    metadata,
    Column("name", Text, primary_key=True),
    Column("holder", Text, nullable=False),
)

server_settings = Table(
    "server_settings",
    metadata,
    Column("key", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

bots = Table(
    "bots",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
)

tokens = Table(
    "tokens",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("digest", Text, nullable=False, unique=True),
    Column("bot_id", ForeignKey(bots.c.id)),
    Column("created", DateTime(timezone=True), nullable=False),
    Column("revoked", DateTime(timezone=True)),
    Column("kind", Text, nullable=False, server_default="issued"),
    Column("preset", Boolean),
)

matches = Table(
    "matches",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("tournament_id", ForeignKey(tournaments.c.id), nullable=False),
    Column("number", Integer, nullable=False),
    Column("deal", Integer, nullable=False),
    Column("attempt", Integer, nullable=False),
    Column("round", Integer, nullable=False),
    Column("period", Integer, nullable=False),
    Column("started", DateTime(timezone=True), nullable=False),
    Column("seconds", Double, nullable=False),
    Column("referee_lag", Double, nullable=False),
    Column("node", Text),
    Column("checksum", BigInteger),
    Index(None, "tournament_id", "number", unique=True),
)

seats = Table(
    "seats",
    metadata,
    Column("match_id", ForeignKey(matches.c.id), primary_key=True),
    Column("seat", Integer, primary_key=True),
    Column("bot_id", ForeignKey(bots.c.id), nullable=False),
    Column("rank", Integer, nullable=False),
    Column("score", BigInteger),
    Column("strikes", Integer, nullable=False),
    Column("forfeited", Boolean, nullable=False),
    Column("version", Text, nullable=False),
    Column("clock", JSON, nullable=False),
    Column("params", JSON, nullable=False),
    Column("faults", JSON, nullable=False),
    Column("outages", JSON, nullable=False),
    Column("content_hash", Text),
    Column("cpu_seconds", Double),
    Index(None, "bot_id", "match_id"),
)

# The bulk of a match, kept apart so that listing matches does not read it.
replays = Table(
    "replays",
    metadata,
    Column("match_id", ForeignKey(matches.c.id), primary_key=True),
    Column("replay", LargeBinary),
    Column("move_seconds", LargeBinary, nullable=False),
    Column("notes", LargeBinary),
)

submissions = Table(
    "submissions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("tournament_id", ForeignKey(tournaments.c.id), nullable=False),
    Column("bot_id", ForeignKey(bots.c.id), nullable=False),
    Column("number", Integer, nullable=False),
    Column("version", Integer, nullable=False),
    Column("origin", Text, nullable=False),
    Column("received", DateTime(timezone=True), nullable=False),
    Column("label", Text, nullable=False),
    Column("content_hash", Text, nullable=False),
    Column("size", BigInteger, nullable=False),
    Column("state", Text, nullable=False),
    Column("checked", DateTime(timezone=True)),
    Column("reason", Text, nullable=False),
    Column("kept", Boolean, nullable=False),
    Column("build", Text),
    Column("rating", JSON),
    Column("log", LargeBinary, nullable=False),
    Index(None, "tournament_id", "bot_id", "number", unique=True),
)

"""What every group of queries builds on."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cache
from typing import Any

from sqlalchemy import Connection, Table, bindparam, insert, select, update

from hustings.errors import quote
from hustings_tournament.store.database import Database
from hustings_tournament.store.failures import ClaimLostError, DamageError, RefusalError
from hustings_tournament.store.rows import in_utc
from hustings_tournament.store.schema import bots, progress, tournaments
from hustings_tournament.store.witness import Witness

# These are asked for every match, and it takes longer to build a statement than to run it.
_TOURNAMENT_NAME = select(tournaments.c.name).filter_by(id=bindparam("id"))
_BOT_ID = select(bots.c.id).filter_by(name=bindparam("name"))
_STEPS = select(*tournaments.c["name", "created"], progress.c.steps).outerjoin(progress)
_STEPS = _STEPS.where(tournaments.c.id == bindparam("id"))
_STEP = update(progress).filter_by(tournament_id=bindparam("id")).values(steps=progress.c.steps + bindparam("more"))
inserting = cache(insert)


class Queries:
    """Holds the database."""

    def __init__(self, database: Database, witness: Witness | None = None) -> None:
        self._database, self._witness = database, witness

    @contextmanager
    def _changing(self, tournament_id: int) -> Iterator[Connection]:
        """A transaction that writes to a tournament, which must exist and must not have gone to another runner."""
        with self._database.writing() as database:
            name = database.scalar(_TOURNAMENT_NAME, {"id": tournament_id})
            if name is None:
                raise self._refusal(f"has no tournament with the id {tournament_id}")
            self._check_claim(name)
            yield database
            step = take_steps(database, tournament_id) if self._witness else None
        if self._witness and step:
            self._witness.note_steps(*step)

    def _check_claim(self, name: str) -> None:
        if self._database.has_lost(name):
            raise ClaimLostError(
                f"{self._database.source}: another runner took {quote(name)} while this one was cut off from the store"
            )

    def _damage(self, sign: str) -> DamageError:
        self._database.distrust()
        return DamageError(self._database.source, sign)

    def _refusal(self, reason: str) -> RefusalError:
        return RefusalError(f"{self._database.source}: {reason}")


def steps_of(database: Connection, tournament_id: int) -> tuple[str, int]:
    """What a witness calls a tournament, and how many changes to it have been witnessed."""
    row = database.execute(_STEPS, {"id": tournament_id}).one()
    return hashlib.sha256(f"{in_utc(row.created).isoformat()} {row.name}".encode()).hexdigest()[:16], row.steps or 0


def take_steps(database: Connection, tournament_id: int, steps: int = 1) -> tuple[str, int]:
    """Adds to a tournament's count, and returns what `steps_of` does."""
    if not database.execute(_STEP, {"id": tournament_id, "more": steps}).rowcount:
        database.execute(inserting(progress), {"tournament_id": tournament_id, "steps": steps})
    return steps_of(database, tournament_id)


def bot_id(database: Connection, name: str) -> int:
    """A bot joins the server with its first token or match."""
    found: int | None = database.scalar(_BOT_ID, {"name": name})
    return found or insert_row(database, bots, {"name": name})


def insert_row(database: Connection, table: Table, row: Mapping[str, Any]) -> int:
    """Returns the new row's id. Unlike RETURNING, this works on SQLite before 3.35."""
    key = database.execute(inserting(table), row).inserted_primary_key
    assert key is not None
    return int(key.id)


def could_be_stored(text: str) -> bool:
    """Whether a name from outside can be put to a database, which fails on these characters instead of finding none."""
    return not any(character == "\0" or "\ud800" <= character <= "\udfff" for character in text)


def now() -> datetime:
    """The present time, in UTC."""
    return datetime.now(UTC)

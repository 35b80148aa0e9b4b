"""The store as a whole: opening it, claiming a tournament, and closing it."""

import os
import re
from pathlib import Path
from typing import Self

from hustings_tournament.store.database import Database
from hustings_tournament.store.failures import RefusalError
from hustings_tournament.store.queries.matches import MatchQueries
from hustings_tournament.store.queries.rulings import RulingQueries
from hustings_tournament.store.queries.schedule import ScheduleQueries
from hustings_tournament.store.queries.server import ServerQueries
from hustings_tournament.store.queries.tournaments import TournamentQueries
from hustings_tournament.store.sqlite import SQLite

_POSTGRESQL = re.compile(r"\s*postgres(?:ql)?(?:\+\w+)?://(.*?)\s*", re.IGNORECASE | re.DOTALL)
# One letter before a colon is a Windows drive.
_MEANT_FOR_A_SERVER = re.compile(
    r"^\s*[a-z][\w+:]+:/|(^|\s)(host|dbname|password)\s*=|^[^/\\]{2,}:[^/\\]*@", re.IGNORECASE
)


class Store(TournamentQueries, ScheduleQueries, MatchQueries, RulingQueries, ServerQueries):
    """A server's tournaments, matches and tokens. Any thread may use it.

    Each method blocks, is one transaction, and is on the disk when it returns. Any may raise `StoreError`, having done
    all of its work or none, and can then be called again. Only a `RefusalError` is sure to come again.
    """

    @classmethod
    def open(cls, place: str | os.PathLike[str], *, create: bool = True) -> Self:
        """Opens an SQLite file or a `postgresql://` URL, and brings its tables up to date.

        A file, its folder and the tables are made if they are missing, unless `create` is false.
        """
        database = _database_at(os.fspath(place))
        try:
            database.prepare(create=create)
        except BaseException:
            database.close()
            raise
        return cls(database)

    @property
    def source(self) -> str:
        """Its path, or its URL without the password."""
        return self._database.source

    def claim(self, name: str) -> bool:
        """Takes the sole right to run the tournament of that name, which need not exist yet.

        False if it is taken, even by this store. It lasts until `release`, `close` or the death of the process. If a
        rival takes it while PostgreSQL is out of reach, each write to that tournament raises `ClaimLostError`.
        """
        return self._database.claim(name)

    def release(self, name: str) -> None:
        """Gives up a claim, if this store has it. It never fails."""
        self._database.release(name)

    def close(self) -> None:
        """Lets go of the database and of every claim."""
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _database_at(place: str) -> Database:
    if url := _POSTGRESQL.fullmatch(place):
        try:
            from hustings_tournament.store.postgres import PostgreSQL
        except ImportError as error:
            raise RefusalError(
                "a PostgreSQL store needs psycopg; install it with: pip install 'hustings[postgres]'"
            ) from error
        return PostgreSQL(f"postgresql://{url[1]}")
    if _MEANT_FOR_A_SERVER.search(place):
        # It is not repeated, since it may hold a password.
        raise RefusalError("a store is the path of an SQLite file, or a URL like postgresql://user@host:5432/database")
    return SQLite(Path(place))

"""The store as a whole: opening it, claiming a tournament, and closing it."""

import logging
import os
import re
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from hustings.errors import quote
from hustings.phrases import counted
from hustings_tournament.store import damage
from hustings_tournament.store.database import Database
from hustings_tournament.store.failures import RefusalError, StoreError
from hustings_tournament.store.queries.matches import MatchQueries
from hustings_tournament.store.queries.restoring import RestoringQueries
from hustings_tournament.store.queries.rulings import RulingQueries
from hustings_tournament.store.queries.schedule import ScheduleQueries
from hustings_tournament.store.queries.server import ServerQueries
from hustings_tournament.store.queries.submissions import SubmissionQueries
from hustings_tournament.store.queries.tournaments import TournamentQueries
from hustings_tournament.store.sqlite import SQLite
from hustings_tournament.store.witness import Witness

_log = logging.getLogger("hustings")

_POSTGRESQL = re.compile(r"\s*postgres(?:ql)?(?:\+\w+)?://(.*?)\s*", re.IGNORECASE | re.DOTALL)
# One letter before a colon is a Windows drive.
_MEANT_FOR_A_SERVER = re.compile(
    r"^\s*[a-z][\w+:]+:/|(^|\s)(host|dbname|password)\s*=|^[^/\\]{2,}:[^/\\]*@", re.IGNORECASE
)


class Store(
    TournamentQueries, ScheduleQueries, MatchQueries, RulingQueries, ServerQueries, SubmissionQueries, RestoringQueries
):
    """A server's tournaments, matches and tokens. Any thread may use it.

    Each method blocks, is one transaction, and is on the disk when it returns. Any may raise `StoreError`, having done
    all of its work or none, and can then be called again. Only a `RefusalError` is sure to come again.
    """

    _warn: Callable[[str], object]

    @classmethod
    def open(
        cls,
        place: str | os.PathLike[str],
        *,
        create: bool = True,
        witness: Witness | None = None,
        warn: Callable[[str], object] = _log.warning,
    ) -> Self:
        """Opens an SQLite file or a `postgresql://` URL to write, and brings its tables up to date, keeping a copy.

        A file, its folder and the tables are made if they are missing, unless `create` is false. With a `witness`, a
        store that was restored brings back no token and no card. `warn` is told of that, and of an upgrade.
        """
        store = cls(_database_at(os.fspath(place)), witness)
        store._warn = warn
        with ExitStack() as on_failure:
            on_failure.enter_context(store)
            if copy := store._database.prepare(create=create):
                warn(f"{store.source} has been upgraded; for going back to the older Hustings, it is kept in {copy}")
            for folder in witness.silent if witness else ():
                with suppress(StoreError), cls.read(folder / Path(place).name, check=False) as set_aside:
                    store._learn_from(set_aside)
            if revoked := store._revoke_again():
                warn(f"{store.source} seems to be a backup; {counted(revoked, 'token')} revoked since will not work")
            on_failure.pop_all()
        return store

    @classmethod
    def read(cls, place: str | os.PathLike[str], *, check: bool = True) -> Self:
        """Opens a store of any format only to read, and leaves it as it is.

        It is checked for damage, unless `check` is false because the caller's server has done that.
        """
        store = cls(_database_at(os.fspath(place)))
        with ExitStack() as on_failure:
            on_failure.enter_context(store)
            store._database.prepare_to_read(check=check)
            on_failure.pop_all()
        return store

    @property
    def source(self) -> str:
        """The store's path, or its URL without the password."""
        return self._database.source

    def claim(self, name: str) -> bool:
        """Takes the sole right to run the tournament of that name, which need not exist yet.

        False if it is taken, even by this store. It lasts until `release`, `close` or the death of the process. If a
        rival takes it while PostgreSQL is out of reach, each write to that tournament raises `ClaimLostError`.
        """
        if not self._database.claim(name):
            return False
        with ExitStack() as on_failure:
            on_failure.callback(self.release, name)
            if period := self._deal_afresh_if_restored(name):
                self._warn(
                    f"{quote(name)} seems to have been restored from a backup or moved, so what is left is dealt from "
                    f"a new secret; publish its hash, {period.number}={period.secret.commitment}"
                )
            on_failure.pop_all()
        return True

    def check(self, tournament_id: int) -> None:
        """Reads every match of a tournament, and raises `DamageError` unless each is as it was written."""
        with self._database.reading() as database:
            sign = damage.in_matches(database, tournament_id)
        if sign:
            raise self._damage(sign)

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

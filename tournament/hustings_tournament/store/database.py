"""What the store needs of a database, which SQLite and PostgreSQL each provide in their own way."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager

from sqlalchemy import Connection, Table, select

from hustings.errors import quote
from hustings_tournament.store.failures import RefusalError
from hustings_tournament.store.schema import tournaments


class Database(ABC):
    """Any thread may use it. Every failure, within a transaction too, comes out as a `StoreError`."""

    source: str
    """Its name in messages, which holds no password."""
    _may_write = True

    @abstractmethod
    def prepare(self, *, create: bool) -> str | None:
        """Makes the tables or brings them up to date. A database that is refused or damaged is left as it was.

        After an upgrade it returns where the store is kept as it was before.
        """

    @abstractmethod
    def prepare_to_read(self, *, check: bool) -> None:
        """Changes nothing, now or later. Older tables are read as if they were up to date."""

    @abstractmethod
    def distrust(self) -> None:
        """Damage has been found, so whoever opens it next must not rely on an earlier check. It never fails."""

    @abstractmethod
    def reading(self) -> AbstractContextManager[Connection]:
        """A transaction that sees one moment throughout, and holds up no writer."""

    @abstractmethod
    def writing(self) -> AbstractContextManager[Connection]:
        """A transaction beside which no other writes, in any process."""

    @abstractmethod
    def insert_many(self, connection: Connection, table: Table, rows: Sequence[tuple[object, ...]]) -> None:
        """Adds whole rows of numbers and text by the database's quickest way."""

    @abstractmethod
    def claim(self, name: str) -> bool:
        """Takes a lock that ends with the process, unless it is taken."""

    @abstractmethod
    def release(self, name: str) -> None:
        """Gives up a claim, if there is one. It never fails."""

    @abstractmethod
    def has_lost(self, name: str) -> bool:
        """Within `writing`: whether someone else has taken a claim that was never released."""

    @abstractmethod
    def close(self) -> None:
        """Gives up every claim and connection."""

    def _check_writable(self) -> None:
        if not self._may_write:
            raise RefusalError(f"{self.source}: was opened only to be read")

    def _check_unused(self, connection: Connection) -> None:
        """Refuses to upgrade the tables under a runner of an older Hustings, which could then no longer read them."""
        for name in connection.scalars(select(tournaments.c.name)).all():
            if self._is_claimed(connection, name):
                raise RefusalError(
                    f"{self.source}: is not upgraded, since an older Hustings is playing {quote(name)} from it; "
                    "stop that one first, or use it for this command"
                )

    @abstractmethod
    def _is_claimed(self, connection: Connection, name: str) -> bool:
        """Within `writing`: whether another process holds that claim."""

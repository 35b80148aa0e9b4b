"""A store on a PostgreSQL server, with claims as advisory locks.

The locks belong to the one connection that makes every write, so nothing can be written under a claim that has lapsed.
A new connection takes them again, and the `claims` table tells it whether a rival has held one in between.
"""

import hashlib
import secrets
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from sqlalchemy import Connection, Engine, Table, create_engine, delete, insert, select, text

from hustings.errors import quote
from hustings_tournament.store import damage, migrations
from hustings_tournament.store.database import Database
from hustings_tournament.store.failures import DamageError, RefusalError, StoreError
from hustings_tournament.store.older_formats import stand_in_for_what_is_missing
from hustings_tournament.store.postgres_copy import keep_copy
from hustings_tournament.store.postgres_link import PostgresLink
from hustings_tournament.store.schema import claims

_MATCHES_TO_CHECK = 1000
"""At each opening. The server looks after its own files, so the rest are checked only as they are read."""
_END_OWN_OLD_SESSIONS = text(
    "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
    "WHERE application_name = :holder AND usename = session_user AND pid <> pg_backend_pid()"
)


class PostgreSQL(Database):
    """A store in the current schema of one database."""

    def __init__(self, url: str) -> None:
        self._link = PostgresLink(url)
        self.source = self._link.source
        self._holder = f"hustings {secrets.token_hex(8)}"
        self._reader = self._engine("hustings", "REPEATABLE READ", pool_size=4, max_overflow=-1)
        self._writer = self._engine(self._holder, "READ COMMITTED", pool_size=1, max_overflow=0)
        self._turn = threading.RLock()
        self._schema = ""
        self._claimed: set[str] = set()
        self._lost: set[str] = set()

    def prepare(self, *, create: bool) -> str | None:
        if self._examine(create=create, check=True) == migrations.LATEST:
            return None
        with self.writing() as connection:
            # Another process may have been quicker.
            version = migrations.version_of(connection, self.source, create=create)
            if version is None:
                migrations.make_tables(connection)
            elif version != migrations.LATEST:
                self._check_unused(connection)
                copy = keep_copy(connection, self.source, self._schema, version)
                migrations.run_steps(connection)
                return f"the schema {copy}"
        return None

    def prepare_to_read(self, *, check: bool) -> None:
        self._may_write = False
        if self._examine(create=False, check=check) != migrations.LATEST:
            with self._link.explained():
                stand_in_for_what_is_missing(self._reader, self._schema)

    def distrust(self) -> None:
        """No check is remembered."""

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._link.explained(), self._reader.begin() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self._session() as connection:
            connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": self._key("writing")})
            yield connection

    def insert_many(self, connection: Connection, table: Table, rows: Sequence[tuple[object, ...]]) -> None:
        driver = connection.connection.driver_connection
        assert driver is not None
        statement = f"COPY {table.name} ({', '.join(table.columns.keys())}) FROM STDIN"
        with driver.cursor() as cursor, cursor.copy(statement) as copy:
            for row in rows:
                copy.write_row(row)

    def claim(self, name: str) -> bool:
        with self._turn:
            if name in self._claimed or name in self._lost:
                return False
            with self._session() as connection:
                if not self._lock(connection, name):
                    return False
                connection.execute(delete(claims).filter_by(name=name))
                connection.execute(insert(claims), {"name": name, "holder": self._holder})
            self._claimed.add(name)
        return True

    def release(self, name: str) -> None:
        with self._turn:
            self._lost.discard(name)
            self._claimed.discard(name)
            # If this fails the lock has gone with its connection, or goes at the next write.
            with suppress(StoreError), self._session():
                pass

    def has_lost(self, name: str) -> bool:
        return name in self._lost

    def close(self) -> None:
        with self._turn:
            # The server frees a closed connection's locks only a moment later.
            if self._claimed:
                self._claimed.clear()
                with suppress(StoreError), self._session():
                    pass
            self._writer.dispose()
            self._reader.dispose()

    def _is_claimed(self, connection: Connection, name: str) -> bool:
        ask = text("SELECT pg_try_advisory_xact_lock(:key)")
        return not connection.scalar(ask, {"key": self._key(f"claim {name}")})

    def _examine(self, *, create: bool, check: bool) -> str | None:
        with self.reading() as connection:
            self._schema, encoding = connection.execute(
                text("SELECT current_schema(), current_setting('server_encoding')")
            ).one()
            if encoding not in ("UTF8", "SQL_ASCII"):
                raise RefusalError(f"{self.source}: its encoding, {encoding}, cannot hold every name; make it UTF8")
            version = migrations.version_of(connection, self.source, create=create)
            if version and check and (sign := damage.in_tables(connection, version, latest=_MATCHES_TO_CHECK)):
                raise DamageError(self.source, sign)
        return version

    def _engine(self, application: str, isolation: str, **pool: int) -> Engine:
        return create_engine(
            "postgresql+psycopg://",
            creator=lambda: self._link.connect(application),
            isolation_level=isolation,
            pool_pre_ping=True,
            hide_parameters=True,
            use_native_hstore=False,
            **pool,
        )

    @contextmanager
    def _session(self) -> Iterator[Connection]:
        """A transaction on the writing connection, which holds the lock of each claim and no other."""
        self._check_writable()
        with self._turn, self._link.explained(), self._writer.begin() as connection:
            if "locked" not in connection.info:
                # The server may not have noticed that the last connection is dead, and would keep its locks.
                connection.execute(_END_OWN_OLD_SESSIONS, {"holder": self._holder})
                connection.info["locked"] = set()
            for name in self._claimed - connection.info["locked"]:
                self._take_again(connection, name)
            for name in connection.info["locked"] - self._claimed:
                connection.execute(text("SELECT pg_advisory_unlock(:key)"), {"key": self._key(f"claim {name}")})
                connection.info["locked"].remove(name)
            yield connection

    def _take_again(self, connection: Connection, name: str) -> None:
        try:
            locked = self._lock(connection, name)
            holder = connection.scalar(select(claims.c.holder).filter_by(name=name))
        except BaseException:
            # A lock whose holder has not been checked must not pass for a claim.
            connection.invalidate()
            raise
        if holder != self._holder:
            self._claimed.remove(name)
            self._lost.add(name)
        elif not locked:
            raise StoreError(f"{self.source}: the claim on {quote(name)} cannot be taken again yet")

    def _lock(self, connection: Connection, name: str) -> bool:
        locked = connection.scalar(text("SELECT pg_try_advisory_lock(:key)"), {"key": self._key(f"claim {name}")})
        if locked:
            connection.info["locked"].add(name)
        return bool(locked)

    def _key(self, purpose: str) -> int:
        """Advisory locks are shared by a whole database, in which each schema may be a store."""
        return int.from_bytes(hashlib.sha256(f"hustings {self._schema} {purpose}".encode()).digest()[:8], signed=True)

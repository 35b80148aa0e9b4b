"""Reaching a PostgreSQL server: its URL, connections that cannot hang, and its failures in plain words."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import psycopg
from psycopg.abc import PQGen
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy.exc import DBAPIError

from hustings_tournament.store.failures import DamageError, RefusalError, StoreError

_T = TypeVar("_T")

OLDEST_SERVER = 14
"""The first that can wait for a session to end, as taking a claim again needs."""
STATEMENT_SECONDS = 30.0
SILENCE_SECONDS = 35.0
"""For a server that does not even say that a statement has timed out."""

# A URL may override these. Either end gives up on a peer that has vanished within half a minute.
_DEFAULTS = {
    "connect_timeout": 10,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
}
_SESSION = {
    "tcp_keepalives_idle": "10",
    "tcp_keepalives_interval": "5",
    "tcp_keepalives_count": "3",
    "tcp_user_timeout": "25s",
    "idle_in_transaction_session_timeout": "60s",
    "extra_float_digits": "3",
    "DateStyle": "ISO",
}
_AT_SIGN_OUT_OF_PLACE = re.compile(r"postgresql://.*[/?@].*@", re.DOTALL)
_CAUSES: dict[str | None, str] = {
    "53100": "the database server's disk is full; free some space",
    "25006": "cannot be written: the database is read-only",
    "57014": "the database took too long to answer; it may be overloaded, or locked by another program",
}
_SIGNS_OF_DAMAGE: dict[str | None, str] = {
    "XX001": "the server finds its data corrupt",
    "XX002": "the server finds an index corrupt",
    "42P01": "a table is missing",
}


class PostgresLink:
    """One server's URL. Its password shows in no message."""

    def __init__(self, url: str) -> None:
        try:
            # Part of such a password would be taken for the host or the database, which messages do show.
            if _AT_SIGN_OUT_OF_PLACE.match(url):
                raise ValueError
            self._parts: dict[str, Any] = conninfo_to_dict(url)
            if not re.fullmatch(r"[\d,]*", str(self._parts.get("port", ""))):
                raise ValueError
        except (psycopg.Error, ValueError):
            raise RefusalError(
                "the store's URL cannot be read; write it like postgresql://user:password@host:5432/database, "
                "and within a part spell @ as %40, / as %2F, ? as %3F, & as %26, % as %25 and a space as %20"
            ) from None
        user, host, port, name = (self._parts.get(key, "") for key in ("user", "host", "port", "dbname"))
        self.source = f"postgresql://{user}{'@' if user else ''}{host}{':' if port else ''}{port}/{name}"

    def connect(self, application: str) -> psycopg.Connection[Any]:
        """A new connection, on which a commit is on the server's disk when it returns."""
        parts: dict[str, Any] = {**_DEFAULTS, **self._parts, "client_encoding": "utf8", "application_name": application}
        connection = _Impatient.connect(**parts)
        try:
            if (major := connection.info.server_version // 10_000) < OLDEST_SERVER:
                raise RefusalError(
                    f"{self.source}: the server is PostgreSQL {major}, which is too old; "
                    f"Hustings needs {OLDEST_SERVER} or later, so upgrade it, or leave out --store to use SQLite"
                )
            session = {**_SESSION, "statement_timeout": f"{STATEMENT_SECONDS * 1000:.0f}"}
            connection.execute(
                "SELECT set_config(name, value, false) FROM unnest(%s::text[], %s::text[]) AS wanted (name, value)",
                [list(session), list(session.values())],
            )
            connection.execute(
                "SELECT set_config('synchronous_commit', 'on', false) "
                "WHERE current_setting('synchronous_commit') = 'off'"
            )
            connection.commit()
        except BaseException:
            connection.close()
            raise
        return connection

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turns a failure of the server or the network into a `StoreError`."""
        try:
            yield
        except (DBAPIError, psycopg.Error) as error:
            # The server's own details may quote a row, and so a secret.
            cause = getattr(error, "orig", error)
            if sign := _SIGNS_OF_DAMAGE.get(getattr(cause, "sqlstate", None)):
                raise DamageError(self.source, sign) from None
            raise StoreError(f"{self.source}: {_cause(cause)}") from None


def _cause(error: BaseException) -> str:
    state = getattr(error, "sqlstate", None)
    said = str(error).strip().partition("\n")[0]
    if state in _CAUSES:
        return _CAUSES[state]
    if isinstance(error, psycopg.OperationalError):
        return f"cannot reach the database: {' '.join(said.rpartition('failed: ')[2].removeprefix('FATAL:').split())}"
    return f"the database refused: {said}"


class _Impatient(psycopg.Connection[Any]):
    """A frozen server's machine still answers keepalives, so only a clock on this side can end the wait."""

    def wait(self, gen: PQGen[_T], *args: Any, **kwargs: Any) -> _T:
        return super().wait(self._until_silent(gen), *args, **kwargs)

    def _until_silent(self, steps: PQGen[_T]) -> PQGen[_T]:
        heard = time.monotonic()
        try:
            wanted = next(steps)
            while True:
                # psycopg wakes this several times a second, with nothing ready if the server is silent.
                ready = yield wanted
                if ready:
                    heard = time.monotonic()
                elif time.monotonic() - heard > SILENCE_SECONDS:
                    self.pgconn.finish()
                    raise psycopg.OperationalError("it has stopped answering")
                wanted = steps.send(ready)
        except StopIteration as end:
            result: _T = end.value
            return result

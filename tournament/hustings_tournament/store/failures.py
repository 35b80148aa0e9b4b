"""Why the store could not do as it was asked, in plain words."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import DBAPIError

LOCKED = "is locked by another program; close that one"
_FULL = "the disk is full; free some space"
_READ_ONLY = "cannot be written: it or its folder is read-only; allow writing, or keep the store somewhere else"
_NOT_A_FOLDER = "cannot be made, because part of its path is a file and not a folder"

# By the start of SQLite's name for the error, or by the system's number for it.
_SQLITE_CAUSES = {
    "SQLITE_FULL": _FULL,
    "SQLITE_READONLY": _READ_ONLY,
    "SQLITE_NOTADB": "is not a database, or is damaged at its start; restore it from a backup, or move it away",
    "SQLITE_CANTOPEN": "cannot be opened; it must be a file that you may write, in a folder that you may write",
    "SQLITE_BUSY": LOCKED,
    "SQLITE_IOERR": "the disk failed to read or write it; check that it is attached and has free space",
}
# These have no name of their own.
_SIGNS_OF_DAMAGE = (
    "no such table",
    "no such column",
    "Could not decode to UTF-8",
    "unsupported file format",
    "string or blob too big",
)
_SYSTEM_CAUSES: dict[int | None, str] = {
    errno.ENOSPC: _FULL,
    errno.EDQUOT: _FULL,
    errno.EACCES: _READ_ONLY,
    errno.EROFS: _READ_ONLY,
    errno.EEXIST: _NOT_A_FOLDER,
    errno.ENOTDIR: _NOT_A_FOLDER,
}


class StoreError(Exception):
    """The store failed or refused. The message names it and the cause, and never holds a secret or a token."""


class DamageError(StoreError):
    """Some of what was stored is lost or changed, so none of it can be taken for the whole."""

    def __init__(self, source: str, sign: str) -> None:
        super().__init__(source, sign)

    def __str__(self) -> str:
        return "{}: is damaged ({}); restore it from a backup".format(*self.args)


class RefusalError(StoreError):
    """The store works, but will not do this, so trying again does not help."""


class NoSuchMatchError(RefusalError):
    """No match of that number has ended."""


class ClaimLostError(RefusalError):
    """Another runner took the tournament while this one was cut off from the database."""


@contextmanager
def explained(source: str) -> Iterator[None]:
    """Turns a failure of SQLite or the disk into a `StoreError`."""
    try:
        yield
    except DBAPIError as error:
        name = getattr(error.orig, "sqlite_errorname", "")
        if name.startswith("SQLITE_CORRUPT") or str(error.orig).startswith(_SIGNS_OF_DAMAGE):
            # SQLite's own words may quote a row, and so a secret.
            raise DamageError(source, "SQLite cannot make sense of part of it") from None
        causes = (cause for prefix, cause in _SQLITE_CAUSES.items() if name.startswith(prefix))
        raise StoreError(f"{source}: {next(causes, f'the database refused: {error.orig}')}") from error
    except OSError as error:
        raise StoreError(f"{source}: {_SYSTEM_CAUSES.get(error.errno, error.strerror)}") from error

"""A writer's turn at an SQLite store, and the note that each leaves for the next.

SQLite's own lock is given up before the checkpoint that may follow a commit. If another connection commits just then,
versions before 3.51.3 can corrupt the file: see sqlite.org/wal.html#walresetbug. A turn lasts until the commit has
returned, so no write ever meets a checkpoint. The checkpoint at closing needs none, since it locks everyone out.
"""

from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple, Self

from hustings_tournament.store.failures import DamageError

_NOTE_BYTES = 128


class FileState(NamedTuple):
    """What changes when a file is written, cut or replaced."""

    size: int = 0
    inode: int = 0
    modified: int = 0

    @classmethod
    def of(cls, path: Path) -> Self:
        """The state of a file, which is all zeros if it is missing."""
        try:
            found = path.stat()
        except OSError:
            return cls()
        return cls(found.st_size, found.st_ino, found.st_mtime_ns)


class WriteTurn:
    """One writer's turn. A note in the locked file says how the store's file stood when it was last known sound."""

    def __init__(self, locked: IO[bytes], store: Path) -> None:
        self._locked, self._store = locked, store
        self._note = b""
        """Empty unless it is true of the file."""
        self.is_trusted = False
        """Whether the file was found sound, and nothing but Hustings has changed it since."""
        self.last_match = 0
        """The id of the last match that was committed to this very file or its log, if that is known."""
        with suppress(OSError, ValueError):
            note = locked.read(_NOTE_BYTES).strip()
            *state, last_match = map(int, note.split())
            if tuple(state) == self.state():
                self._note, self.is_trusted, self.last_match = note, True, last_match

    def state(self) -> FileState:
        """How the store's file stands now."""
        return FileState.of(self._store)

    def vouch(self) -> None:
        """The file has been found sound."""
        self.is_trusted = True

    def doubt(self) -> None:
        """The file has been found damaged."""
        self.is_trusted = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        numbers = (*self.state(), self.last_match) if self.is_trusted and not isinstance(error, DamageError) else ()
        note = " ".join(map(str, numbers)).encode()
        if note != self._note:
            with suppress(OSError):  # A note that is lost only costs a check.
                self._locked.seek(0)
                self._locked.write(note.ljust(_NOTE_BYTES))

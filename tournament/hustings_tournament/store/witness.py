"""What a machine remembers of a store outside it, so that a restored backup can be told from the store it replaced."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from hustings_tournament.store.file_locks import open_private

FOLDER = "witness"
_REVOKED = "revoked-tokens"
_NOTE_BYTES = 80
_SECONDS_TO_WRITE = 2


class Witness:
    """Keeps the hashes of revoked tokens, and how far each tournament has come. Neither is a secret.

    It writes in each of `folders`, and also reads what `others` hold. It never fails: `warn` is told.
    """

    def __init__(self, folders: Sequence[Path], others: Sequence[Path], warn: Callable[[str], object]) -> None:
        self._own = [folder / FOLDER for folder in dict.fromkeys(folders)]
        self._all = [*self._own, *(folder / FOLDER for folder in others)]
        self.silent = [it for it in others if os.access(it, os.X_OK) and not (it / FOLDER).exists()]
        """Those of the others that hold no notes, as a release before format 4 kept none."""
        self._warn = warn
        self._failed: set[Path] = set()

    def revoked(self) -> set[str]:
        """The hash of every token that is known to have been revoked."""
        return {digest for folder in self._all for digest in _words(folder / _REVOKED)}

    def note_revoked(self, digests: Iterable[str]) -> None:
        """Notes the hashes of revoked tokens, which are on the disk when it returns."""
        wanted = set(digests)
        for folder in self._own:
            if new := wanted.difference(_words(folder / _REVOKED)):
                try:
                    folder.mkdir(mode=0o700, exist_ok=True)
                    with (folder / _REVOKED).open("ab", 0) as file:
                        # A line that a crash cut short must not swallow the next.
                        file.write("\n".join(["", *sorted(new)]).encode())
                        os.fsync(file.fileno())
                except OSError as error:
                    self._report(folder, error)

    def note_steps(self, tournament: str, steps: int) -> None:
        """Notes a tournament's steps. Call it once the store has them, and before anything is done about the last."""
        for folder in self._own:
            try:
                folder.mkdir(mode=0o700, exist_ok=True)
                with open_private(folder / tournament) as file:
                    note = f"{steps} {os.fstat(file.fileno()).st_ino} {time.time():.0f}"
                    file.write(note.ljust(_NOTE_BYTES).encode())
            except OSError as error:
                self._report(folder, error)

    def most_steps(self, tournament: str) -> int:
        """The furthest that a tournament is known to have come."""
        return max((steps for steps, _ in self._notes(tournament)), default=0)

    def vouches_for(self, tournament: str, steps: int) -> bool:
        """Whether a store that has so many steps of a tournament is the latest that there has been.

        A note that was copied may have come with the backup, so it can speak against a store but not for it. A crash
        can leave a note one step behind.
        """
        if self.most_steps(tournament) > steps:
            return False
        return steps <= 1 or any(is_original and seen >= steps - 1 for seen, is_original in self._notes(tournament))

    def _notes(self, tournament: str) -> Iterator[tuple[int, bool]]:
        for folder in self._all:
            with suppress(OSError, ValueError):
                steps, inode, written = map(int, _words(folder / tournament))
                found = (folder / tournament).stat()
                yield steps, found.st_ino == inode and found.st_ctime <= written + _SECONDS_TO_WRITE

    def _report(self, folder: Path, error: OSError) -> None:
        if folder not in self._failed:
            self._failed.add(folder)
            self._warn(f"cannot write in {folder}: {error.strerror}; a restored backup may go unnoticed")


def _words(path: Path) -> list[str]:
    try:
        return path.read_text("ascii", "replace").split()
    except OSError:
        return []

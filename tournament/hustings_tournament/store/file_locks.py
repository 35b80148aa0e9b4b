"""Locks on files, which end with their process. Two threads that each open the file exclude one another too.

`filelock.FileLock` would not do: some of its versions empty or remove the file, and the writers' lock holds a note.
"""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

from filelock import lock_descriptor, unlock_descriptor

PRIVATE = 0o600
_SECONDS_BETWEEN_TRIES = 0.001


def open_private(path: Path) -> IO[bytes]:
    """Opens a file to read and write with no buffer, and makes it if it is missing."""
    return open(path, "r+b", 0, opener=lambda name, flags: os.open(name, flags | os.O_CREAT, PRIVATE))


def lock(path: Path, *, seconds: float = 0) -> IO[bytes] | None:
    """Returns the file, locked, or `None` if another still has it after so long.

    Never remove the file, or else two processes could lock different files of the same name.
    """
    file, deadline = open_private(path), time.monotonic() + seconds
    try:
        while not lock_descriptor(file.fileno(), blocking=False):
            if time.monotonic() >= deadline:
                file.close()
                return None
            time.sleep(_SECONDS_BETWEEN_TRIES)
    except BaseException:
        file.close()
        raise
    return file


def unlock(file: IO[bytes]) -> None:
    """Unlocks and closes the file that `lock` gave. It never fails."""
    with suppress(OSError), file:
        unlock_descriptor(file.fileno())

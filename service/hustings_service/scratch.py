"""Temporary folders that hold a lock, so that a later run can remove those of one that was killed."""

import contextlib
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from filelock import lock_descriptor

_SOCKETS = "hustings-socket-"
_LONGEST_TEMPORARY_PATH = 60
"""A unix socket's whole path must fit in about a hundred bytes."""
_remove = partial(shutil.rmtree, ignore_errors=True)


@contextlib.contextmanager
def scratch_folder(parent: Path, prefix: str, remove: Callable[[Path], None] = _remove) -> Iterator[Path]:
    """Yield a private folder, which is removed afterwards, or by `sweep` after a crash."""
    folder = Path(tempfile.mkdtemp(prefix=prefix, dir=parent))
    try:
        with (folder / "new").open("wb") as lock:
            lock_descriptor(lock.fileno())
            # It is named only once it is held, so that no other run can take the folder for abandoned.
            with contextlib.suppress(PermissionError):  # Windows renames no open file, so it sweeps nothing.
                (folder / "new").rename(folder / "lock")
            yield folder
    finally:
        remove(folder)


def sweep(parent: Path, prefix: str, remove: Callable[[Path], None] = _remove) -> None:
    """Remove each such folder that no process holds."""
    for folder in parent.glob(f"{prefix}*"):
        with contextlib.suppress(OSError):
            if (folder / "lock").is_file():
                with (folder / "lock").open("rb") as lock:
                    if lock_descriptor(lock.fileno(), blocking=False):
                        remove(folder)


@contextlib.contextmanager
def socket_path(name: str = "referee") -> Iterator[Path | None]:
    """Yield a private place for a unix socket, which every language's gRPC can be given as it is. Windows has none."""
    usual = tempfile.gettempdir()
    plain = usual.isascii() and all(char.isalnum() or char in "/_-." for char in usual)
    parent = Path(usual if plain and len(usual) <= _LONGEST_TEMPORARY_PATH else "/tmp")
    if sys.platform == "win32":
        yield None
    else:
        sweep(parent, _SOCKETS)
        with scratch_folder(parent, _SOCKETS) as folder:
            yield folder / f"{name}.sock"

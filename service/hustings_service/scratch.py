"""The private folder of the unix socket that launched bots connect to."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from hustings_service.launch import system

_PREFIX = "hustings-socket-"
_LONGEST_TEMPORARY_PATH = 60
"""A unix socket's whole path must fit in about a hundred bytes."""


@contextlib.contextmanager
def socket_path(name: str = "referee") -> Iterator[Path | None]:
    """Yield a place for the socket, on a path that every language's gRPC can be given as it is."""
    if not system.HAS_UNIX_SOCKETS:
        yield None
        return
    usual = tempfile.gettempdir()
    plain = usual.isascii() and all(char.isalnum() or char in "/_-." for char in usual)
    parent = Path(usual if plain and len(usual) <= _LONGEST_TEMPORARY_PATH else "/tmp")
    _remove_abandoned(parent)
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent))
    try:
        with (folder / "new").open("wb") as lock:
            system.try_lock(lock)
            # Named only once it is held, so that no other runner can take this folder for abandoned.
            (folder / "new").rename(folder / "lock")
            yield folder / f"{name}.sock"
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _remove_abandoned(parent: Path) -> None:
    """A runner that is killed cannot remove its own."""
    for folder in parent.glob(f"{_PREFIX}*"):
        with contextlib.suppress(OSError):
            if (folder / "lock").is_file():
                with (folder / "lock").open("rb") as lock:
                    if system.try_lock(lock):
                        shutil.rmtree(folder)

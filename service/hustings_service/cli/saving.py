"""Finding a place for what a command saves, without overwriting anything."""

import contextlib
import itertools
import os
from pathlib import Path

from hustings_service.cli.exits import FAILED, fail


def check_new(flag: str, path: Path | None) -> None:
    """Exit unless a file could be made there. Ask before the work is done, so that none is lost."""
    if path is not None and os.path.lexists(path):
        fail(f"{flag}: {path} already exists; choose another name")
    if path is not None and not os.path.isdir(path.parent):  # noqa: PTH112 - `is_dir` raises for too long a name
        fail(f"{flag}: there is no folder {path.parent}")


def save_replay(replay_json: str, path: Path) -> None:
    """Write it, or exit."""
    try:
        path.write_text(replay_json + "\n", encoding="utf-8")
    except OSError as error:
        fail(f"cannot write {path}: {error.strerror}", FAILED)


def new_folder(data: Path, kind: str) -> Path:
    """Make `data/kind/N`, with the next number, or exit."""
    from hustings_service.errors import SetupError
    from hustings_service.folders import private_folder

    try:
        private_folder(data, "--data")
        (parent := data / kind).mkdir(exist_ok=True)
        last = max((int(it.name) for it in parent.iterdir() if it.name.isascii() and it.name.isdigit()), default=0)
        for number in itertools.count(last + 1):
            with contextlib.suppress(FileExistsError):
                (parent / str(number)).mkdir()
                break
    except SetupError as error:
        fail(error)
    except OSError as error:
        fail(f"cannot write {error.filename}: {error.strerror}")
    return parent / str(number)

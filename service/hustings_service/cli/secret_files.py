"""Secrets that a container mounts as files: `HUSTINGS_STORE_FILE` in place of `HUSTINGS_STORE`, and so on."""

import os
from pathlib import Path

from hustings_service.cli.exits import fail

_SECRETS = ("HUSTINGS_STORE", "HUSTINGS_JOIN_CODE", "HUSTINGS_TOKEN")


def secret_files() -> dict[str, Path]:
    """Return the file that stands for each variable, for those that have one."""
    return {name: Path(path) for name in _SECRETS if (path := os.environ.get(f"{name}_FILE"))}


def load_secret_files() -> None:
    """Set each variable from its file, or exit at a mistake. No launched bot inherits them."""
    for name, path in secret_files().items():
        from hustings.textfile import FileError, read_text

        if os.environ.get(name):
            fail(f"set {name} or {name}_FILE, not both")
        try:
            lines = read_text(path).strip().splitlines()
        except FileError:
            # Its own message has the path, which may be the secret itself, set by mistake.
            fail(f"{name}_FILE must be the path of a text file that this user can read")
        if len(lines) != 1 or "\0" in lines[0]:
            fail(f"{name}_FILE: {path} must hold one line, with the value of {name}")
        os.environ[name] = lines[0]

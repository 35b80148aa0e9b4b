"""How a command ends when it cannot do its job: one message, and a status."""

import sys
from typing import NoReturn

import typer

FAILED = 1
MISTAKE = 2
"""In a file or on the command line."""


def fail(message: object, status: int = MISTAKE) -> NoReturn:
    """Say what is wrong, and exit."""
    print(f"error: {message}", file=sys.stderr)
    raise typer.Exit(status)

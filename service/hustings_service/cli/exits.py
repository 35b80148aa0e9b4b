"""How a command ends when it cannot do its job: one message, and a status."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import typer

FAILED = 1
MISTAKE = 2
"""In a file or on the command line."""


def fail(message: object, status: int = MISTAKE) -> NoReturn:
    """Say what is wrong, and exit. The message may quote anyone's words or files."""
    from hustings_tournament.names import shown_lines

    print(f"error: {shown_lines(str(message))}", file=sys.stderr)
    raise typer.Exit(status)


@contextmanager
def quietly_if_unread() -> Iterator[None]:
    """Stop with no complaint once the reader of standard output, such as `head`, has had enough."""
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        # Or Python would complain when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

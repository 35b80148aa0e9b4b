"""Running a command at the user's own terminal, as their shell would."""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from typing import NoReturn

from hustings_service.launch import system

NOT_STARTED = 127
"""A shell's status for a command that it cannot find."""


def run(command: Sequence[str], environment: Mapping[str, str]) -> int:
    """Return its exit code, which is negative for a signal. Meanwhile SIGTERM and Ctrl-C are the command's."""
    try:
        child = subprocess.Popen(system.locate(command, os.curdir, environment), env=environment)
    except OSError as error:
        print(f"error: {command[0]} could not be started: {error.strerror}", file=sys.stderr)
        return NOT_STARTED
    on_term = signal.signal(signal.SIGTERM, lambda *_: child.terminate())
    # The terminal sends Ctrl-C to the command as well, and it is for the command to decide.
    on_interrupt = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        return child.wait()
    finally:
        signal.signal(signal.SIGTERM, on_term)
        signal.signal(signal.SIGINT, on_interrupt)


def end_as(code: int) -> NoReturn:
    """End this process as a command ended, so that a bot's crash is still reported as that signal."""
    if code < 0:
        with contextlib.suppress(OSError):
            signal.signal(-code, signal.SIG_DFL)
        signal.raise_signal(-code)
    sys.exit(code)

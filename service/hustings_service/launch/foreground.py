"""Running a command at the user's own terminal, as their shell would."""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import NoReturn

from hustings_service.launch import system, tether


def run(command: Sequence[str], environment: Mapping[str, str]) -> int:
    """Return its exit code, which is negative for a signal."""
    try:
        with started(command, environment) as child:
            return child.wait()
    except OSError as error:
        return tether.not_started(command[0], error)


@contextlib.contextmanager
def started(
    command: Sequence[str], environment: Mapping[str, str], stdin: int | None = None, stdout: int | None = None
) -> "Iterator[subprocess.Popen[bytes]]":
    """Yield its process, which the caller waits for. Meanwhile SIGTERM and Ctrl-C are the command's.

    On Linux it is also sent SIGTERM if this process is killed, lest an old version of a bot play on unseen.
    """
    words = system.locate(command, os.curdir, environment)
    if sys.platform == "linux":
        words = [sys.executable, "-I", "-S", tether.__file__, str(os.getpid()), *words]
    child: subprocess.Popen[bytes] | None = None
    is_stopped = False

    def pass_on(*_: object) -> None:
        nonlocal is_stopped
        is_stopped = True
        if child is not None:
            child.terminate()

    # Before it starts, or a signal in between would leave it running alone.
    on_term = signal.signal(signal.SIGTERM, pass_on)
    # The terminal sends Ctrl-C to the command as well, and it is for the command to decide.
    on_interrupt = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        child = subprocess.Popen(words, env=environment, stdin=stdin, stdout=stdout)
        if is_stopped:
            child.terminate()
        yield child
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

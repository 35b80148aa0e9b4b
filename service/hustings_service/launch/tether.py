"""A script for Linux that becomes a command, which then gets SIGTERM however its parent dies.

Its arguments are the parent's process id and the command. `Popen`'s `preexec_fn` could do this, but is not safe in a
process with gRPC's threads. It is run without `site`, so it imports only the standard library.
"""

import ctypes
import os
import signal
import sys

NOT_STARTED = 127
"""A shell's status for a command that it cannot find."""
PR_SET_PDEATHSIG = 1


def not_started(program: str, error: OSError) -> int:
    """Say why, and return the status."""
    print(f"error: {program} could not be started: {error.strerror}", file=sys.stderr)
    return NOT_STARTED


if __name__ == "__main__" and sys.platform == "linux":
    _, parent, *command = sys.argv
    # Python ignores these, and a command would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGTERM, 0, 0, 0)
    if os.getppid() != int(parent):  # It died too soon for the signal.
        sys.exit(NOT_STARTED)
    try:
        os.execvp(command[0], command)
    except OSError as error:
        sys.exit(not_started(command[0], error))

"""The last that a bot printed, for its entrant to read."""

import contextlib
import textwrap
from pathlib import Path

from hustings_service.launch.output import printable

_TAIL_BYTES = 8000
_LAST_LINES = 30


def end_of_log(log: Path) -> str:
    """Return its last lines, less the referee's own; or nothing, if there is no such log."""
    try:
        lines = printable(log.read_bytes()[-_TAIL_BYTES:]).splitlines()
    except OSError:
        return ""
    return "\n".join([line for line in lines if line and not line.startswith("[hustings]")][-_LAST_LINES:])


def last_output(folder: Path) -> str:
    """Return the end of the newest of a bot's logs that has anything. It is whole once the process has ended."""
    with contextlib.suppress(OSError):
        newest_first = sorted(folder.glob("*.log"), key=lambda path: -path.stat().st_mtime_ns)
        return next(filter(None, map(end_of_log, newest_first)), "")
    return ""


def quoted(output: str) -> str:
    """Return a bot's output set off from our own words."""
    return textwrap.indent(output, "    | ", lambda _: True)

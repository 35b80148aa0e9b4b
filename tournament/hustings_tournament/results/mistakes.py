"""What is raised for a file of results that cannot be read, and the limits on one."""

MOST_BYTES = 128 * 2**20
MOST_LINES = 8_000_000
MOST_MATCHES = 1_000_000
MOST_BOTS = 2000
MOST_SEATS = 200
"""In one match."""
MOST_PAIRS = 50_000_000
"""Of seats, over all the matches."""


class ResultsFileError(ValueError):
    """The message names the file, the line where there is one, the cause, and what would be right."""


def on_line(line: int, cause: str) -> ResultsFileError:
    """A mistake on a line, counted from 1. `read_results` adds the file's name."""
    return ResultsFileError(f"line {line}: {cause}")

"""From a file to results: its bytes, its encoding, its header, its columns, and then its matches."""

import io
import os
from dataclasses import dataclass
from pathlib import Path

from hustings.errors import quote
from hustings_tournament.ratings import Result
from hustings_tournament.results.columns import read_columns
from hustings_tournament.results.encoding import count_lines, find_encoding
from hustings_tournament.results.header import find_header
from hustings_tournament.results.mistakes import MOST_BYTES, MOST_LINES, ResultsFileError
from hustings_tournament.results.ranking import DECIMAL_MARKS
from hustings_tournament.results.tables import gather_results


@dataclass(frozen=True, slots=True)
class ResultsFile:
    """What a file holds."""

    results: list[Result]
    """In the order in which the matches first appear. Ranks count from 1."""
    seated: bool
    """Whether it says who sat where, so that each result's bots are in the order of their seats."""
    notes: tuple[str, ...]
    """Whatever was assumed or left out."""


def read_results(
    path: str | os.PathLike[str], *, encoding: str | None = None, decimal: str | None = None
) -> ResultsFile:
    """Reads rows of `match,bot,rank`. Raises `ResultsFileError` at the first thing that is wrong or ambiguous.

    `encoding` and `decimal` ("." or ",") are needed only where the file itself does not show them.
    """
    if decimal is not None and decimal not in DECIMAL_MARKS:
        raise ResultsFileError(f"the decimal mark must be '.' or ',', not {quote(decimal)}")
    try:
        return _parse(_read_bytes(Path(path)), encoding, decimal)
    except ResultsFileError as error:
        raise ResultsFileError(f"{os.fspath(path)}: {error}") from None


def _read_bytes(path: Path) -> bytes:
    try:
        # A pipe has no size, so the read is limited too.
        if path.stat().st_size <= MOST_BYTES:
            with path.open("rb") as file:
                if len(data := file.read(MOST_BYTES + 1)) <= MOST_BYTES:
                    return data
    except OSError as error:
        raise ResultsFileError(f"cannot be read: {error.strerror}") from None
    raise ResultsFileError(f"is larger than the limit of {MOST_BYTES >> 20} MiB")


def _parse(data: bytes, encoding: str | None, decimal: str | None) -> ResultsFile:
    notes: list[str] = []
    if encoding is None:
        encoding, certain = find_encoding(data)
        if not certain:
            notes.append(f"it is not UTF-8, and is read as {encoding}; if a name looks wrong, give --encoding")
    if (count := count_lines(data, encoding)) > MOST_LINES:
        raise ResultsFileError(f"has {count:,} lines, and the limit is {MOST_LINES:,}")
    lines = io.TextIOWrapper(io.BytesIO(data), encoding)
    header = find_header(lines)
    notes += header.notes()
    columns = read_columns(lines, header, notes.append)
    results: list[Result] = []
    seated = False
    if columns["bot"].texts:
        results, seated = gather_results(columns, header.separator, decimal, notes.append)
    return ResultsFile(results, seated, tuple(notes))

"""Reading a file of results, in steps: its text, its header, its columns, and then its matches."""

import os
import re
from dataclasses import dataclass
from operator import itemgetter

from hustings.errors import quote
from hustings.textfile import EncodingError, FileError, read_text
from hustings_tournament.ratings import Result
from hustings_tournament.results.header import NoHeaderError, find_header
from hustings_tournament.results.mistakes import MOST_BYTES, MOST_LINES, ResultsFileError
from hustings_tournament.results.numbers import DECIMAL_MARKS
from hustings_tournament.results.other_kinds import other_kind
from hustings_tournament.results.rows import read_columns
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
    """Reads a row for each bot or each match. Raises `ResultsFileError` at the first thing wrong or ambiguous.

    `encoding` is needed for a file that is not in Unicode, and `decimal` ("." or ",") where the file does not show it.
    """
    if decimal is not None and decimal not in DECIMAL_MARKS:
        raise ResultsFileError(f"the decimal mark must be '.' or ',', not {quote(decimal)}")
    try:
        return _parse(read_text(path, MOST_BYTES, encoding), decimal)
    except EncodingError as error:
        advice = "or name its encoding, as in --encoding windows-1252 for Excel's plain CSV in the West"
        raise ResultsFileError(f"{error}, {advice}") from None
    except FileError as error:
        raise ResultsFileError(str(error)) from None
    except ResultsFileError as error:
        raise ResultsFileError(f"{os.fspath(path)}: {error}") from None


def _parse(text: str, decimal: str | None) -> ResultsFile:
    if (count := text.count("\n") + 1) > MOST_LINES:
        raise ResultsFileError(f"has {count:,} lines, and the limit is {MOST_LINES:,}")
    # A `StringIO` would copy the text, at four bytes a character.
    lines = map(itemgetter(0), re.finditer(r".*\n|.+", text))
    try:
        header = find_header(lines)
    except NoHeaderError:
        if kind := other_kind(text):
            raise ResultsFileError(f"{kind}. Results go in CSV, with a header such as match,bot,rank") from None
        raise
    notes = list(header.notes())
    columns = read_columns(lines, header, notes.append)
    results, seated = gather_results(columns, header, decimal, notes.append) if columns["bot"].texts else ([], False)
    return ResultsFile(results, seated, tuple(notes))

"""The rows under the header, less those that hold no result."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from operator import itemgetter

from hustings.errors import quote
from hustings_tournament.names import name_key
from hustings_tournament.results.header import Header
from hustings_tournament.results.mistakes import ResultsFileError, on_line

_ROWS_AT_ONCE = 500
_PADDING = " \t\r\n\0\x1a\u00a0\u200b\u202f\u3000\ufeff"
_RULE = re.compile(r"[-=+:|\s]*")
_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum:?|average:?", re.IGNORECASE)


def trim(cell: str) -> str:
    """A cell without its padding."""
    cell = cell.strip(_PADDING)
    # ="007" is how programs ask Excel to leave a cell as text.
    return cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell


def read_rows(
    lines: Iterable[str], header: Header, note: Callable[[str], None]
) -> Iterator[tuple[Sequence[int], list[list[str]]]]:
    """Reads on from the header, a stretch at a time: line numbers, and rows with a cell under each heading."""
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=True)
    sieve = _Sieve(header, note)
    while True:
        first = header.line + reader.line_num + 1
        rows: list[list[str]] = []
        try:
            rows.extend(islice(reader, _ROWS_AT_ONCE))
        except csv.Error:
            line = first + sum(map(_height, rows))
            raise on_line(line, 'a cell is far too long; is there a quote (") that is never closed?') from None
        if not rows:
            return sieve.finish()
        numbers = range(first, header.line + reader.line_num + 1)
        yield (numbers, rows) if len(numbers) == len(rows) and sieve.passes_whole(rows) else sieve.sift(first, rows)


def _height(cells: list[str]) -> int:
    return 1 + "".join(cells).count("\n")


class _Sieve:
    """Leaves out blank rows, rules, the header when it comes again, comments, totals, and remarks at the end."""

    def __init__(self, header: Header, note: Callable[[str], None]) -> None:
        self._header, self._note, self._width = header, note, len(header.cells)
        self._match, self._bot = header.places["match"], header.places["bot"]
        self._result = header.places["rank" if "rank" in header.places else "score"]
        self._heading = name_key(trim(header.cells[self._result]))
        self._begun = False
        # R, and pandas in its printed form, number the rows in a column that has no heading.
        self._next_number: int | None = None
        self._first_numbered = 0, 0
        self._remark: tuple[int, str] | None = None

    def passes_whole(self, rows: list[list[str]]) -> bool:
        """Whether these are plainly all results, as nearly all rows are. It is far quicker than `sift`."""
        return (
            self._begun
            and self._next_number is None
            and self._remark is None
            and set(map(len, rows)) == {self._width}
            and all(cell[-1:].isdigit() for cell in set(map(itemgetter(self._result), rows)))
            and all(cells[self._bot].strip(_PADDING) for cells in rows)
            and all(map(itemgetter(self._match), rows))
        )

    def sift(self, line: int, rows: list[list[str]]) -> tuple[list[int], list[list[str]]]:
        """The results among rows that begin on this line, and the line of each."""
        numbers, kept = [], []
        for cells in rows:
            if (height := _height(cells)) > 1 and any(map(self._holds_rows, cells)):
                raise on_line(line, 'a quote (") opens here and takes in the rows below; close it or remove it')
            if any(map(trim, cells)) and self._is_result(line, aligned := self._aligned(line, cells)):
                numbers.append(line)
                kept.append(aligned)
            line += height
        return numbers, kept

    def finish(self) -> None:
        """Accounts for any remark after the last result."""
        if self._remark is not None:
            line, text = self._remark
            if any(text.count(separator) >= 2 for separator in ",;\t|"):
                raise on_line(line, f"{quote(text)} is not parted by {quote(self._header.separator)}, as the header is")
            self._note(f"line {line} is left out, as a remark: {quote(text)}")

    def _holds_rows(self, cell: str) -> bool:
        return any(line.count(self._header.separator) >= self._width - 1 for line in cell.splitlines()[1:])

    def _aligned(self, line: int, cells: list[str]) -> list[str]:
        if not self._begun and cells[0] in ("0", "1") and any(map(trim, cells[self._width :])):
            self._next_number, self._first_numbered = int(cells[0]), (line, len(cells))
        self._begun = True
        skipped = 0
        if self._next_number is not None:
            if cells[0] != str(self._next_number):
                raise self._too_many(*self._first_numbered)
            self._next_number, skipped = self._next_number + 1, 1
        if any(map(trim, cells[self._width + skipped :])):
            raise self._too_many(line, len(cells))
        return cells[skipped:] + [""] * (self._width + skipped - len(cells))

    def _too_many(self, line: int, cells: int) -> ResultsFileError:
        advice = f"put quotes round a name or number that holds {quote(self._header.separator)}"
        return on_line(line, f"has {cells} cells, and the header has {self._width}; {advice}")

    def _is_result(self, line: int, cells: list[str]) -> bool:
        match, bot, result = trim(cells[self._match]), trim(cells[self._bot]), trim(cells[self._result])
        if not (match and bot and result[-1:].isdigit()):
            filled = [text for text in map(trim, cells) if text]
            if all(map(_RULE.fullmatch, filled)) or name_key(result) == self._heading:
                return False
            if not (bot and result) and filled[0].startswith("#") and not filled[0][1:2].isdigit():
                return False
            if not (match and bot) and _TOTAL.fullmatch(filled[0]):
                self._note(f"line {line} is left out, as a total")
                return False
            if len(filled) == 1 and not filled[0].isdigit():
                self._remark = self._remark or (line, filled[0])
                return False
        if self._remark is not None:
            raise on_line(self._remark[0], f"{quote(self._remark[1])} is not a result, or has another separator")
        return True

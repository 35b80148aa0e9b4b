"""Finding the header: its line, its separator, and which column holds what."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter

from hustings.errors import listing, quote
from hustings_tournament.names import name_key
from hustings_tournament.results.mistakes import ResultsFileError, on_line

LAST_LINE = 100
"""On which the header may be."""

# A column with the first name is preferred to one with any other.
_NAMES = {
    "match": ("match", "game"),
    "bot": ("bot", "player", "entrant", "agent", "engine", "team", "name"),
    "rank": ("rank", "ranking", "place", "placing", "placement", "finish"),
    "score": ("score", "points"),
    "deal": ("deal",),
    "seat": ("seat",),
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names}
_LONGEST_HEADER = 20_000
_LONGEST_HEADING = 80
_USUAL_SEPARATORS = ",;\t|"
_MARK = re.compile(r'[^\w"\0]')
_MOST_MARKS = 20
_PROSE = frozenset({"and", "by", "each", "for", "in", "of", "per", "the", "with"})
_DECLARED = re.compile(r'\W*?sep=([^"])"?[,;\t]*\s*', re.IGNORECASE)
_TRIMMINGS = re.compile(r" ?[(\[].*[)\]]|[\W_]+")
_SUFFIX = re.compile(r"(?<=.)(id|no|nr|num|number|name)$")
_WANTED = "the columns match, bot and rank (or score)"


@dataclass(frozen=True, slots=True)
class Header:
    """The line that names the columns."""

    line: int
    separator: str
    cells: Sequence[str]
    places: Mapping[str, int]
    """Of "match", "bot", one of "rank" and "score", and any of "deal" and "seat"."""

    def notes(self) -> Iterator[str]:
        """What was assumed about the columns."""
        for role, place in self.places.items():
            if _plain(self.cells[place]) != role:
                yield f"the column {quote(self.cells[place].strip())} is read as {role}"
        if "score" in self.places:
            yield "there is no rank column, so the highest score wins"


def find_header(lines: Iterable[str]) -> Header:
    """Reads up to and including the header, past any title, blank lines or Excel's `sep=` line."""
    declared = ""
    nearest: list[tuple[tuple[int, bool], int, list[str]]] = []
    for number, whole in enumerate(islice(lines, LAST_LINE), start=1):
        line = whole[:_LONGEST_HEADER].strip("\ufeff\r\n")
        if found := _DECLARED.fullmatch(line):
            declared = found[1]
            continue
        for separator, cells in _partings(line, declared + _USUAL_SEPARATORS):
            roles = {_ROLES[name] for name in map(_plain, cells) if name in _ROLES}
            if {"match", "bot"} <= roles and roles & {"rank", "score"}:
                return Header(number, separator, cells, _places(cells, number))
            nearest = [max([*nearest, ((len(roles), len(cells) > 1), number, cells)], key=itemgetter(0))]
    if not nearest:
        raise ResultsFileError(f"has no header; the first line must name {_WANTED}, as in match,bot,rank")
    _, number, cells = nearest[0]
    raise on_line(number, f"the header must name {_WANTED}, but has {listing(map(quote, cells))}")


def _partings(line: str, usual: str) -> Iterator[tuple[str, list[str]]]:
    """The line's cells by each separator that it might have, the usual ones first."""
    if not line.strip():
        return
    for separator in dict.fromkeys([*usual, *_MARK.findall(line)[:_MOST_MARKS]]):
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        # A title such as "Match rank of each bot" is no header, though spaces could part it into one.
        if separator in usual or _PROSE.isdisjoint(map(str.casefold, cells)):
            yield separator, cells


def _plain(cell: str) -> str:
    return _SUFFIX.sub("", _TRIMMINGS.sub("", name_key(cell[:_LONGEST_HEADING])))


def _places(cells: Sequence[str], line: int) -> dict[str, int]:
    names = list(map(_plain, cells))
    places: dict[str, int] = {}
    for role, accepted in _NAMES.items():
        if role == "score" and "rank" in places:
            continue
        found = (
            [place for place, cell in enumerate(cells) if name_key(cell) == role]
            or [place for place, name in enumerate(names) if name == role]
            or [place for place, name in enumerate(names) if name in accepted]
        )
        if len(found) > 1:
            rivals = " and ".join(f"{place + 1} ({quote(cells[place].strip())})" for place in found[:2])
            raise on_line(line, f"columns {rivals} could both be the {role}; keep the name {role} for only one")
        if found:
            places[role] = found[0]
    return places

"""Finding the header: its line, its separator, and which column holds what."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from hustings.errors import listing, quote
from hustings_tournament.names import name_key
from hustings_tournament.results.mistakes import ResultsFileError, on_line

LAST_LINE = 100
"""The last line on which the header may be."""
SEPARATORS = ",;\t|"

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
_TRIMMINGS = re.compile(r" ?[(\[].*[)\]]|[\W_]+")
_SUFFIX = re.compile(r"(?<=.)(id|no|nr|num|number|name)$")
_WANTED = "the columns match, bot and rank (or score), parted by commas, semicolons or tabs"


@dataclass(frozen=True, slots=True)
class Header:
    """The line that names the columns."""

    line: int
    separator: str
    cells: Sequence[str]
    places: Mapping[str, int]
    """Of "match", "bot", one of "rank" and "score", and any of "deal" and "seat"."""

    @property
    def measure(self) -> str:
        """The column that says who won: "rank" or "score"."""
        return "rank" if "rank" in self.places else "score"

    def notes(self) -> Iterator[str]:
        """What was assumed about the columns."""
        for role, place in self.places.items():
            if _plain(self.cells[place]) != role:
                yield f"the column {quote(self.cells[place].strip())} is read as {role}"
        if "score" in self.places:
            yield "there is no rank column, so the highest score wins"


def find_header(lines: Iterable[str]) -> Header:
    """Reads up to and including the header, past any title, blank lines or Excel's `sep=` line."""
    misses: list[tuple[int, bool, int, list[str]]] = []
    for number, whole in enumerate(islice(lines, LAST_LINE), start=1):
        line = whole[:_LONGEST_HEADER].strip("\ufeff\r\n")
        for separator in SEPARATORS if line.strip() else "":
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            roles = {_ROLES[name] for name in map(_plain, cells) if name in _ROLES}
            if {"match", "bot"} <= roles and roles & {"rank", "score"}:
                return Header(number, separator, cells, _places(cells, number))
            misses.append((len(roles), len(cells) > 1, number, cells))
    if not misses:
        raise ResultsFileError(f"has no header; the first line must name {_WANTED}, as in match,bot,rank")
    _, _, number, cells = max(misses, key=lambda miss: miss[:2])
    raise on_line(number, f"the header must name {_WANTED}, but has {listing(map(quote, cells))}")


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

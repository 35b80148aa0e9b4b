"""Finding the header: its line, its separator, and which column holds what."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from hustings.errors import listing, quote
from hustings_tournament.names import name_key
from hustings_tournament.results.mistakes import ResultsFileError, on_line
from hustings_tournament.results.sides import Sides, find_sides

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
_LIKE = {
    "rank": re.compile(
        r"(final|finish(ing)?|overall|match|game|end)?(rank(ing)?|rk|place(ment)?|placing|pos(ition)?|standing|finish|order)"
    ),
    "result": re.compile(r"(is|has)?(result|outcome|win(ner)?|won|victory)"),
}
"""Headings that could say who won, though they may mean something else, such as a seat."""
_WANTED = (
    "the columns match, bot and rank (or score), or for a row for each match the likes of winner and loser, "
    "parted by commas, semicolons or tabs"
)


class NoHeaderError(ResultsFileError):
    """No line names the columns that are needed."""


@dataclass(frozen=True, slots=True)
class Header:
    """The line that names the columns."""

    line: int
    separator: str
    cells: Sequence[str]
    places: Mapping[str, int]
    """Of "match", "bot", one of "rank" and "score", and any of "deal" and "seat".

    Any other column that could say who won has a role that begins "rank " or "result ".
    """
    sides: Sides | None = None
    """Set if each row is a whole match. `places` then has only what tells a result from a remark, and any "deal"."""

    @property
    def measure(self) -> str:
        """The column that says who won: "rank" or "score"."""
        return "rank" if "rank" in self.places else "score"

    def notes(self) -> Iterator[str]:
        """What was assumed about the columns."""
        if self.sides is not None:
            yield from self._notes_on_sides(self.sides)
            return
        for role, place in self.places.items():
            if role in _NAMES and _plain(self.cells[place]) != role:
                yield f"the column {quote(self.cells[place].strip())} is read as {role}"
        for place, cell in enumerate(self.cells):
            if place not in self.places.values() and _LIKE["rank"].fullmatch(_plain(cell)):
                yield f"the column {quote(cell.strip())} is left out, since another is called rank"
        if "score" in self.places:
            yield "there is no rank column, so the highest score wins"

    def _notes_on_sides(self, sides: Sides) -> Iterator[str]:
        def named(places: Iterable[int]) -> str:
            return listing(quote(self.cells[place].strip()) for place in places)

        if sides.verdict is not None:
            yield f"each row is a match of {named(sides.bots)}, and {named([sides.verdict])} says who won"
        elif not sides.is_winner_first:
            best = "highest" if sides.measure == "score" else "lowest"
            yield f"each row is a match of {named(sides.bots)}, and the {best} of {named(sides.measures)} wins"


def find_header(lines: Iterable[str]) -> Header:
    """Reads up to and including the header, past any title, blank lines or Excel's `sep=` line."""
    misses: list[tuple[int, bool, int, list[str]]] = []
    for number, whole in enumerate(islice(lines, LAST_LINE), start=1):
        line = whole[:_LONGEST_HEADER].strip("\ufeff\r\n")
        for separator in SEPARATORS if line.strip() else "":
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            roles = {_ROLES[name] for name in map(_plain, cells) if name in _ROLES}
            if {"match", "bot"} <= roles and (roles & {"rank", "score"} or _look_alikes(cells, "rank")):
                return Header(number, separator, cells, _places(cells, number))
            if sides := find_sides([_squeezed(cell) for cell in cells], number):
                return Header(number, separator, cells, _places_of_sides(cells, sides), sides)
            misses.append((len(roles), len(cells) > 1, number, cells))
    if not misses:
        raise NoHeaderError(f"has no header; the first line must name {_WANTED}, as in match,bot,rank")
    _, _, number, cells = max(misses, key=lambda miss: miss[:2])
    raise NoHeaderError(f"line {number}: the header must name {_WANTED}, but has {listing(map(quote, cells))}")


def _plain(cell: str) -> str:
    return _SUFFIX.sub("", _squeezed(cell))


def _squeezed(cell: str) -> str:
    return _TRIMMINGS.sub("", name_key(cell[:_LONGEST_HEADING]))


def _look_alikes(cells: Sequence[str], kind: str) -> list[int]:
    return [place for place, cell in enumerate(cells) if _LIKE[kind].fullmatch(_plain(cell))]


def _places_of_sides(cells: Sequence[str], sides: Sides) -> dict[str, int]:
    result = sides.verdict if sides.verdict is not None else (*sides.measures, sides.bots[1])[0]
    deal = next(({"deal": place} for place, cell in enumerate(cells) if _plain(cell) == "deal"), {})
    return {"match": sides.bots[0], "bot": sides.bots[1], sides.measure: result} | deal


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
    if not places.keys() & {"rank", "score"}:
        places["rank"] = _look_alikes(cells, "rank")[0]
    if "rank" in places and name_key(cells[places["rank"]]) == "rank":
        return places
    others = ((kind, place) for kind in _LIKE for place in _look_alikes(cells, kind) if place not in places.values())
    return places | {f"{kind} {place}": place for kind, place in others}

"""What differs in an export of version 1."""

from collections.abc import Iterator, Mapping
from typing import Any

from hustings_tournament.export import gradebook
from hustings_tournament.export.sheets import Cells
from hustings_tournament.tournament import Tournament

_LATER_KEYS = {"standings": ("absences", "stayed_away"), "placings": ("tie_break", "group")}


def cut_down(table: Mapping[str, Any]) -> dict[str, Any]:
    """The standings, without the keys that came later."""
    return dict(table) | {
        part: [{key: value for key, value in row.items() if key not in later} for row in table[part]]
        for part, later in _LATER_KEYS.items()
    }


def gradebook_rows(tournament: Tournament, table: Mapping[str, Any]) -> Iterator[Cells]:
    """No rank is shared, and a bot has beaten a baseline if that is more likely than not."""
    rank = 0
    for line in gradebook.lines(tournament, table):
        is_ranked = line.status in ("played", "withdrawn") and line.row["matches"] > 0
        rank += is_ranked
        beat = [(None if is_ranked else False) if chance is None else chance > 0.5 for chance in line.chances]
        yield line.cells(rank if is_ranked else None, beat)

"""The CSV files, each of which says again what a JSON one does. An audit makes their rows again to check them."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

from hustings import Replay
from hustings_tournament.export.layout import MOVES_CSV, RESULTS_CSV, SCHEDULE_CSV, STANDINGS_CSV, MatchResult
from hustings_tournament.records import Pairing
from hustings_tournament.spreadsheet import as_text

Cells: TypeAlias = list[str]

ENCODING = "utf-8-sig"
"""Without the byte-order mark, Excel takes the file to be in the machine's own code page."""

_RATED = ("elo", "low", "high", "matches", "wins", "strikes", "forfeits", "deals", "provisional", "edge", "group")
HEADERS: Mapping[str, Cells] = {
    STANDINGS_CSV: ["place", "bot", *_RATED, "withdrawn", "note"],
    SCHEDULE_CSV: ["match", "round", "period", "deal", "seat", "bot"],
    RESULTS_CSV: ["match", "bot", "rank", "deal", "seat", "score", "strikes", "forfeited", "version", "round"],
    MOVES_CSV: ["match", "number", "seat", "bot", "move", "by_referee", "seconds"],
}


def standings_rows(table: Mapping[str, Any]) -> Iterator[Cells]:
    """In the format's own order, and then any bot that only filled seats."""
    rated = {row["bot"]: row for row in table["standings"]}
    placed = {placing["bot"]: placing for placing in table["placings"]}
    for bot in placed | rated:
        row = {"withdrawn": False, **rated.get(bot, {}), **placed.get(bot, {})}
        figures = (row.get(column) for column in HEADERS[STANDINGS_CSV])
        yield _cells(*(round(figure, 1) + 0.0 if isinstance(figure, float) else figure for figure in figures))


def schedule_rows(pairing: Pairing) -> Iterator[Cells]:
    """One for each seat."""
    for seat, bot in enumerate(pairing.bots):
        yield _cells(pairing.number, pairing.round, pairing.period, pairing.deal, seat, bot)


def result_rows(result: MatchResult) -> Iterator[Cells]:
    """One for each seat. A match that is not rated has none, or else `hustings rate` would take it for a tie."""
    if result.summary.rated:
        for place, seat in enumerate(result.seats):
            outcome = seat.score, seat.strikes, seat.forfeited
            yield _cells(result.number, seat.bot, seat.rank, result.deal, place, *outcome, seat.version, result.round)


def move_rows(result: MatchResult, replay: Replay) -> Iterator[Cells]:
    """One for each move."""
    made = set(replay.referee_moves)
    names = [as_text(seat.bot) for seat in result.seats]
    match = str(result.number)
    for number, (move, seconds, state) in enumerate(
        zip(replay.moves, result.move_seconds, replay.walk(), strict=False)
    ):
        if (seat := state.seat) is not None:
            time = "" if seconds is None else f"{seconds:.6f}"
            yield [match, str(number), str(seat), names[seat], as_text(move), _cell(number in made), time]


def _cells(*values: object) -> Cells:
    return [_cell(value) for value in values]


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str):
        # A bot chooses its own version, and could hide a formula behind a tab or a line break.
        return as_text(value.translate(_NO_CONTROLS).strip())
    return "" if value is None else str(value)


_NO_CONTROLS = dict.fromkeys(range(32), " ")

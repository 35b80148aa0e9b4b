"""The standings, for people. Names go through `Text`, so that none is taken for markup."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from rich import box
from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.table import Table
from rich.text import Text

if TYPE_CHECKING:
    from hustings_tournament.formats.scoring import Placing
    from hustings_tournament.ratings import SeatAdvantage
    from hustings_tournament.standings import Row, Standings

_UNLIMITED = 10_000
_CELL = 5
_LONGEST_LABEL = 24


def print_table(
    title: str,
    standings: "Standings",
    *,
    placings: "Sequence[Placing] | None" = None,
    is_by_elo: bool = True,
    head_to_head: bool = False,
) -> None:
    """Print the ranking, the head-to-head scores of a small field or if asked, the seats and the notes.

    Without `placings`, places go by Elo. Groups that never met then have a ranking and a grid each.
    """
    from hustings_tournament.formats.leaderboard import placings_by_elo

    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = _UNLIMITED
    lines = _lines(standings, list(placings_by_elo(standings)) if placings is None else placings, is_by_elo=is_by_elo)
    console.print(Text(f"\n{title}", "bold"))
    for heading, part in _parts(standings, lines) if is_by_elo else [("", lines)]:
        console.print(Text(f"\n{heading}" if heading else "", "bold"))
        console.print(_ranking(standings, part, is_by_elo=is_by_elo))
        if (head_to_head or standings.small) and any(line.row.elo is not None for line in part):
            console.out("", *_head_to_head(standings, part, console.width), sep="\n")
    if any(seat.elo is not None for seat in standings.seats):
        console.out("", *_seats(standings.seats), sep="\n")
    console.line()
    for note in _notes(standings, is_by_elo=is_by_elo):
        console.print(Text(note))


class _Line(NamedTuple):
    place: str
    row: "Row"
    result: str = ""


def _lines(standings: "Standings", placings: "Sequence[Placing]", *, is_by_elo: bool) -> list[_Line]:
    """`fill` has no placing, and comes where its Elo puts it, or else last."""
    rows = {row.bot: row for row in standings.rows}
    placed = {it.bot: _Line(str(it.place or "-"), rows[it.bot], it.note) for it in placings}
    return [placed.get(bot) or _Line("-", rows[bot]) for bot in (rows if is_by_elo else placed | rows)]


def _parts(standings: "Standings", lines: list[_Line]) -> list[tuple[str, list[_Line]]]:
    """Each with its heading."""
    if not standings.groups_stand_apart:
        return [("", lines)]
    groups = groupby(lines, key=lambda line: line.row.group)
    return [("Not rated" if group is None else f"Group {group}", list(members)) for group, members in groups]


def _ranking(standings: "Standings", lines: Sequence[_Line], *, is_by_elo: bool) -> Table:
    headings: tuple[str, ...]
    if is_by_elo:
        faults = ("Strikes", "Forfeits") if standings.knows_faults else ()
        headings = ("Elo", "95% interval", "> next", "Matches", "Wins", *faults)
    else:
        # With strikes and forfeits apart, it would not fit in 80 columns.
        headings = ("Result", "Elo", "95% interval", "Matches", "Wins", "Faults")
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 0, 0, 1))
    table.add_column("#", justify="right", no_wrap=True)
    table.add_column("Bot", overflow="fold")
    for heading in headings:
        table.add_column(heading, justify="left" if heading == "Result" else "right", no_wrap=heading != "Result")
    for place, row, result in lines:
        cells = {"Result": result} | _figures(row, standings)
        table.add_row(place, Text(row.bot, style="bold"), *(cells.get(heading, "-") for heading in headings))
    return table


def _figures(row: "Row", standings: "Standings") -> dict[str, str]:
    if row.failure is not None and row.elo is None:
        return {"95% interval": row.status}
    elo, interval = _elo_and_interval(row, standings)
    counts = {"Matches": row.matches, "Wins": row.wins, "Strikes": row.strikes, "Forfeits": row.forfeits}
    counts["Faults"] = row.strikes + row.forfeits
    figures = {"Elo": elo, "95% interval": interval, "> next": _chance(row.better_than_next)}
    return figures | {heading: f"{count:,}" for heading, count in counts.items()}


def _elo_and_interval(row: "Row", standings: "Standings") -> tuple[str, str]:
    if row.elo is None or row.low is None or row.high is None:
        return "-", "-"
    # A sign says that a figure is a distance from the average.
    elo, low, high = (format(round(each), "" if standings.anchor else "+") for each in (row.elo, row.low, row.high))
    if standings.anchor and standings.anchor.bot == row.bot:
        return elo, "anchor"
    open_ended = {"below": f"{low} or more", "above": f"{high} or less", "neither": "unknown"}
    return elo + "?" * row.provisional, open_ended.get(str(row.bounded), f"{low} to {high}")


def _chance(chance: float | None) -> str:
    if chance is None:
        return "-"
    return ">99%" if chance > 0.99 else f"{chance:.0%}"


def _head_to_head(standings: "Standings", lines: Sequence[_Line], width: int) -> Iterator[str]:
    """Plain lines, since a large field has a million cells. Columns that do not fit go in a further grid below."""
    rated = list(_labelled([line for line in lines if line.row.elo is not None]))
    widest = max(len(place) for place, _ in rated)
    labels = [f"{place:>{widest + 1}}  {bot}" for place, bot in rated]
    margin = min(max(map(cell_len, labels)), _LONGEST_LABEL)
    across = max((width - margin) // _CELL, 1)
    yield "Head to head: each row's score against each column, with a tie as a half"
    for first in range(0, len(rated), across):
        columns = rated[first : first + across]
        yield " " * margin + "".join(f"{place:>{_CELL}}" for place, _ in columns)
        for label, (_, bot) in zip(labels, rated, strict=True):
            scores = (standings.pairs.record(bot, other).score for _, other in columns)
            cells = ("-" if score is None else f"{score:.0%}" for score in scores)
            yield set_cell_size(label, margin) + "".join(f"{cell:>{_CELL}}" for cell in cells)


def _labelled(lines: Sequence[_Line]) -> Iterator[tuple[str, str]]:
    """Each bot after its place. Those that share one are told apart as 1a, 1b and so on."""
    sharing, seen = Counter(line.place for line in lines), Counter[str]()
    for place, row, _ in lines:
        seen[place] += 1
        yield place + _letters(seen[place] if sharing[place] > 1 else 0), row.bot


def _letters(number: int) -> str:
    return _letters((number - 1) // 26) + chr(ord("a") + (number - 1) % 26) if number else ""


def _seats(seats: "tuple[SeatAdvantage, ...]") -> Iterator[str]:
    for players, table in groupby(seats, key=lambda seat: seat.players):
        yield f"Each seat's advantage at a table of {players}, in Elo, with its 95% interval"
        for seat in table:
            figures = "unknown"
            if seat.elo is not None and seat.low is not None and seat.high is not None:
                figures = f"{round(seat.elo):+5}  {round(seat.low):+} to {round(seat.high):+}"
            yield f" seat {seat.seat}  {figures}"


def _notes(standings: "Standings", *, is_by_elo: bool) -> Iterator[str]:
    if not is_by_elo:
        yield "Places go by the result, and not by Elo. Faults are strikes and forfeits."
    elif any(row.better_than_next is not None for row in standings.rows):
        yield '"> next" is the chance that a bot is truly stronger than the next one down.'
    if any(row.elo is not None and row.provisional for row in standings.rows):
        yield "? marks a provisional rating, from few deals."
    if is_by_elo and standings.holds_back_provisional:
        yield "A provisional rating takes no place ahead of a settled one."
    yield from standings.notes
    yield from (f"{row.bot} {row.status}: {row.failure}" for row in standings.rows if row.failure is not None)

"""The standings, for people."""

from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from hustings_tournament.tournament import Tournament

if TYPE_CHECKING:
    from hustings_tournament.standings import Row, Standings

_UNLIMITED = 10_000


def print_standings(tournament: Tournament, standings: "Standings", total: int) -> None:
    """Print the table and its notes. Names go through `Text`, so that none is taken for markup."""
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = _UNLIMITED
    table = Table(box=box.SIMPLE_HEAD)
    table.add_column("#", justify="right")
    table.add_column("Bot", overflow="fold")
    for heading in ("Elo", "95% interval", "Matches", "Wins", "Strikes", "Forfeits"):
        table.add_column(heading, justify="right", no_wrap=True)
    for place, row in enumerate(standings.rows, 1):
        elo = "-" if row.elo is None else f"{round(row.elo):+}{'?' if row.provisional else ''}"
        counts = (f"{count:,}" for count in (row.matches, row.wins, row.strikes, row.forfeits))
        table.add_row(str(place), Text(row.bot, style="bold"), elo, _interval(row), *counts)

    played = f"{total:,}" if standings.matches == total else f"{standings.matches:,} of {total:,}"
    console.print(Text(f"\n{tournament.name}: {tournament.game} for {tournament.players}, {played} matches", "bold"))
    console.print(table)
    notes = list(standings.notes)
    if any(row.elo is not None and row.provisional for row in standings.rows):
        notes.append("? marks a provisional rating, from few deals.")
    if standings.matches < total:
        notes.append("The tournament was stopped. The same command resumes it.")
    for note in notes:
        console.print(Text(note))


def _interval(row: "Row") -> str:
    if row.low is None or row.high is None:
        return "-"
    if row.edge == "unbeaten":
        return f"{round(row.low):+} or more"
    if row.edge == "winless":
        return f"{round(row.high):+} or less"
    return f"{round(row.low):+} to {round(row.high):+}"

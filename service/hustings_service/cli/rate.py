"""`hustings rate`."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hustings_service.cli import flags
from hustings_service.cli.exits import fail

if TYPE_CHECKING:
    from hustings_tournament.elo import Anchor


def rate(
    file: Annotated[Path, typer.Argument(help="The results, as CSV.", metavar="FILE")],
    no_prior: Annotated[bool, typer.Option("--no-prior", help="Fit by plain maximum likelihood.")] = False,
    as_json: flags.Json = False,
    anchor: Annotated[
        str | None, typer.Option(metavar="NAME[=ELO]", help="Fix this bot's Elo, at 0 unless given.")
    ] = None,
    head_to_head: Annotated[
        bool, typer.Option("--head-to-head", help="Give each pair's record, even for a large field.")
    ] = False,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="Such as windows-1251.  [default: told from the file]")
    ] = None,
    decimal: Annotated[
        str | None, typer.Option(metavar="MARK", help="A point or a comma.  [default: told from the file]")
    ] = None,
) -> None:
    """Rate the results of any game.

    FILE has a row for each bot in each match, with the columns match, bot and rank (lowest wins) or score (highest
    wins). It may also have deal, for matches on the same cards, and seat.

    Example: hustings rate results.csv --anchor greedy=1000
    """
    from hustings_service.monitor.table import print_table
    from hustings_tournament.formats.leaderboard import placings_by_elo
    from hustings_tournament.results import ResultsFileError, read_results
    from hustings_tournament.standings import standings_of_results

    try:
        found = read_results(file, encoding=encoding, decimal=decimal)
    except ResultsFileError as error:
        fail(error)
    fixed = None if anchor is None else _anchor(anchor, {bot for result in found.results for bot in result.bots})
    for note in found.notes:
        print(f"note: {file}: {note}", file=sys.stderr)
    table = standings_of_results(found.results, prior=not no_prior, anchor=fixed, seats=found.seated)
    if as_json:
        placings = [{"bot": it.bot, "place": it.place, "group": it.group} for it in placings_by_elo(table)]
        print(json.dumps(table.to_dict(head_to_head=head_to_head) | {"placings": placings}))
        for note in table.notes:
            print(f"warning: {note}", file=sys.stderr)
    else:
        title = f"{file.name}: {table.matches:,} {'match' if table.matches == 1 else 'matches'}"
        print_table(title, table, head_to_head=head_to_head)


def _anchor(text: str, bots: Iterable[str]) -> "Anchor":
    from hustings.errors import hint, quote
    from hustings_tournament.elo import LARGEST_ANCHOR, Anchor
    from hustings_tournament.names import name_key

    names = {name_key(bot): bot for bot in sorted(bots)}
    # A name may itself hold an equals sign.
    name, elo = (text, "0") if name_key(text) in names or "=" not in text else text.rsplit("=", 1)
    if name_key(name) not in names:
        fail(f"--anchor: there is no bot {quote(name)} in the file; {hint(name, names.values())}")
    try:
        return Anchor(names[name_key(name)], float(elo))
    except ValueError:
        fail(f"--anchor: the Elo must be a number from {-LARGEST_ANCHOR} to {LARGEST_ANCHOR}, not {quote(elo)}")

"""The commands of `hustings admin` that show results."""

from typing import Annotated, Any

import typer

from hustings_service.cli import admin_options as options
from hustings_service.cli.admin_options import Data, JsonLines, Match, Name, NameOrFile, StoreUrl, server_or_store
from hustings_service.cli.serving import Json

app = typer.Typer()


@app.command()
def standings(
    context: typer.Context, tournament: NameOrFile, as_json: Json = False, data: Data = None, store: StoreUrl = None
) -> None:
    """Show the table as it stands.

    Example: hustings admin standings "Winter Cup"
    """
    with server_or_store(context, tournament, data, store) as (client, name):
        answer = client.call("GetStandings", tournament=name)
    print(answer.json if as_json else answer.text.rstrip())


@app.command()
def matches(
    context: typer.Context,
    tournament: NameOrFile,
    bot: Annotated[str, typer.Option(metavar="NAME", help="Only this bot's.")] = "",
    as_json: JsonLines = False,
    data: Data = None,
    store: StoreUrl = None,
) -> None:
    """List the finished matches.

    Example: hustings admin matches "Winter Cup" --bot ada
    """
    with server_or_store(context, tournament, data, store) as (client, name):
        for match in client.pages("ListMatches", "matches", tournament=name, bot=bot):
            _show_match(match, as_json)


@app.command()
def watch(
    context: typer.Context,
    name: Name,
    from_start: Annotated[bool, typer.Option("--from-start", help="Begin with those already stored.")] = False,
    as_json: JsonLines = False,
) -> None:
    """Print each result as it comes, until the tournament ends.

    Example: hustings admin watch "Winter Cup"
    """
    for answer in options.server(context).stream("WatchResults", tournament=name, from_start=from_start):
        _show_match(answer.match, as_json)


@app.command()
def replay(
    context: typer.Context, tournament: NameOrFile, match: Match, data: Data = None, store: StoreUrl = None
) -> None:
    """Print a match's replay, as JSON for `hustings replay`.

    Example: hustings admin replay "Winter Cup" 12 > match-12.json
    """
    with server_or_store(context, tournament, data, store) as (client, name):
        print(client.call("GetReplay", tournament=name, match=match).replay_json)


def _show_match(match: Any, as_json: bool) -> None:
    print(options.as_json(match) if as_json else describe_match(match), flush=True)


def describe_match(match: Any) -> str:
    """Return a `Match` message as a line."""
    seats = sorted(match.seats, key=lambda seat: seat.rank)
    order = ", ".join(
        f"{seat.rank}. {seat.bot}{' (forfeit)' * seat.forfeited}{' (disqualified)' * seat.disqualified}"
        for seat in seats
    )
    marks = f"; a rematch of match {match.replaces}" * match.HasField("replaces")
    marks += f"; struck out by ruling {match.struck_by}" * match.HasField("struck_by")
    return f"Match {match.number}: {order}{marks}"

"""The commands of `hustings admin` that show results."""

from typing import Annotated, Any

import typer

from hustings_service.cli import flags
from hustings_service.cli.admin.route import StoreCommand, reach, server
from hustings_service.cli.answers import describe_match, to_json
from hustings_service.cli.arguments import name_of
from hustings_service.cli.exits import fail, quietly_if_unread
from hustings_service.cli.flags import SharingCommand, examples

app = typer.Typer()


@app.command(cls=StoreCommand, epilog=examples('hustings admin standings "Winter Cup"'))
def standings(context: typer.Context, tournament: flags.Tournament, as_json: flags.Json = False) -> None:
    """Show the table as it stands."""
    with reach(context, tournament) as (client, name):
        answer = client.call("GetStandings", tournament=name)
    print(answer.json if as_json else answer.text.rstrip())


@app.command(cls=StoreCommand, epilog=examples('hustings admin matches "Winter Cup" --bot ada'))
def matches(
    context: typer.Context,
    tournament: flags.Tournament,
    bot: Annotated[str, typer.Option(metavar="NAME", help="Only this bot's.")] = "",
    as_json: flags.JsonLines = False,
) -> None:
    """List the finished matches. Each has its strikes and forfeits."""
    with reach(context, tournament) as (client, name), quietly_if_unread():
        for match in client.pages("ListMatches", "matches", tournament=name, bot=bot):
            _show_match(match, as_json)


@app.command(cls=SharingCommand, epilog=examples('hustings admin watch "Winter Cup"'))
def watch(
    context: typer.Context,
    tournament: flags.Tournament,
    from_start: Annotated[bool, typer.Option("--from-start", help="Begin with those already stored.")] = False,
    as_json: flags.JsonLines = False,
) -> None:
    """Print each result as it comes. It stops when the tournament ends."""
    client = server(context, tournament)
    with quietly_if_unread():
        for answer in client.stream("WatchResults", tournament=name_of(tournament), from_start=from_start):
            _show_match(answer.match, as_json)


@app.command(cls=StoreCommand, epilog=examples('hustings admin replay "Winter Cup" 12 > match-12.json'))
def replay(context: typer.Context, tournament: flags.Tournament, match: flags.Match) -> None:
    """Print a match's replay, as JSON for `hustings replay`."""
    with reach(context, tournament) as (client, name):
        print(client.call("GetReplay", tournament=name, match=match).replay_json)


def _number(meaning: str, *spelling: str) -> Any:
    return typer.Option(*spelling, metavar="N", min=1, max=flags.LARGEST_NUMBER, help=meaning)


@app.command(cls=StoreCommand, epilog=examples('hustings admin reveal "Hack Ladder Final" --round 1'))
def reveal(
    context: typer.Context,
    tournament: flags.Tournament,
    match: Annotated[int | None, _number("Just this match.")] = None,
    table_of: Annotated[int | None, _number("The table at which this match is played.")] = None,
    round_: Annotated[int | None, _number("A round.", "--round")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Everything, now and to come.")] = False,
    as_json: flags.Json = False,
) -> None:
    """Make held results public: by default, the next table's. It cannot be undone."""
    from hustings_tournament.rulings import name_matches

    given = {"match": match, "table_of": table_of, "round": round_, "all": everything}
    what = {field: value for field, value in given.items() if value}
    if len(what) > 1:
        fail("give only one of --match, --table-of, --round and --all")
    with reach(context, tournament, to_write=True) as (client, name):
        answer = client.call("RevealResults", tournament=name, **what)
    if as_json:
        print(to_json(answer))
    else:
        done = f"Revealed {name_matches(answer.matches)}." if answer.matches else "That was revealed already."
        print("Nothing is held any more." if everything else f"{done} Still held: {answer.held:,}.")


def _show_match(match: Any, as_json: bool) -> None:
    print(to_json(match) if as_json else describe_match(match), flush=True)

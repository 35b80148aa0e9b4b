"""The commands of `hustings admin` that show results."""

from typing import Annotated, Any

import typer

from hustings_service.cli import flags
from hustings_service.cli.admin.route import Server, ServerOrStore
from hustings_service.cli.answers import describe_match, to_json
from hustings_service.cli.arguments import fail, name_of, quietly_if_unread
from hustings_service.cli.flags import with_flags


@with_flags
def standings(where: ServerOrStore, tournament: flags.Tournament, as_json: flags.Json = False) -> None:
    """Show the table as it stands.

    Example: hustings admin standings "Winter Cup"
    """
    with where.reach(tournament) as (client, name):
        answer = client.call("GetStandings", tournament=name)
    print(answer.json if as_json else answer.text.rstrip())


@with_flags
def matches(
    where: ServerOrStore,
    tournament: flags.Tournament,
    bot: Annotated[str, typer.Option(metavar="NAME", help="Only this bot's.")] = "",
    as_json: flags.JsonLines = False,
) -> None:
    """List the finished matches, with their strikes and forfeits.

    Example: hustings admin matches "Winter Cup" --bot ada
    """
    with where.reach(tournament) as (client, name), quietly_if_unread():
        for match in client.pages("ListMatches", "matches", tournament=name, bot=bot):
            _show_match(match, as_json)


@with_flags
def watch(
    server: Server,
    tournament: flags.Tournament,
    from_start: Annotated[bool, typer.Option("--from-start", help="Begin with those already stored.")] = False,
    as_json: flags.JsonLines = False,
) -> None:
    """Print each result as it comes, until the tournament ends.

    Example: hustings admin watch "Winter Cup"
    """
    client = server.client(tournament)
    with quietly_if_unread():
        for answer in client.stream("WatchResults", tournament=name_of(tournament), from_start=from_start):
            _show_match(answer.match, as_json)


@with_flags
def replay(where: ServerOrStore, tournament: flags.Tournament, match: flags.Match) -> None:
    """Print a match's replay, as JSON for `hustings replay`.

    Example: hustings admin replay "Winter Cup" 12 > match-12.json
    """
    with where.reach(tournament) as (client, name):
        print(client.call("GetReplay", tournament=name, match=match).replay_json)


def _number(meaning: str, *spelling: str) -> Any:
    return typer.Option(*spelling, metavar="N", min=1, max=flags.LARGEST_NUMBER, help=meaning)


@with_flags
def reveal(
    where: ServerOrStore,
    tournament: flags.Tournament,
    match: Annotated[int | None, _number("Just this match.")] = None,
    table_of: Annotated[int | None, _number("The table at which this match is played.")] = None,
    round_: Annotated[int | None, _number("A round.", "--round")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Everything, now and to come.")] = False,
    as_json: flags.Json = False,
) -> None:
    """Make held results public: by default, the next table's. It cannot be undone.

    Example: hustings admin reveal "Hack Ladder Final" --round 1
    """
    from hustings_tournament.rulings import name_matches

    given = {"match": match, "table_of": table_of, "round": round_, "all": everything}
    what = {field: value for field, value in given.items() if value}
    if len(what) > 1:
        fail("give only one of --match, --table-of, --round and --all")
    with where.reach(tournament, to_write=True) as (client, name):
        answer = client.call("RevealResults", tournament=name, **what)
    if as_json:
        print(to_json(answer))
    else:
        done = f"Revealed {name_matches(answer.matches)}." if answer.matches else "That was revealed already."
        print("Nothing is held any more." if everything else f"{done} Still held: {answer.held:,}.")


def _show_match(match: Any, as_json: bool) -> None:
    print(to_json(match) if as_json else describe_match(match), flush=True)

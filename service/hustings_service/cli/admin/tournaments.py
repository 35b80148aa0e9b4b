"""The commands of `hustings admin` that start and stop tournaments."""

import json
from typing import Annotated, Any

import typer

from hustings_service.cli import arguments, flags
from hustings_service.cli.admin.route import server
from hustings_service.cli.answers import state_of, to_json
from hustings_service.cli.arguments import name_of
from hustings_service.cli.exits import fail
from hustings_service.cli.flags import SharingCommand, examples

Keys = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Any other key that a file could have, as in TOML. Repeatable."),
]

app = typer.Typer()


@app.command(cls=SharingCommand, epilog=examples("hustings admin create cup.toml"))
def create(context: typer.Context, file: flags.TournamentFile, as_json: flags.Json = False) -> None:
    """Start a tournament.

    Its new remote bots' tokens are printed, and never shown again. Its edition is sent with it, and its other paths
    are on the server.
    """
    from hustings import Edition
    from hustings.textfile import read_text, read_toml
    from hustings_tournament.spec.disk import is_edition_name

    content, edition = read_toml(file), ""
    if isinstance(path := content.get("edition"), str) and not is_edition_name(content.get("game"), path):
        edition = Edition.read(file.parent / path).json
    fields = {"file": read_text(file), "edition_json": edition, "folder": str(file.parent.resolve())}
    show_change(server(context, str(file)).call("CreateTournament", **fields), as_json)


@app.command("list", cls=SharingCommand, epilog=examples("hustings admin list"))
def list_(context: typer.Context, as_json: flags.JsonLines = False) -> None:
    """List the server's tournaments. --json adds their bots, and their secrets' hashes."""
    for tournament in server(context).pages("ListTournaments", "tournaments"):
        print(to_json(tournament) if as_json else describe(tournament))


@app.command(cls=SharingCommand, epilog=examples('hustings admin pause "Winter Cup"'))
def pause(context: typer.Context, tournament: flags.Tournament, as_json: flags.Json = False) -> None:
    """Start no more matches until it is resumed."""
    show_change(server(context, tournament).call("PauseTournament", tournament=name_of(tournament)), as_json)


@app.command(cls=SharingCommand, epilog=examples('hustings admin resume "Winter Cup"'))
def resume(context: typer.Context, tournament: flags.Tournament, as_json: flags.Json = False) -> None:
    """Go on with a tournament that is paused or stopped."""
    show_change(server(context, tournament).call("ResumeTournament", tournament=name_of(tournament)), as_json)


@app.command(cls=SharingCommand, epilog=examples('hustings admin cancel "Winter Ladder"'))
def cancel(context: typer.Context, tournament: flags.Tournament, as_json: flags.Json = False) -> None:
    """End a tournament for good, and reveal its secret. Its results stand."""
    show_change(server(context, tournament).call("CancelTournament", tournament=name_of(tournament)), as_json)


@app.command(
    cls=SharingCommand,
    epilog=examples(
        'hustings admin final "Spring Swiss" --qualifiers 8 --deals 20',
        'hustings admin final "Hack Ladder" --name "Grand Final" --clock move=2s --set hold=true',
    ),
)
def final(
    context: typer.Context,
    tournament: flags.Tournament,
    name: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The final's.  [default: the tournament's, and Final]")
    ] = None,
    qualifiers: Annotated[int | None, typer.Option(metavar="N", help="How many play.  [default: 8, or all]")] = None,
    min_matches: Annotated[int, typer.Option(metavar="N", min=1, help="That a bot must have played.")] = 1,
    without: Annotated[list[str] | None, typer.Option(metavar="BOT", help="Leave it out. Repeatable.")] = None,
    deals: Annotated[
        int | None, typer.Option(metavar="N", help="For each table, in every rotation of its seats.  [default: 10]")
    ] = None,
    clock: flags.Clock = None,
    keys: Keys = None,
    as_json: flags.Json = False,
) -> None:
    """Start a knockout of a tournament's best bots. They are seeded by its final order.

    A ladder is ended for it, and any other format must have ended. Built-in, withdrawn and disqualified bots are left
    out. The game and the clocks are as they were.
    """
    own = {"name": name, "qualifiers": qualifiers, "deals": deals}
    table = table_of(keys, clock=arguments.read_clock(clock), **own)
    earlier = name_of(tournament)
    fields = {"tournament": earlier, "keys_json": json.dumps(table, default=str), "min_matches": min_matches}
    answer = server(context, tournament).call("StartFinal", without=without or (), **fields)
    if as_json:
        print(to_json(answer))
        return
    begun = answer.tournament
    print(f"{earlier} has ended, and {begun.name} has begun, with {begun.matches_planned:,} matches.")
    print("Its seeds, with any built-in bot left out:")
    for seed, bot in enumerate(answer.seeds, 1):
        print(f"{seed:>3}  {bot}{' (its rating was provisional)' * (bot in answer.provisional)}")
    print(f"Publish its secret's hash now: {begun.periods[0].secret_hash}")


def describe(tournament: Any) -> str:
    """Return a `Tournament` message as a line."""
    planned = f" of {tournament.matches_planned:,}" if tournament.HasField("matches_planned") else ""
    bots = set(tournament.bots) - {*tournament.withdrawn, *tournament.disqualified}
    return (
        f"{tournament.name}: {state_of(tournament)}; {tournament.format} of {tournament.game} for "
        f"{tournament.players}; bots: {len(bots)}; matches: {tournament.matches_played:,}{planned}"
    )


def show_change(answer: Any, as_json: bool) -> None:
    """Print the tournament as it now stands, and any new tokens."""
    if as_json:
        print(to_json(answer))
        return
    print(describe(answer.tournament))
    for issued in getattr(answer, "tokens", ()):
        print(f"Token for {issued.bot}, which is not shown again: {issued.token}")


def table_of(keys: list[str] | None, **own: Any) -> dict[str, Any]:
    """Return what `--set` gives, with the keys and tables that have flags of their own. Exit if one is given twice."""
    from hustings_service.cli.arguments import read_keys

    table = read_keys("--set", keys)
    for name, given in own.items():
        if given is None or given == {}:
            continue
        if name not in table:
            table[name] = given
        elif isinstance(given, dict) and isinstance(table[name], dict) and given.keys().isdisjoint(table[name]):
            table[name] |= given
        else:
            fail(f"{name} is given twice, by --set and in its own way; give it once")
    return table

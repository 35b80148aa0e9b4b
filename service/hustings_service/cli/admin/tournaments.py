"""The commands of `hustings admin` that start and stop tournaments."""

import json
from typing import Annotated

import typer

from hustings_service.cli import flags, reading
from hustings_service.cli.admin.changes import Keys, describe, show_change, table_of
from hustings_service.cli.admin.route import Server
from hustings_service.cli.answers import to_json
from hustings_service.cli.exits import fail
from hustings_service.cli.flag_groups import with_flags
from hustings_service.cli.lookup import name_of


@with_flags
def create(server: Server, file: flags.TournamentFile, as_json: flags.Json = False) -> None:
    """Start a tournament, and print its new remote bots' tokens.

    They are never shown again. Its edition is sent with it, and its other paths are on the server.

    Example: hustings admin create cup.toml
    """
    from hustings import Edition, EditionError
    from hustings.textfile import FileError, read_text, read_toml

    try:
        path = read_toml(file).get("edition")
        edition = Edition.read(file.parent / path).json if isinstance(path, str) else ""
        fields = {"file": read_text(file), "edition_json": edition, "folder": str(file.parent.resolve())}
    except (FileError, EditionError) as error:
        fail(error)
    show_change(server.client(str(file)).call("CreateTournament", **fields), as_json)


@with_flags
def list_(server: Server, as_json: flags.JsonLines = False) -> None:
    """List the server's tournaments. --json adds their bots, and their secrets' hashes.

    Example: hustings admin list
    """
    for tournament in server.client().pages("ListTournaments", "tournaments"):
        print(to_json(tournament) if as_json else describe(tournament))


@with_flags
def pause(server: Server, tournament: flags.Tournament, as_json: flags.Json = False) -> None:
    """Start no more matches until it is resumed.

    Example: hustings admin pause "Winter Cup"
    """
    show_change(server.client(tournament).call("PauseTournament", tournament=name_of(tournament)), as_json)


@with_flags
def resume(server: Server, tournament: flags.Tournament, as_json: flags.Json = False) -> None:
    """Go on with a tournament that is paused or stopped.

    Example: hustings admin resume "Winter Cup"
    """
    show_change(server.client(tournament).call("ResumeTournament", tournament=name_of(tournament)), as_json)


@with_flags
def cancel(server: Server, tournament: flags.Tournament, as_json: flags.Json = False) -> None:
    """End a tournament for good, and reveal its secret. Its results stand.

    Example: hustings admin cancel "Winter Ladder"
    """
    show_change(server.client(tournament).call("CancelTournament", tournament=name_of(tournament)), as_json)


@with_flags
def final(
    server: Server,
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
    """Start a knockout of a tournament's best bots, seeded by its final order.

    A ladder is ended for it, and any other format must have ended. Built-in, withdrawn and disqualified bots are left
    out. The game and the clocks are as they were.

    Examples:
      hustings admin final "Spring Swiss" --qualifiers 8 --deals 20
      hustings admin final "Hack Ladder" --name "Grand Final" --clock move=2s --set hold=true
    """
    own = {"name": name, "qualifiers": qualifiers, "deals": deals}
    table = table_of(keys, clock=reading.read_clock(clock)) | {key: it for key, it in own.items() if it is not None}
    earlier = name_of(tournament)
    fields = {"tournament": earlier, "keys_json": json.dumps(table, default=str), "min_matches": min_matches}
    answer = server.client(tournament).call("StartFinal", without=without or (), **fields)
    if as_json:
        print(to_json(answer))
        return
    begun = answer.tournament
    print(f"{earlier} has ended, and {begun.name} has begun, with {begun.matches_planned:,} matches.")
    print("Its seeds, with any built-in bot left out:")
    for seed, bot in enumerate(answer.seeds, 1):
        print(f"{seed:>3}  {bot}{' (its rating was provisional)' * (bot in answer.provisional)}")
    print(f"Publish its secret's hash now: {begun.periods[0].secret_hash}")

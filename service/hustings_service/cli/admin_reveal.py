"""`hustings admin reveal`."""

from typing import Annotated

import typer

from hustings_service.cli import admin_options as options
from hustings_service.cli.admin_options import Data, NameOrFile, StoreUrl, server_or_store
from hustings_service.cli.exits import fail
from hustings_service.cli.serving import Json

app = typer.Typer()

_MOST = 2**31 - 1


@app.command()
def reveal(
    context: typer.Context,
    tournament: NameOrFile,
    match: Annotated[int | None, typer.Option(metavar="N", min=1, max=_MOST, help="Just this match.")] = None,
    table_of: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=_MOST, help="The table at which this match is played.")
    ] = None,
    round_: Annotated[int | None, typer.Option("--round", metavar="N", min=1, max=_MOST, help="A round.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Everything, now and to come.")] = False,
    as_json: Json = False,
    data: Data = None,
    store: StoreUrl = None,
) -> None:
    """Make results public in a tournament with hold = true: by default, the next table's. It cannot be undone.

    Example: hustings admin reveal "Hack Ladder Final" --round 1
    """
    from hustings_tournament.rulings import name_matches

    flags = {"match": match, "table_of": table_of, "round": round_, "all": everything}
    what = {field: value for field, value in flags.items() if value}
    if len(what) > 1:
        fail("give only one of --match, --table-of, --round and --all")
    with server_or_store(context, tournament, data, store) as (client, name):
        answer = client.call("RevealResults", tournament=name, **what)
    if as_json:
        print(options.as_json(answer))
    else:
        done = f"Revealed {name_matches(answer.matches)}." if answer.matches else "That was revealed already."
        print("Nothing is held any more." if everything else f"{done} Still held: {answer.held:,}.")

"""The commands of `hustings admin` that hear an appeal."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from hustings_service.cli import flags
from hustings_service.cli.admin.route import StoreCommand, reach
from hustings_service.cli.answers import to_json
from hustings_service.cli.flags import examples

if TYPE_CHECKING:
    from hustings_service.cli.admin.client import Client

Reason = Annotated[str, typer.Option("--reason", metavar="TEXT", help="Why. It is published with the results.")]

app = typer.Typer()


@app.command(cls=StoreCommand, epilog=examples("hustings admin explain cup.toml 12"))
def explain(
    context: typer.Context,
    tournament: flags.Tournament,
    match: flags.Match,
    bot: Annotated[str, typer.Option(metavar="NAME", help="Only what this bot's owner may be shown.")] = "",
    as_json: flags.Json = False,
) -> None:
    """Explain one match. That is its clocks, faults, lost connections, the referee's lag and any ruling."""
    with reach(context, tournament) as (client, name):
        answer = client.call("ExplainMatch", tournament=name, match=match, bot=bot)
    print(answer.json if as_json else answer.text)


@app.command(cls=StoreCommand, epilog=examples('hustings admin void cup.toml 12 --reason "The lab lost power"'))
def void(
    context: typer.Context,
    tournament: flags.Tournament,
    match: flags.Match,
    reason: Reason,
    as_json: flags.Json = False,
) -> None:
    """Strike a match's result out, and rate the table again. Its record is kept."""
    with reach(context, tournament, to_write=True) as (client, name):
        _rule(client, "VoidMatch", name, as_json, match=match, reason=reason)


@app.command(
    cls=StoreCommand, epilog=examples('hustings admin rematch cup.toml 12 --reason "A backup slowed the machine"')
)
def rematch(
    context: typer.Context,
    tournament: flags.Tournament,
    match: flags.Match,
    reason: Reason,
    as_json: flags.Json = False,
) -> None:
    """Strike a match's result out, and have it played again. With no server, `hustings run FILE` then plays it."""
    with reach(context, tournament, to_write=True) as (client, name):
        _rule(client, "OrderRematch", name, as_json, match=match, reason=reason)


@app.command(
    cls=StoreCommand, epilog=examples('hustings admin disqualify cup.toml mallory --reason "It read a rival\'s files"')
)
def disqualify(
    context: typer.Context, tournament: flags.Tournament, bot: flags.Bot, reason: Reason, as_json: flags.Json = False
) -> None:
    """Take away a bot's rank. It is paired no more, and the others are rated without it."""
    with reach(context, tournament, to_write=True) as (client, name):
        _rule(client, "DisqualifyBot", name, as_json, bot=bot, reason=reason)


@app.command(cls=StoreCommand, epilog=examples('hustings admin reverse cup.toml 2 --reason "It was the wrong match"'))
def reverse(
    context: typer.Context,
    tournament: flags.Tournament,
    ruling: Annotated[
        int, typer.Argument(help="The ruling's number.", metavar="RULING", min=1, max=flags.LARGEST_NUMBER)
    ],
    reason: Reason,
    as_json: flags.Json = False,
) -> None:
    """Undo a ruling by a further one. Both stay in the log."""
    with reach(context, tournament, to_write=True) as (client, name):
        _rule(client, "ReverseRuling", name, as_json, ruling=ruling, reason=reason)


@app.command(cls=StoreCommand, epilog=examples("hustings admin rulings cup.toml"))
def rulings(context: typer.Context, tournament: flags.Tournament, as_json: flags.JsonLines = False) -> None:
    """List the rulings that have been made, oldest first."""
    with reach(context, tournament) as (client, name):
        log = list(client.pages("ListRulings", "rulings", tournament=name))
    for ruling in log:
        undone = f" (reversed by ruling {ruling.reversed_by})" * ruling.HasField("reversed_by")
        print(to_json(ruling) if as_json else ruling.text + undone)
    if not log and not as_json:
        print("No ruling has been made.")


def _rule(client: "Client", method: str, name: str, as_json: bool, **fields: Any) -> None:
    decision = client.call(method, tournament=name, **fields).decision
    if as_json:
        print(to_json(decision))
        return
    if decision.repeated:
        print("That has been ruled already, so nothing was changed.")
    else:
        # The table comes first, since a class's would push the ruling off the screen.
        print(client.call("GetStandings", tournament=name).text.rstrip(), end="\n\n")
    print(decision.ruling.text)
    if decision.secret_hash:
        print(f"The first secret is out, so a new one deals the cards. Publish its hash now: {decision.secret_hash}")
    for note in decision.notes:
        print(note)

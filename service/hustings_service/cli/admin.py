"""`hustings admin`: the organiser's API from a shell."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from hustings_service.cli import admin_appeals, admin_entrants, admin_options, admin_results, admin_reveal, connection
from hustings_service.cli.admin_options import Bot, JsonLines, Name, server
from hustings_service.cli.exits import fail
from hustings_service.cli.serving import Json

app = typer.Typer(name="admin", no_args_is_help=True)
app.add_typer(admin_results.app)
app.add_typer(admin_appeals.app)
app.add_typer(admin_entrants.app)
app.add_typer(admin_reveal.app)

Owner = Annotated[str | None, typer.Argument(help="A remote bot's name.", metavar="[BOT]", show_default=False)]
Organiser = Annotated[bool, typer.Option("--organiser", help="The organiser's, in place of a bot's.")]


@app.callback()
def _connect(
    context: typer.Context,
    address: connection.Address = None,
    token: connection.Token = None,
    tls: connection.Tls = None,
) -> None:
    """Manage a running server. With no token set, it uses hustings-tokens/organiser.env in this folder.

    Results and appeals need no server: with none running, those commands work on the store.

    Example: hustings admin --address cup.example:50051 list
    """
    context.obj = address, token, tls


@app.command()
def create(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="The tournament file.", metavar="FILE", show_default=False)],
    as_json: Json = False,
) -> None:
    """Start a tournament, and print its new remote bots' tokens, which are never shown again.

    Its edition is sent with it. Its other paths are on the server. Example: hustings admin create cup.toml
    """
    from hustings import Edition, EditionError
    from hustings.textfile import FileError, read_text, read_toml

    try:
        path = read_toml(file).get("edition")
        edition = Edition.read(file.parent / path).json if isinstance(path, str) else ""
        fields = {"file": read_text(file), "edition_json": edition, "folder": str(file.parent.resolve())}
    except (FileError, EditionError) as error:
        fail(error)
    _show_change(server(context).call("CreateTournament", **fields), as_json)


@app.command("list")
def list_tournaments(context: typer.Context, as_json: JsonLines = False) -> None:
    """List the server's tournaments. --json adds their bots, and their secrets' hashes.

    Example: hustings admin list
    """
    for tournament in server(context).pages("ListTournaments", "tournaments"):
        print(admin_options.as_json(tournament) if as_json else _describe(tournament))


@app.command()
def pause(context: typer.Context, name: Name, as_json: Json = False) -> None:
    """Start no more matches until it is resumed.

    Example: hustings admin pause "Winter Cup"
    """
    _show_change(server(context).call("PauseTournament", tournament=name), as_json)


@app.command()
def resume(context: typer.Context, name: Name, as_json: Json = False) -> None:
    """Go on with a tournament that is paused or stopped.

    Example: hustings admin resume "Winter Cup"
    """
    _show_change(server(context).call("ResumeTournament", tournament=name), as_json)


@app.command()
def cancel(context: typer.Context, name: Name, as_json: Json = False) -> None:
    """End a tournament or a ladder for good, and reveal its secret. Its results stand.

    Example: hustings admin cancel "Winter Ladder"
    """
    _show_change(server(context).call("CancelTournament", tournament=name), as_json)


@app.command()
def add_bot(
    context: typer.Context,
    name: Name,
    bot: Bot,
    builtin: Annotated[str | None, typer.Option(metavar="NAME", help="A built-in bot.")] = None,
    command: Annotated[str | None, typer.Option(metavar="TEXT", help="A command, run in this folder.")] = None,
    folder: Annotated[str | None, typer.Option(metavar="DIR", help="A folder with a bot.toml.")] = None,
    keys: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Any other line of a [[bots]] table.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Enter a bot in a ladder or a Swiss, or a new version in a ladder. By default it is remote, and gets a token.

    Example: hustings admin add-bot "Winter Ladder" grace --set 'clock.move="5s"'
    """
    table = admin_options.read_keys(keys)
    kinds = {key: value for key, value in (("builtin", builtin), ("command", command), ("folder", folder)) if value}
    bot_json = json.dumps(table | {"name": bot} | kinds | {"remote": not kinds}, default=str)
    _show_change(server(context).call("AddBot", tournament=name, bot_json=bot_json, folder=str(Path.cwd())), as_json)


@app.command()
def withdraw_bot(context: typer.Context, name: Name, bot: Bot, as_json: Json = False) -> None:
    """Take a bot out. Its results stand, and the matches already scheduled are forfeits.

    Example: hustings admin withdraw-bot "Winter Cup" ada
    """
    _show_change(server(context).call("WithdrawBot", tournament=name, bot=bot), as_json)


@app.command()
def issue_token(context: typer.Context, bot: Owner = None, organiser: Organiser = False) -> None:
    """Print a new token. It is never shown again.

    Example: hustings admin issue-token grace
    """
    print(server(context).call("IssueToken", owner=_owner(bot, organiser)).token)


@app.command()
def revoke_tokens(context: typer.Context, bot: Owner = None, organiser: Organiser = False) -> None:
    """Stop all of a bot's tokens, and end its streams.

    Example: hustings admin revoke-tokens grace
    """
    print(f"Tokens revoked: {server(context).call('RevokeTokens', owner=_owner(bot, organiser)).revoked}")


def _owner(bot: str | None, organiser: bool) -> dict[str, object]:
    if organiser == (bot is not None):
        fail("give either a remote bot's name or --organiser")
    return {"organiser": True} if organiser else {"bot": bot}


def _describe(tournament: Any) -> str:
    state = tournament.DESCRIPTOR.fields_by_name["state"].enum_type.values_by_number[tournament.state].name
    planned = f" of {tournament.matches_planned:,}" if tournament.HasField("matches_planned") else ""
    bots = set(tournament.bots) - {*tournament.withdrawn, *tournament.disqualified}
    return (
        f"{tournament.name}: {state.removeprefix('TOURNAMENT_STATE_').lower()}; {tournament.format} of "
        f"{tournament.game} for {tournament.players}; bots: {len(bots)}; "
        f"matches: {tournament.matches_played:,}{planned}"
    )


def _show_change(answer: Any, as_json: bool) -> None:
    if as_json:
        print(admin_options.as_json(answer))
        return
    print(_describe(answer.tournament))
    for issued in getattr(answer, "tokens", ()):
        print(f"Token for {issued.bot}, which is not shown again: {issued.token}")

"""The commands of `hustings admin` about entrants: who plays, and their tokens."""

import contextlib
import csv
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from hustings_service.cli import arguments, flags
from hustings_service.cli.admin.route import StoreCommand, reach, server
from hustings_service.cli.admin.tournaments import Keys, show_change, table_of
from hustings_service.cli.answers import to_json
from hustings_service.cli.arguments import name_of
from hustings_service.cli.exits import FAILED, fail
from hustings_service.cli.flags import SharingCommand, examples

Owner = Annotated[str | None, typer.Argument(metavar="[BOT]", help="A remote bot's name.")]
Organiser = Annotated[bool, typer.Option("--organiser", help="The organiser's, in place of a bot's.")]

app = typer.Typer()


@app.command(cls=SharingCommand, epilog=examples('hustings admin add-bot "Winter Ladder" grace --clock move=5s'))
def add_bot(
    context: typer.Context,
    tournament: flags.Tournament,
    bot: flags.Bot,
    builtin: Annotated[str | None, typer.Option(metavar="NAME", help="A built-in bot.")] = None,
    command: Annotated[str | None, typer.Option(metavar="TEXT", help="A command, run in this folder.")] = None,
    folder: Annotated[str | None, typer.Option(metavar="DIR", help="A folder with a bot.toml.")] = None,
    clock: flags.Clock = None,
    param: flags.Params = None,
    keys: Keys = None,
    as_json: flags.Json = False,
) -> None:
    """Enter a bot in a ladder or a Swiss.

    A ladder also takes a new version of one. By default it is remote, and gets a token.
    """
    own = {"name": bot, "builtin": builtin, "command": command, "folder": folder}
    table = table_of(keys, clock=arguments.read_clock(clock), params=arguments.read_keys("--param", param), **own)
    is_remote = not any(table.get(kind) for kind in ("builtin", "command", "folder"))
    bot_json = json.dumps({"remote": is_remote} | table, default=str)
    fields = {"tournament": name_of(tournament), "bot_json": bot_json, "folder": str(Path.cwd())}
    show_change(server(context, tournament).call("AddBot", **fields), as_json)


@app.command(cls=SharingCommand, epilog=examples('hustings admin withdraw-bot "Winter Cup" ada'))
def withdraw_bot(
    context: typer.Context, tournament: flags.Tournament, bot: flags.Bot, as_json: flags.Json = False
) -> None:
    """Take a bot out. Its results stand, and the matches already scheduled are forfeits."""
    show_change(server(context, tournament).call("WithdrawBot", tournament=name_of(tournament), bot=bot), as_json)


@app.command(cls=SharingCommand, epilog=examples("hustings admin sign-ups --close"))
def sign_ups(
    context: typer.Context,
    is_open: Annotated[bool | None, typer.Option("--open/--close", help="Take new teams, or no more.")] = None,
    as_json: flags.Json = False,
) -> None:
    """Show the teams that have signed up. It also prints the command to hand out."""
    answer = server(context).call("UpdateSignUps", open=is_open)
    if as_json:
        print(to_json(answer))
        return
    print(f"Sign-ups are {'open' if answer.open else 'closed'}. Teams: {len(answer.teams)} of {answer.max_teams}.")
    for team in answer.teams:
        print(f"  {team}")
    if answer.open:
        print(invitation(answer.addresses, answer.code))


def invitation(addresses: Sequence[str], code: str) -> str:
    """Return what to tell the teams."""
    lines = [f"  hustings join {address} --code {code}" for address in addresses]
    return "\n".join([f"Teams sign up with{' one of' * (len(lines) > 1)}:", *lines])


@app.command(cls=SharingCommand, epilog=examples("hustings admin issue-token grace"))
def issue_token(context: typer.Context, bot: Owner = None, organiser: Organiser = False) -> None:
    """Print a new token. It is never shown again."""
    print(server(context).call("IssueToken", owner=_owner(bot, organiser)).token)


@app.command(cls=StoreCommand, epilog=examples("hustings admin issue-read-tokens class.toml --out tokens.csv"))
def issue_read_tokens(
    context: typer.Context,
    tournament: flags.Tournament,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="FILE", help="A new CSV file.")],
    replace: Annotated[bool, typer.Option("--replace", help="Revoke the read-only tokens that they have.")] = False,
) -> None:
    """Write a read-only token for each entrant. It opens their own bot's logs, notes and matches, and plays nothing."""
    from hustings_api.settings import open_privately
    from hustings_tournament.export.sheets import ENCODING
    from hustings_tournament.spreadsheet import as_text

    arguments.check_new("--out", out)
    with reach(context, tournament, to_write=True) as (client, name), contextlib.ExitStack() as undo:
        try:
            # Opened first, since a token is shown only once.
            with open_privately(out, ENCODING) as file:
                undo.callback(out.unlink)
                answer = client.call("IssueReadTokens", tournament=name, replace=replace)
                csv.writer(file).writerows([("bot", "token"), *((as_text(it.bot), it.token) for it in answer.tokens)])
        except OSError as error:
            fail(f"cannot write {out}: {error.strerror}", FAILED)
        undo.pop_all()
    pin = f" --fingerprint {answer.fingerprint}" if answer.fingerprint else ""
    print(f"Wrote {len(answer.tokens):,} tokens to {out}. Send each entrant their own, and then delete it.")
    print(f"While a server runs, they use: hustings join ADDRESS --token TOKEN{pin}")


@app.command(cls=SharingCommand, epilog=examples("hustings admin revoke-tokens grace"))
def revoke_tokens(context: typer.Context, bot: Owner = None, organiser: Organiser = False) -> None:
    """Stop all of a bot's tokens, and end its streams."""
    print(f"Tokens revoked: {server(context).call('RevokeTokens', owner=_owner(bot, organiser)).revoked}")


def _owner(bot: str | None, organiser: bool) -> dict[str, object]:
    if organiser == (bot is not None):
        fail("give either a remote bot's name or --organiser")
    return {"organiser": True} if organiser else {"bot": bot}

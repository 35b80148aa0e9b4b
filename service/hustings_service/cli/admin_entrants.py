"""`hustings admin`: sign-ups, entrants' read-only tokens, and the final."""

import contextlib
import csv
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from hustings_service.cli import admin_options as options
from hustings_service.cli import saving
from hustings_service.cli.exits import FAILED, fail
from hustings_service.cli.serving import Json

app = typer.Typer()


@app.command()
def sign_ups(
    context: typer.Context,
    is_open: Annotated[bool | None, typer.Option("--open/--close", help="Take new teams, or no more.")] = None,
    as_json: Json = False,
) -> None:
    """Show the teams that have signed up, and the command to hand out.

    Example: hustings admin sign-ups --close
    """
    answer = options.server(context).call("UpdateSignUps", open=is_open)
    if as_json:
        print(options.as_json(answer))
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


@app.command()
def read_tokens(
    context: typer.Context,
    name: options.NameOrFile,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="FILE", help="A new CSV file.", show_default=False)],
    replace: Annotated[bool, typer.Option("--replace", help="Revoke the read-only tokens that they have.")] = False,
    data: options.Data = None,
    store: options.StoreUrl = None,
) -> None:
    """Write a token for each entrant, which opens their own bot's logs, notes and matches, and can play nothing.

    Example: hustings admin read-tokens class.toml --out tokens.csv
    """
    from hustings_api.settings import open_privately
    from hustings_tournament.export.sheets import ENCODING
    from hustings_tournament.spreadsheet import as_text

    saving.check_new("--out", out)
    with options.server_or_store(context, name, data, store) as (client, tournament), contextlib.ExitStack() as undo:
        try:
            # Opened first, since a token is shown only once.
            with open_privately(out, ENCODING) as file:
                undo.callback(out.unlink)
                answer = client.call("IssueReadTokens", tournament=tournament, replace=replace)
                csv.writer(file).writerows([("bot", "token"), *((as_text(it.bot), it.token) for it in answer.tokens)])
        except OSError as error:
            fail(f"cannot write {out}: {error.strerror}", FAILED)
        undo.pop_all()
    pin = f" --fingerprint {answer.fingerprint}" if answer.fingerprint else ""
    print(f"Wrote {len(answer.tokens):,} tokens to {out}. Send each entrant their own, and then delete it.")
    print(f"While a server runs, they use: hustings join ADDRESS --token TOKEN{pin}")


@app.command()
def final(
    context: typer.Context,
    ladder: Annotated[str, typer.Argument(help="The ladder's name.", metavar="LADDER", show_default=False)],
    qualifiers: Annotated[int | None, typer.Option(metavar="N", help="How many play.  [default: 8, or all]")] = None,
    min_matches: Annotated[int, typer.Option(metavar="N", min=1, help="That a bot must have played.")] = 1,
    keys: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A line of the final's tournament file.")
    ] = None,
    as_json: Json = False,
) -> None:
    """End a ladder, and start a knockout of its best bots, seeded by their Elo. Built-ins are left out.

    Example: hustings admin final "Hack Ladder" --qualifiers 4 --set deals=20
    """
    table = options.read_keys(keys) | ({} if qualifiers is None else {"qualifiers": qualifiers})
    keys_json = json.dumps(table, default=str)
    answer = options.server(context).call("StartFinal", tournament=ladder, keys_json=keys_json, min_matches=min_matches)
    if as_json:
        print(options.as_json(answer))
        return
    print(f"{ladder} has ended, and {answer.tournament.name} has begun. Its seeds:")
    for seed, bot in enumerate(answer.seeds, 1):
        print(f"{seed:>3}  {bot}{' (its rating was provisional)' * (bot in answer.provisional)}")

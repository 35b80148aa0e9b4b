"""`hustings admin`: the organiser's API from a shell."""

import typer

from hustings_service.cli.admin import appeals, entrants, results, tournaments
from hustings_service.cli.flags import examples

app = typer.Typer(
    name="admin",
    help="""Manage a running server, and hear appeals.

    With no token set, it uses hustings-tokens/organiser.env, by the tournament's file or in this folder. The commands
    that take --data need no server: with none running, they work on the store.
    """,
    epilog=examples("hustings admin list", 'hustings admin standings "Winter Cup" --address cup.example.org:50051'),
    no_args_is_help=True,
)
for commands in (tournaments, entrants, results, appeals):
    app.add_typer(commands.app)

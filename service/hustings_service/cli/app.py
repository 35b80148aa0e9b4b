"""The list of subcommands."""

import os
from typing import Annotated

import typer

from hustings_service.cli import admin, check, compare, entrant, match, results, run, submit, tools, train
from hustings_service.cli.arguments import load_secret_files
from hustings_service.cli.exits import ExplainingGroup, explaining_the_machine, need_files
from hustings_service.cli.flags import examples
from hustings_service.cli.streams import guarded_streams

app = typer.Typer(
    name="hustings",
    cls=ExplainingGroup,
    help="""Run bot-programming competitions for card games with hidden information.

    \b
    Run an event:    demo, run, serve, admin
    Write a bot:     new, rules, simulator, playthroughs, match, check, compare, train
    Enter an event:  join, bot, practice, my, submit
    Read results:    replay, fetch, rate, export, audit

    Every command exits with 0 when it has done its job; 1 if it could not, or if what it checks is wrong; and 2 at a
    mistake in a file or on the command line.
    """,
    epilog=examples("hustings demo", "hustings new python mybot && hustings run mybot/cup.toml", "hustings run --help"),
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
for commands in (run, admin, tools, match, check, compare, train, entrant, submit, results):
    app.add_typer(commands.app)


def _show_version(wanted: bool) -> None:
    if wanted:
        import hustings

        print(f"hustings {hustings.__version__} ({'compiled' if hustings.compiled else 'uncompiled'})")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the release.")] = False,
) -> None:
    need_files()
    load_secret_files()


def main() -> None:
    """Run the command line."""
    # gRPC would log each failed handshake, beside the one message that says what to do about it.
    os.environ.setdefault("GRPC_VERBOSITY", "ERROR")
    with explaining_the_machine(), guarded_streams():
        app(prog_name="hustings")

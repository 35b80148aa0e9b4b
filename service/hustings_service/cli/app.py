"""The list of subcommands."""

import gc
import io
import sys
from typing import Annotated

import typer

from hustings_service.cli import (
    admin,
    audit,
    bot,
    check,
    compare,
    demo,
    export,
    join,
    match,
    my,
    new,
    rate,
    replay,
    rules,
    run,
    serve,
    simulator,
)
from hustings_service.cli.secret_files import load_secret_files

app = typer.Typer(
    name="hustings",
    help="Run bot-programming competitions for card games with hidden information. Try: hustings demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(demo.demo)
app.command()(run.run)
app.command()(serve.serve)
app.command()(new.new)
app.command()(check.check)
app.command()(match.match)
app.command()(compare.compare)
app.command()(simulator.simulator)
app.command()(simulator.playthroughs)
app.command()(rules.rules)
app.command()(join.join)
app.command()(my.practice)
app.command()(bot.bot)
app.command()(rate.rate)
app.command()(replay.replay)
app.command()(export.export)
app.command()(audit.audit)
app.add_typer(my.app)
app.add_typer(admin.app)


def _show_version(wanted: bool) -> None:
    if wanted:
        import hustings

        print(f"hustings {hustings.__version__} ({'compiled' if hustings.compiled else 'uncompiled'})")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the release.")] = False,
) -> None:
    load_secret_files()


def main() -> None:
    """Run the command line."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A bot's name in another script must not crash a terminal that cannot show it.
            stream.reconfigure(errors="backslashreplace")
    # Loading the libraries makes many objects and no garbage, so looking for some only slows the start.
    gc.set_threshold(20_000)
    app(prog_name="hustings")

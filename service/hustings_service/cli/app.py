"""The list of subcommands."""

import gc
import io
import os
import sys
from typing import Annotated

import typer

from hustings_service.cli import admin, check, compare, entrant, helping, match, results, run, tools
from hustings_service.cli.arguments import load_secret_files

app = helping.group(
    "hustings",
    """Run bot-programming competitions for card games with hidden information.

    Every command exits with 0 when it has done its job; 1 if it could not, or if what it checks is wrong; and 2 at a
    mistake in a file or on the command line.

    Examples:
      hustings demo
      hustings new python mybot && hustings run mybot/cup.toml
      hustings run --help
    """,
    {
        "Run an event": (run.demo, run.run, run.serve, admin.app),
        "Write a bot": (
            tools.new,
            tools.rules,
            match.match,
            check.check,
            compare.compare,
            tools.simulator,
            tools.playthroughs,
        ),
        "Enter an event": (entrant.join, entrant.bot, entrant.practice, entrant.app),
        "Read results": (results.replay, results.rate, results.export, results.audit),
    },
)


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
    # gRPC would log each failed handshake, beside the one message that says what to do about it.
    os.environ.setdefault("GRPC_VERBOSITY", "ERROR")
    # Loading the libraries makes many objects and no garbage, so looking for some only slows the start.
    gc.set_threshold(20_000)
    app(prog_name="hustings")

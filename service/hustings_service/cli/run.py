"""`hustings run`."""

from pathlib import Path
from typing import Annotated

import typer

from hustings_service.cli import serving
from hustings_service.cli.server_flags import ServerFlags, with_flags


@with_flags
def run(
    flags: ServerFlags,
    file: Annotated[Path, typer.Argument(help="The tournament file.", metavar="FILE", show_default=False)],
    as_json: serving.Json = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say who is entered, and how long it could take.")] = False,
    edition: serving.Edition = None,
) -> None:
    """Run a tournament to its end, resume it, or show the table of one that has ended.

    Example: hustings run cup.toml --json
    """
    tournament = serving.read_file(file, edition)
    if dry_run:
        from hustings_service.cli.dry_run import show_plan

        show_plan(tournament, as_json=as_json)
        return
    from hustings_service.cli.conduct import run_one

    run_one(tournament, flags.options([file]), as_json=as_json, log_level=flags.log_level, reword=flags.reword)

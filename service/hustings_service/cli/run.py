"""`hustings run`."""

from typing import Annotated

import typer

from hustings_service.cli import flags, reading
from hustings_service.cli.flag_groups import with_flags
from hustings_service.cli.server_flags import ServerFlags


@with_flags
def run(
    server: ServerFlags,
    file: flags.TournamentFile,
    as_json: flags.Json = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say who is entered, and how long it could take.")] = False,
    edition: flags.Edition = None,
) -> None:
    """Run a tournament to its end, resume it, or show the table of one that has ended.

    Its folders are beside the file.

    Example: hustings run cup.toml --json
    """
    tournament = reading.read_file(file, edition)
    if dry_run:
        from hustings_service.cli.dry_run import show_plan

        show_plan(tournament, as_json=as_json, has_cluster=server.ray is not None)
        return
    from hustings_service.cli.conduct import run_one

    run_one(tournament, server.options([file]), as_json=as_json, log_level=server.log_level, reword=server.reword)

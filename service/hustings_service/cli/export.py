"""`hustings export`."""

from pathlib import Path
from typing import Annotated

import typer

from hustings_service.cli.exits import FAILED, fail
from hustings_service.cli.lookup import Data, StoreUrl, stored_tournament


def export(
    tournament: Annotated[str, typer.Argument(help="Its file, or its name.", metavar="TOURNAMENT", show_default=False)],
    out: Annotated[
        Path | None, typer.Option("--out", "-o", metavar="DIR", help="A new or empty folder.  [default: NAME-export]")
    ] = None,
    baselines: Annotated[
        list[str] | None,
        typer.Option("--baseline", metavar="BOT", help="For the gradebook; repeat it for more.  [default: the file's]"),
    ] = None,
    data: Data = None,
    store: StoreUrl = None,
) -> None:
    """Write a tournament's standings, gradebook, results and replays as CSV and JSON, with all that an audit needs.

    It may still be running: what would give away a deal is left out. Example: hustings export cup.toml --out results
    """
    with stored_tournament(tournament, data, store) as (opened, stored):
        from hustings_tournament.export import writer
        from hustings_tournament.names import file_name
        from hustings_tournament.spec import TournamentFileError
        from hustings_tournament.spec.format_keys import named_bots

        folder = out or Path(f"{file_name(stored.name)}-export")
        try:
            chosen = named_bots("--baseline", baselines or (), [bot.name for bot in stored.tournament.bots])
            written = writer.export(opened, stored, folder, chosen)
        except TournamentFileError as error:
            fail(error)
        except writer.FolderTakenError as error:
            fail(f"{error}; choose another folder with --out")
        except writer.ExportError as error:
            fail(error, FAILED)
    manifest = written.manifest
    print(f"Wrote {stored.name} ({manifest.state}) to {folder}. Matches: {manifest.matches:,}.")
    if hidden := sum(period.secret is None for period in manifest.periods):
        print(
            f"Left out for now: secrets, {hidden:,} of {len(manifest.periods):,}; sealed replays, {written.sealed:,}."
        )

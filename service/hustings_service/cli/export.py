"""`hustings export`."""

import os
from functools import partial
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Annotated

import typer

from hustings_service.cli import flags
from hustings_service.cli.exits import FAILED, fail
from hustings_service.cli.lookup import stored_tournament

if TYPE_CHECKING:
    from hustings_tournament.store import Store, StoredTournament


def export(
    tournament: flags.Tournament,
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", metavar="DIR", help="A new or empty folder.  [default: NAME-export, or NAME-site]"),
    ] = None,
    baselines: Annotated[
        list[str] | None,
        typer.Option("--baseline", metavar="BOT", help="For the gradebook. Repeatable.  [default: the file's]"),
    ] = None,
    gradebook: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the gradebook too, to a new file outside the folder.")
    ] = None,
    names: Annotated[bool, typer.Option("--names", help="Keep submissions' real names, as for a contest.")] = False,
    private: Annotated[
        bool, typer.Option("--private", help="Your own copy, with names, the gradebook, the file, commands and params.")
    ] = False,
    site: Annotated[bool, typer.Option("--site", help="Write the public pages instead, with real names.")] = False,
    replays: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="With --site, only the latest so many.  [default: all]")
    ] = None,
    data: flags.Data = None,
    store: flags.StoreUrl = None,
) -> None:
    """Write a tournament as CSV and JSON, or as a static site.

    That is its standings, results and replays, with all that an audit needs. The folder is fit to hand out: it has no
    gradebook, commands or params, and a class's bots go by aliases. The tournament may still be running: what would
    give away a deal is left out.

    Examples:
      hustings export cup.toml --out results
      hustings export class.toml --out results --gradebook marks.csv
      hustings export "Winter Cup" --site --out site
    """
    if site and (baselines or gradebook):
        fail(f"{'--baseline' if baselines else '--gradebook'} is for the gradebook, which a site lacks")
    if site and private:
        fail("--private does not go with --site, whose pages are public")
    if site and names:
        fail("--names does not go with --site, whose pages always show real names")
    if replays is not None and not site:
        fail("--replays goes only with --site")
    with stored_tournament(tournament, data, store) as (opened, stored):
        from hustings_tournament.export import writer
        from hustings_tournament.names import file_name
        from hustings_tournament.spec import TournamentFileError
        from hustings_tournament.spec.format_keys import named_bots

        opened.check(stored.id)
        folder = out or Path(f"{file_name(stored.name)}-{'site' if site else 'export'}")
        try:
            if site:
                _write_site(opened, stored, folder, replays)
                return
            chosen = named_bots("--baseline", baselines or (), [bot.name for bot in stored.tournament.bots])
            if gradebook:
                _check_gradebook(gradebook, None if private else folder)
            written = writer.export(opened, stored, folder, chosen, private=private, names=names)
        except TournamentFileError as error:
            fail(error)
        except writer.FolderTakenError as error:
            fail(f"{error}; choose another folder with --out")
        except writer.ExportError as error:
            fail(error, FAILED)
    manifest = written.manifest
    print(f"Wrote {stored.name} ({manifest.state}) to {folder}. Matches: {manifest.matches:,}.")
    if gradebook:
        try:
            writer.write_gradebook(written.gradebook, gradebook)
        except writer.ExportError as error:
            fail(error, FAILED)
        print(f"Wrote the gradebook to {gradebook}. It names each entrant, so keep it to yourself.")
    if private:
        print("It has names, marks, commands and params. For a copy to hand out, export without --private.")
    elif written.aliased:
        print(f"Bots under an alias: {written.aliased:,}. The gradebook says whose each is; --names keeps real names.")
        if manifest.tournament.old_scoring:
            print("Release 0.1.0 drew submissions in alphabetical order, so anyone with the roll can undo the aliases.")
    if not (private or gradebook):
        print("The gradebook is not in it. To get that too, add --gradebook FILE.")
    if hidden := sum(period.secret is None for period in manifest.periods):
        print(
            f"Left out for now: secrets, {hidden:,} of {len(manifest.periods):,}; sealed replays, {written.sealed:,}."
        )
    if stored.hold.is_on:
        print("This has the results that are held too. To publish only what has been revealed, use --site.")


def _check_gradebook(path: Path, public: Path | None) -> None:
    real = Path(os.path.realpath(path))
    if public and real.is_relative_to(os.path.realpath(public)):
        fail(f"--gradebook: {path} is in {public}, which is to be handed out; put it elsewhere")
    if os.path.lexists(path):
        fail(f"--gradebook: {path} already exists, and an export overwrites nothing")
    if not os.path.isdir(real.parent):  # noqa: PTH112 - `Path`'s own raises for a name too long
        fail(f"--gradebook: there is no folder {path.parent}")


def _write_site(store: "Store", stored: "StoredTournament", folder: Path, replays: int | None) -> None:
    from rich.console import Console
    from rich.progress import track

    from hustings_service.web.site.export import write_site
    from hustings_tournament.export.privacy import aliases_of

    console = Console(stderr=True)
    shown = partial(track, description="Replays", console=console, transient=True, disable=not console.is_terminal)
    site = write_site(store, stored, folder, replays, shown)
    matches = len(site.board.index.results)
    print(f"Wrote the pages of {stored.name} to {folder}. Matches: {matches:,}; replays: {site.replays:,}.")
    if site.sealed or site.board.progress.held:
        print(
            f"Left out for now: results that are held, {site.board.progress.held:,}; sealed replays, {site.sealed:,}."
        )
    if aliases_of(stored.tournament):
        print("These pages show real names. For a copy under aliases, export without --site.")
    print(f"Put the folder on any web host, or try it with: python -m http.server -b 127.0.0.1 -d {quote(str(folder))}")

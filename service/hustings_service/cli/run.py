"""`hustings run`, `hustings serve` and `hustings demo`."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hustings_service.cli import serving
from hustings_service.cli.exits import fail

if TYPE_CHECKING:
    from hustings_tournament.tournament import Tournament

_DEMO_BOTS = [
    {"name": "greedy", "builtin": "greedy"},
    {"name": "hasty", "builtin": "greedy", "params": {"mistakes": 0.08}},
    {"name": "careless", "builtin": "greedy", "params": {"mistakes": 0.25}},
    {"name": "random", "builtin": "random"},
]
# With a deal for each match, so few matches are enough for ratings that are not provisional.
_DEMO: dict[str, Any] = {"name": "Demo Cup", "players": 3, "deals": 2, "duplicate": False, "bots": _DEMO_BOTS}


def run(
    file: Annotated[Path, typer.Argument(help="The tournament file.", metavar="FILE", show_default=False)],
    as_json: serving.Json = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say who is entered, and how long it could take.")] = False,
    edition: serving.Edition = None,
    data: serving.Data = None,
    store: serving.Store = None,
    tokens: serving.Tokens = None,
    listen: serving.Listen = None,
    http: serving.Http = None,
    tls_cert: serving.TlsCert = None,
    tls_key: serving.TlsKey = None,
    insecure: serving.Insecure = False,
    drain: serving.Drain = "30s",
    log_level: serving.LogLevel = serving.Level.INFO,
) -> None:
    """Run a tournament to its end, resume it, or show the table of one that has ended.

    Example: hustings run cup.toml --json
    """
    tournament = _read(file, edition)
    if dry_run:
        from hustings_service.cli.dry_run import show_plan

        show_plan(tournament, as_json=as_json)
        return
    from hustings_service.cli.conduct import run_one

    options = serving.read_options(
        [file], data=data, store=store, tokens=tokens, listen=listen, http=http, tls=(tls_cert, tls_key),
        insecure=insecure, drain=drain,
    )  # fmt: skip
    run_one(tournament, options, as_json=as_json, log_level=log_level)


def serve(
    files: Annotated[
        list[Path] | None,
        typer.Argument(help="Tournaments to start or resume.", metavar="[FILE]...", show_default=False),
    ] = None,
    allow_commands: Annotated[
        bool, typer.Option("--allow-commands", help="Let the organiser's API have any command run on this machine.")
    ] = False,
    cores: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="For all launched bots together.  [default: the machine's]")
    ] = None,
    data: serving.Data = None,
    store: serving.Store = None,
    tokens: serving.Tokens = None,
    listen: serving.Listen = None,
    http: serving.Http = None,
    tls_cert: serving.TlsCert = None,
    tls_key: serving.TlsKey = None,
    insecure: serving.Insecure = False,
    drain: serving.Drain = "30s",
    log_level: serving.LogLevel = serving.Level.INFO,
) -> None:
    """Run any number of tournaments until stopped, and resume the store's unfinished ones. `hustings admin` adds more.

    Example: hustings serve ladder.toml --listen 50051
    """
    from hustings_service.cli.conduct import conduct
    from hustings_service.schedule.service import Service

    tournaments = [_read(file, None) for file in files or ()]
    options = serving.read_options(
        files or (), data=data, store=store, tokens=tokens, listen=listen, http=http, tls=(tls_cert, tls_key),
        insecure=insecure, drain=drain, cores=cores, allow_commands=allow_commands,
    )  # fmt: skip
    conduct(Service(options, tournaments, stays=True), log_level)


def demo(
    game: Annotated[str, typer.Option(metavar="NAME", help="Any game that has a greedy bot.")] = "london",
    edition: serving.Edition = None,
    as_json: serving.Json = False,
) -> None:
    """Run a small tournament of built-in bots over gRPC, with no set-up. Nothing is kept.

    Example: hustings demo --game election
    """
    from hustings_service.cli.conduct import run_one
    from hustings_service.schedule.options import Options
    from hustings_tournament.spec import TournamentFileError, parse_tournament

    content = _DEMO | {"game": game}
    try:
        tournament = parse_tournament(content, folder=Path(), source="demo", edition=edition)
    except TournamentFileError as error:
        fail(error)
    with tempfile.TemporaryDirectory(prefix="hustings-demo-") as folder:
        options = Options(data=Path(folder), tokens=Path(folder))
        run_one(tournament, options, as_json=as_json, log_level=serving.Level.INFO)


def _read(file: Path, edition: Path | None) -> "Tournament":
    from hustings_tournament.spec import TournamentFileError, read_tournament

    try:
        return read_tournament(file, edition=edition)
    except TournamentFileError as error:
        fail(error)

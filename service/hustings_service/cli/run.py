"""`hustings run`, `hustings serve` and `hustings demo`."""

import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hustings_service.cli import serving
from hustings_service.cli.exits import fail

if TYPE_CHECKING:
    from hustings_service.schedule.service import Service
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
    self_signed: serving.SelfSigned = False,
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
        insecure=insecure, drain=drain, self_signed=self_signed,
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
    join_code: Annotated[
        str | None,
        typer.Option(
            metavar="WORDS", envvar="HUSTINGS_JOIN_CODE", help="Let teams sign up. With no --tls-cert, --self-signed."
        ),
    ] = None,
    max_teams: Annotated[int, typer.Option(metavar="N", min=1, max=900, help="How many may sign up.")] = 100,
    practice: Annotated[int, typer.Option(metavar="N", min=0, help="Practice matches a team may have an hour.")] = 30,
    data: serving.Data = None,
    store: serving.Store = None,
    tokens: serving.Tokens = None,
    listen: serving.Listen = None,
    http: serving.Http = None,
    tls_cert: serving.TlsCert = None,
    tls_key: serving.TlsKey = None,
    self_signed: serving.SelfSigned = False,
    insecure: serving.Insecure = False,
    drain: serving.Drain = "30s",
    log_level: serving.LogLevel = serving.Level.INFO,
) -> None:
    """Run any number of tournaments until stopped, and resume the store's unfinished ones. `hustings admin` adds more.

    Example: hustings serve ladder.toml --listen 50051
    """
    from hustings_service.cli.conduct import conduct
    from hustings_service.schedule.service import Service

    words = None if join_code is None else _join_words(join_code)
    tournaments = [_read(file, None) for file in files or ()]
    options = serving.read_options(
        files or (), data=data, store=store, tokens=tokens, listen=listen, http=http, tls=(tls_cert, tls_key),
        insecure=insecure, drain=drain, cores=cores, allow_commands=allow_commands, join_code=words,
        self_signed=self_signed or bool(words and not (tls_cert or insecure)), max_teams=max_teams, practice=practice,
    )  # fmt: skip
    service = Service(options, tournaments, stays=True)
    service.on_open = lambda: _tell_the_way_in(service)
    conduct(service, log_level)


def _join_words(code: str) -> str:
    from hustings_service.entrants.join_code import JoinCode

    try:
        # The whole code may be given back, as it was printed.
        return JoinCode.read(code).words
    except ValueError as error:
        fail(f"--join-code {error}")


def _tell_the_way_in(service: "Service") -> None:
    """On standard output, since the code does not belong in a log."""
    from hustings_api.channel import is_loopback
    from hustings_service.cli.admin_entrants import invitation

    if service.sign_ups.is_open:
        print(invitation(service.address.reachable, str(service.sign_ups.code)))
        if is_loopback(service.address.host):
            print("Only this machine can reach that address. For a network, add --listen 0.0.0.0:50051")
    elif service.certificate and service.certificate.fingerprint:
        print(f"The certificate's fingerprint is {service.certificate.fingerprint}")
    sys.stdout.flush()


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

"""`hustings run` and `hustings demo`."""

import tempfile
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hustings_service.cli.exits import fail

if TYPE_CHECKING:
    from hustings_service.schedule.options import Address


class Level(StrEnum):
    """How much to log."""

    DEBUG = "debug"
    INFO = "info"
    WARNING = "warning"
    ERROR = "error"


Json = Annotated[bool, typer.Option("--json", help="Print the standings as one JSON object.")]
_DEMO_BOTS = (
    {"name": "greedy", "builtin": "greedy"},
    {"name": "hasty", "builtin": "greedy", "params": {"mistakes": 0.05}},
    {"name": "careless", "builtin": "greedy", "params": {"mistakes": 0.15}},
    {"name": "random", "builtin": "random"},
)


def run(
    file: Annotated[Path, typer.Argument(help="The tournament file.", metavar="FILE", show_default=False)],
    data: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="For the store and bots' logs.  [default: hustings-data, by FILE]"),
    ] = None,
    as_json: Json = False,
    listen: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Where remote bots connect.  [default: a loopback port]")
    ] = None,
    http: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Where /metrics is served.  [default: a loopback port]")
    ] = None,
    tls_cert: Annotated[Path | None, typer.Option(metavar="FILE", help="The server's certificate, as PEM.")] = None,
    tls_key: Annotated[Path | None, typer.Option(metavar="FILE", help="Its private key, as PEM.")] = None,
    insecure: Annotated[bool, typer.Option("--insecure", help="Allow --listen beyond loopback without TLS.")] = False,
    tokens: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="For remote bots' new tokens.  [default: hustings-tokens, by FILE]"),
    ] = None,
    drain: Annotated[str, typer.Option(metavar="TIME", help="How long matches may go on after SIGTERM.")] = "30s",
    log_level: Annotated[Level, typer.Option(help="How much to log.")] = Level.INFO,
) -> None:
    """Run a tournament to its end, resume it, or show the table of one that has ended.

    Example: hustings run cup.toml --json
    """
    from hustings_service.arena.server import Certificate
    from hustings_service.cli.conduct import conduct
    from hustings_service.errors import SetupError
    from hustings_service.schedule.folders import data_folder, tokens_folder
    from hustings_service.schedule.options import Address, Options
    from hustings_tournament.durations import parse_duration
    from hustings_tournament.spec import TournamentFileError, read_tournament

    if (tls_cert is None) != (tls_key is None):
        fail("--tls-cert and --tls-key go together; give both or neither")
    try:
        seconds = parse_duration(drain)
    except ValueError as error:
        fail(f"--drain {error}")
    try:
        options = Options(
            data=data or data_folder(file),
            tokens=tokens or tokens_folder(file),
            listen=_address("--listen", listen),
            http=_address("--http", http) or Address(),
            certificate=Certificate.checked(tls_cert, tls_key) if tls_cert and tls_key else None,
            insecure=insecure,
            drain=seconds,
            source=file,
        )
        tournament = read_tournament(file)
    except (SetupError, TournamentFileError) as error:
        fail(error)
    conduct(tournament, options, as_json=as_json, log_level=log_level)


def demo(
    game: Annotated[str, typer.Option(metavar="NAME", help="Any game that has a greedy bot.")] = "london",
    as_json: Json = False,
) -> None:
    """Run a small tournament of built-in bots over gRPC, with no set-up. Nothing is kept.

    Example: hustings demo
    """
    from hustings_service.cli.conduct import conduct
    from hustings_service.schedule.options import Options
    from hustings_tournament.spec import TournamentFileError, parse_tournament

    content = {"name": "Demo Cup", "game": game, "players": 3, "deals": 4, "bots": list(_DEMO_BOTS)}
    try:
        tournament = parse_tournament(content, folder=Path(), source="demo")
    except TournamentFileError as error:
        fail(error)
    with tempfile.TemporaryDirectory(prefix="hustings-demo-") as folder:
        conduct(tournament, Options(data=Path(folder), tokens=Path(folder)), as_json=as_json, log_level=Level.INFO)


def _address(flag: str, text: str | None) -> "Address | None":
    from hustings_api.channel import EndpointError, split_address
    from hustings_service.schedule.options import LOOPBACK, Address

    try:
        return None if text is None else Address(*split_address(f"{LOOPBACK}:{text}" if text.isdigit() else text))
    except EndpointError as error:
        fail(f"{flag} {error}")

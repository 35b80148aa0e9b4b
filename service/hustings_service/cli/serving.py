"""The options that `run` and `serve` share, and the settings that they come to."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hustings_service.cli.exits import fail

if TYPE_CHECKING:
    from hustings_service.schedule import options


class Level(StrEnum):
    """How much to log."""

    DEBUG = "debug"
    INFO = "info"
    WARNING = "warning"
    ERROR = "error"


Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Edition = Annotated[Path | None, typer.Option(metavar="FILE", help="Other cards and figures.")]
Data = Annotated[
    Path | None, typer.Option(metavar="DIR", help="For the store and bots' logs.  [default: hustings-data, by FILE]")
]
Store = Annotated[
    str | None,
    typer.Option(
        metavar="URL", envvar="HUSTINGS_STORE", help="A postgresql:// database, in place of SQLite in --data."
    ),
]
Tokens = Annotated[
    Path | None, typer.Option(metavar="DIR", help="For new tokens' files.  [default: hustings-tokens, by FILE]")
]
Listen = Annotated[
    str | None, typer.Option(metavar="HOST:PORT", help="Where remote bots connect.  [default: a loopback port]")
]
Http = Annotated[
    str | None, typer.Option(metavar="HOST:PORT", help="Where the pages and /metrics are.  [default: a loopback port]")
]
TlsCert = Annotated[Path | None, typer.Option(metavar="FILE", help="The server's certificate, as PEM.")]
TlsKey = Annotated[Path | None, typer.Option(metavar="FILE", help="Its private key, as PEM.")]
SelfSigned = Annotated[bool, typer.Option("--self-signed", help="Make a certificate, and keep it in --tokens.")]
Insecure = Annotated[bool, typer.Option("--insecure", help="Allow --listen beyond loopback without TLS.")]
Drain = Annotated[str, typer.Option(metavar="TIME", help="How long matches may go on after SIGTERM.")]
LogLevel = Annotated[Level, typer.Option(help="How much to log.")]


def read_options(
    files: Sequence[Path],
    *,
    data: Path | None,
    store: str | None,
    tokens: Path | None,
    listen: str | None,
    http: str | None,
    tls: tuple[Path | None, Path | None],
    insecure: bool,
    drain: str,
    **more: Any,
) -> "options.Options":
    """Return the server's settings, or exit at a mistake. `more` are fields of `Options`, as they are.

    Folders default to lying by the first file, or here.
    """
    from hustings_service.arena.certificates import Certificate
    from hustings_service.errors import SetupError
    from hustings_service.schedule.folders import data_folder, tokens_folder
    from hustings_service.schedule.options import Address, Options
    from hustings_tournament.durations import parse_duration

    certificate, key = tls
    if (certificate is None) != (key is None):
        fail("--tls-cert and --tls-key go together; give both or neither")
    try:
        seconds = parse_duration(drain)
    except ValueError as error:
        fail(f"--drain {error}")
    first = files[0] if files else Path("here")
    try:
        return Options(
            data=data or data_folder(first),
            store=store,
            tokens=tokens or tokens_folder(first),
            listen=None if listen is None else read_address("--listen", listen),
            http=Address() if http is None else read_address("--http", http),
            certificate=Certificate.checked(certificate, key) if certificate and key else None,
            insecure=insecure,
            drain=seconds,
            sources=tuple(files),
            **more,
        )
    except SetupError as error:
        fail(error)


def read_address(flag: str, text: str) -> "options.Address":
    """Return HOST:PORT, or a bare port on loopback, or exit at a mistake."""
    from hustings_api.channel import EndpointError, split_address
    from hustings_service.schedule.options import LOOPBACK, Address

    try:
        return Address(*split_address(f"{LOOPBACK}:{text}" if text.isdigit() else text))
    except EndpointError as error:
        fail(f"{flag} {error}")

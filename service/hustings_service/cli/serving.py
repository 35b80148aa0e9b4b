"""The options that the commands which play have in common."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hustings_service.cli.exits import fail

if TYPE_CHECKING:
    from hustings_service.server import options
    from hustings_tournament.tournament import Tournament


class Level(StrEnum):
    """How much to log."""

    DEBUG = "debug"
    INFO = "info"
    WARNING = "warning"
    ERROR = "error"


RAY = "Play launched bots on this Ray cluster: auto, HOST:PORT or ray://HOST:PORT."
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Edition = Annotated[Path | None, typer.Option(metavar="FILE", help="Other cards and figures.")]


def read_file(file: Path, edition: Path | None = None) -> "Tournament":
    """Return a file's tournament, or exit at a mistake."""
    from hustings_tournament.spec import TournamentFileError, read_tournament

    try:
        return read_tournament(file, edition=edition)
    except TournamentFileError as error:
        fail(error)


def read_address(flag: str, text: str) -> "options.Address":
    """Return HOST:PORT, or a bare port on loopback, or exit at a mistake."""
    from hustings_api.channel import EndpointError, split_address
    from hustings_service.server.options import LOOPBACK, Address

    try:
        return Address(*split_address(f"{LOOPBACK}:{text}" if text.isdigit() else text))
    except EndpointError as error:
        fail(f"{flag} {error}")

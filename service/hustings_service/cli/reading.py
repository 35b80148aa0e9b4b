"""From what a command line says to a value, or to an exit that names the mistake."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from hustings_service.cli.exits import fail

if TYPE_CHECKING:
    from hustings import Game
    from hustings_service.server.options import Address
    from hustings_tournament.tournament import Tournament


def read_file(file: Path, edition: Path | None = None) -> "Tournament":
    """Return a file's tournament."""
    from hustings_tournament.spec import TournamentFileError, read_tournament

    try:
        return read_tournament(file, edition=edition)
    except TournamentFileError as error:
        fail(error)


def read_address(flag: str, text: str) -> "Address":
    """Return HOST:PORT, or a bare port on loopback."""
    from hustings_api.channel import EndpointError, split_address
    from hustings_service.server.options import LOOPBACK, Address

    try:
        return Address(*split_address(f"{LOOPBACK}:{text}" if text.isdigit() else text))
    except EndpointError as error:
        fail(f"{flag} {error}")


def load_game(name: str, players: int | None, edition: Path | None) -> "Game[Any]":
    """Return the game."""
    import hustings

    try:
        return hustings.load(name, players, edition)
    except (hustings.UnknownGameError, hustings.PlayerCountError, hustings.EditionError) as error:
        fail(error)


def read_clock(settings: list[str] | None) -> dict[str, str]:
    """Return `--clock` as a tournament file's `[clock]`."""
    return dict(_pair("--clock", setting, "move=200ms") for setting in settings or ())


def read_keys(flag: str, settings: list[str] | None) -> dict[str, Any]:
    """Return the table that KEY=VALUE settings make, whose values are TOML."""
    from hustings.errors import quote
    from hustings.textfile import FileError, TomlLimitError, parse_toml

    lines, table = [], {}
    for setting in settings or ():
        lines.append(" = ".join(_pair(flag, setting, "depth=3")))
        try:
            table = parse_toml("\n".join(lines), flag)
        except TomlLimitError as error:
            fail(error)
        except FileError:
            fail(
                f"{flag} {quote(setting)} repeats a key or is not TOML; "
                """write it like depth=3, fast=true or 'style="bold"', with both kinds of quotes round text"""
            )
    return table


def check_web(web: bool, no_open: bool) -> None:
    """Exit if the browser's flags do not go together."""
    if no_open and not web:
        fail("--no-open is for --web; give that too")


def _pair(flag: str, setting: str, example: str) -> tuple[str, str]:
    from hustings.errors import quote

    key, equals, value = setting.partition("=")
    if not equals:
        fail(f"{flag} takes a key and a value, such as {example}, not {quote(setting)}")
    return key.strip(), value.strip()

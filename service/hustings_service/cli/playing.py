"""The options that say what is played and how, for the commands that take a game or bots by name."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hustings_service.cli.exits import fail

if TYPE_CHECKING:
    from hustings import Game

GameName = Annotated[str, typer.Argument(help="Such as london or election.", metavar="GAME", show_default=False)]
Players = Annotated[int | None, typer.Option(metavar="N", help="Seats at the table.  [default: the game's fewest]")]
Clock = Annotated[
    list[str] | None, typer.Option(metavar="KEY=TIME", help="Such as move=200ms or bank=10s. Repeatable.")
]


def load_game(name: str, players: int | None, edition: Path | None) -> "Game[Any]":
    """Return the game, or exit at a mistake."""
    import hustings

    try:
        return hustings.load(name, players, edition)
    except (hustings.UnknownGameError, hustings.PlayerCountError, hustings.EditionError) as error:
        fail(error)


def read_clock(settings: list[str] | None) -> dict[str, str]:
    """Return `--clock` as a tournament file's `[clock]`."""
    return dict(_pair("--clock", setting, "move=200ms") for setting in settings or ())


def read_params(flag: str, settings: list[str] | None) -> dict[str, Any]:
    """Return a bot's params from KEY=VALUE settings, whose values are TOML."""
    from hustings.errors import quote
    from hustings.textfile import FileError, parse_toml

    lines, params = [], {}
    for setting in settings or ():
        lines.append(" = ".join(_pair(flag, setting, "depth=3")))
        try:
            params = parse_toml("\n".join(lines), flag)
        except FileError:
            fail(
                f"{flag} {quote(setting)} repeats a key or is not TOML; "
                """write it like depth=3, fast=true or 'style="bold"', with both kinds of quotes round text"""
            )
    return params


def _pair(flag: str, setting: str, example: str) -> tuple[str, str]:
    from hustings.errors import quote

    key, equals, value = setting.partition("=")
    if not equals:
        fail(f"{flag} takes a key and a value, such as {example}, not {quote(setting)}")
    return key.strip(), value.strip()

"""`hustings rules`."""

from typing import Annotated

import typer

from hustings_service.cli import serving
from hustings_service.cli.exits import fail


def rules(
    game: Annotated[str, typer.Argument(help="Such as london or election.", metavar="GAME", show_default=False)],
    players: Annotated[int | None, typer.Option(metavar="N", help="[default: the game's fewest]")] = None,
    edition: serving.Edition = None,
) -> None:
    """Print a game's rules and cards. With --edition, this checks the file.

    Example: hustings rules london --edition mine.toml
    """
    import hustings

    try:
        print(hustings.load(game, players, edition).rules)
    except (hustings.UnknownGameError, hustings.PlayerCountError, hustings.EditionError) as error:
        fail(error)

"""`hustings bot`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from hustings_service.cli import flags
from hustings_service.cli.exits import FAILED, fail


def bot(
    name: Annotated[str, typer.Argument(help="A folder, or a built-in's name, such as greedy.", metavar="BOT")],
    address: flags.Address = None,
    token: flags.Token = None,
    tls: flags.Tls = None,
    streams: Annotated[int | None, typer.Option(metavar="N", help="How many matches a built-in plays at once.")] = None,
) -> None:
    """Connect a bot to an event, and play until that ends.

    A folder's bot is built first, is given its simulator, and by default goes where `hustings join` was told, in
    that folder.

    Examples:
      hustings bot mybot
      hustings bot greedy --address 127.0.0.1:50051
    """
    import hustings
    import hustings_bots
    from hustings.errors import hint, quote

    known = sorted({each for game in hustings.games() for each in hustings_bots.builtin_names(hustings.load(game))})
    if name in known:
        hustings_bots.run(hustings_bots.builtin(name), address=address, token=token, tls=tls, streams=streams)
    elif not os.path.isdir(name):  # noqa: PTH112 - `is_dir` raises for too long a name
        fail(f"{quote(name)} is no built-in bot or folder; {hint(name, known)}")
    elif streams is not None:
        fail("--streams is for a built-in; to play more matches at once, run the same command in more terminals")
    else:
        _play(Path(name), address, token, tls)


def _play(folder: Path, address: str | None, token: str | None, tls: str | None) -> None:
    from hustings_api.channel import EndpointError
    from hustings_service.entrants.own_bot import build_and_play
    from hustings_service.errors import PlayError
    from hustings_tournament.spec import TournamentFileError

    try:
        build_and_play(folder, address, token, tls)
    except (TournamentFileError, EndpointError) as error:
        fail(error)
    except PlayError as error:
        fail(error, FAILED)

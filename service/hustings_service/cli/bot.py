"""`hustings bot`."""

from typing import Annotated

import typer

from hustings_service.cli import flags
from hustings_service.cli.exits import fail


def bot(
    name: Annotated[str, typer.Argument(help="A built-in bot, such as random, greedy or search.", metavar="NAME")],
    address: flags.Address = None,
    token: flags.Token = None,
    tls: flags.Tls = None,
    streams: Annotated[int | None, typer.Option(metavar="N", help="How many matches to play at once.")] = None,
) -> None:
    """Connect a built-in bot to a server, as a remote bot.

    Example: HUSTINGS_TOKEN=... hustings bot greedy --address 127.0.0.1:50051
    """
    import hustings
    import hustings_bots
    from hustings.errors import hint, quote

    known = sorted({each for game in hustings.games() for each in hustings_bots.builtin_names(hustings.load(game))})
    if name not in known:
        fail(f"there is no built-in bot {quote(name)}; {hint(name, known)}")
    hustings_bots.run(hustings_bots.builtin(name), address=address, token=token, tls=tls, streams=streams)

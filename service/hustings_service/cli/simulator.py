"""`hustings simulator` and `hustings playthroughs`: the rules, for other languages."""

import contextlib
import json
import sys
import time
from pathlib import Path
from typing import IO, Annotated, Literal

import typer

from hustings_service.cli import flags, reading
from hustings_service.cli.exits import FAILED, fail, quietly_if_unread


def simulator(
    command: Annotated[list[str] | None, typer.Argument(metavar="[-- COMMAND...]", help="Your bot.")] = None,
    listen: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="HOST:PORT or unix:///PATH.  [default: a private one]")
    ] = None,
    threads: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=64, help="Calls at once.  [default: the machine's cores]")
    ] = None,
    insecure: Annotated[bool, typer.Option("--insecure", help="Allow --listen beyond loopback.")] = False,
) -> None:
    """Serve the rules over gRPC, so that a bot in any language can search.

    With a command, it runs that with $HUSTINGS_SIMULATOR set, and ends when that does. Without, it prints its address.

    Example: hustings simulator -- ./mybot
    """
    from hustings_api.channel import is_loopback
    from hustings_service.errors import SetupError
    from hustings_service.launch.system import count_cores
    from hustings_service.simulator import server

    address = listen
    if listen is not None and not listen.startswith("unix:"):
        parsed = reading.read_address("--listen", listen)
        if not (is_loopback(parsed.host) or insecure):
            fail(f"--listen {parsed} is beyond loopback, and the simulator asks for no token; add --insecure")
        address = str(parsed)
    try:
        if command:
            server.run_beside(command, threads or count_cores(), address)
        with server.serving(address or "127.0.0.1:0", threads or count_cores()) as bound:
            print(f"{server.VARIABLE}={bound}", flush=True)
            while True:
                time.sleep(3600)
    except SetupError as error:
        fail(error)


def playthroughs(
    game: flags.GameName,
    matches: Annotated[int, typer.Option(metavar="N", min=1, help="How many to write.")] = 10,
    players: flags.Players = None,
    edition: flags.Edition = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The first match's; each later one takes the next.")] = 0,
    policy: Annotated[
        str | None, typer.Option(metavar="NAME", help="How the seats play.  [default: a mixture, to reach rare rules]")
    ] = None,
    views: Annotated[
        Literal["all", "mover", "none"], typer.Option(metavar="all|mover|none", help="Whose views each step has.")
    ] = "all",
    out: Annotated[
        Path | None, typer.Option("--out", "-o", metavar="FILE", help="A new file; compressed if it ends in .gz.")
    ] = None,
) -> None:
    """Write whole matches as JSON, to test a port of the rules by.

    Each is a line, with every step's legal moves, views and events.

    Example: hustings playthroughs london --players 3 --matches 100 --out london.jsonl.gz
    """
    import gzip

    from hustings.errors import hint, quote
    from hustings.playthrough import playthrough

    rules = reading.load_game(game, players, edition)
    if policy is not None and policy not in rules.policies:
        fail(f"--policy cannot be {quote(policy)}; {hint(policy, rules.policies)}")
    try:
        with quietly_if_unread(), contextlib.ExitStack() as stack:
            file: IO[str] = sys.stdout
            if out is not None:
                opener = gzip.open if out.suffix == ".gz" else open
                file = stack.enter_context(opener(out, "xt", encoding="utf-8", newline="\n"))
            for each in range(seed, seed + matches):
                print(json.dumps(playthrough(rules, each, policy, views=views), separators=(",", ":")), file=file)
    except FileExistsError:
        fail(f"--out: {out} already exists; choose another name")
    except OSError as error:
        fail(f"cannot write {out or 'the output'}: {error.strerror}", FAILED)

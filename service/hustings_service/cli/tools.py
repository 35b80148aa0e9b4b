"""The commands that help to write a bot: `new`, `rules`, `simulator` and `playthroughs`."""

import contextlib
import gc
import io
import os
import sys
import time
from pathlib import Path
from typing import Annotated, BinaryIO, Literal

import typer

from hustings_service.cli import arguments, flags
from hustings_service.cli.exits import FAILED, fail, quietly_if_unread
from hustings_service.cli.flags import examples

app = typer.Typer()


@app.command(epilog=examples("hustings new go mybot && hustings run mybot/cup.toml"))
def new(
    language: Annotated[str, typer.Argument(help="python, javascript, go, rust, java or cpp.", metavar="LANGUAGE")],
    folder: Annotated[Path, typer.Argument(help="Where to write it.", metavar="DIR")],
) -> None:
    """Start a bot of your own.

    It already plays both games, and has a small tournament to try it in. Missing folders are made, and nothing is
    overwritten.
    """
    from hustings.errors import listing
    from hustings_bots.starters import StarterError, find_language, write_starter

    try:
        starter = find_language(language)
        write_starter(starter, folder, _bot_name(folder))
    except StarterError as error:
        fail(error)
    if missing := starter.missing_programs():
        print(f"warning: PATH has no {listing(missing)}; to build this bot, install {starter.needs}", file=sys.stderr)
    print(f"Wrote a bot. How it plays is in {folder / starter.strategy}. Next:\n")
    print(f"  hustings run {arguments.path_as_word(folder / 'cup.toml')}")
    print(f"  hustings match london {arguments.path_as_word(folder)} random")


def _bot_name(folder: Path) -> str:
    """The folder's own, if a tournament file can have it."""
    from hustings_bots.starters.writing import RIVALS
    from hustings_tournament.names import check_name, name_key

    try:
        name = check_name(Path(os.path.realpath(folder)).name)
    except ValueError:
        return "mine"
    return "mine" if name_key(name) in RIVALS else name


@app.command(epilog=examples("hustings rules london --edition mine.toml"))
def rules(game: flags.GameName, players: flags.Players = None, edition: flags.Edition = None) -> None:
    """Print a game's rules and cards. With --edition, this checks the file."""
    import hustings

    print(hustings.load(game, players, edition).rules)


@app.command(epilog=examples("hustings simulator -- ./mybot"))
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
    """Serve the rules over gRPC. A bot in any language can then search.

    With a command, it runs that with $HUSTINGS_SIMULATOR set, and ends when that does. Without, it prints its address.
    """
    from hustings_api.channel import is_loopback
    from hustings_service import simulator
    from hustings_service.launch.cores import count_cores

    address = listen
    if listen is not None and not listen.startswith("unix:"):
        parsed = arguments.read_address("--listen", listen)
        if not (is_loopback(parsed.host) or insecure):
            fail(f"--listen {parsed} is beyond loopback, and the simulator asks for no token; add --insecure")
        address = str(parsed)
    if command:
        simulator.run_beside(command, threads or count_cores(), address)
    with simulator.serving(address or "127.0.0.1:0", threads or count_cores()) as bound:
        print(f"{simulator.VARIABLE}={bound}", flush=True)
        while True:
            time.sleep(3600)


@app.command(epilog=examples("hustings playthroughs london --players 3 --matches 100 --out london.jsonl.gz"))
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
    """
    import gzip

    import msgspec

    import hustings
    from hustings.errors import hint, quote
    from hustings.playthrough import playthrough

    rules = hustings.load(game, players, edition)
    if policy is not None and policy not in rules.policies:
        fail(f"--policy cannot be {quote(policy)}; {hint(policy, rules.policies)}")
    gc.set_threshold(100_000)  # A playthrough has no cycles, and looking for them often takes as long as making it.
    try:
        with quietly_if_unread(), contextlib.ExitStack() as stack:
            file: BinaryIO | io.BufferedIOBase = sys.stdout.buffer
            if out is not None:
                file = stack.enter_context(gzip.GzipFile(out, "xb", 6) if out.suffix == ".gz" else out.open("xb"))
            for each in range(seed, seed + matches):
                file.write(msgspec.json.encode(playthrough(rules, each, policy, views=views)) + b"\n")
            file.flush()
    except FileExistsError:
        fail(f"--out: {out} already exists; choose another name")
    except OSError as error:
        fail(f"cannot write {out or 'the output'}: {error.strerror}", FAILED)

"""`hustings playthroughs`."""

import contextlib
import json
import sys
from pathlib import Path
from typing import IO, Annotated, Literal

import typer

from hustings_service.cli import flags, reading
from hustings_service.cli.exits import FAILED, fail, quietly_if_unread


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

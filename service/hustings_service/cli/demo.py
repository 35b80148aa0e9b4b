"""`hustings demo`."""

import tempfile
from pathlib import Path
from typing import Annotated, Any

import typer

from hustings_service.cli import flags
from hustings_service.cli.exits import fail

_DEMO_BOTS = [
    {"name": "greedy", "builtin": "greedy"},
    {"name": "hasty", "builtin": "greedy", "params": {"mistakes": 0.08}},
    {"name": "careless", "builtin": "greedy", "params": {"mistakes": 0.25}},
    {"name": "random", "builtin": "random"},
]
# With a deal for each match, so few matches are enough for ratings that are not provisional.
_DEMO: dict[str, Any] = {"name": "Demo Cup", "players": 3, "deals": 2, "duplicate": False, "bots": _DEMO_BOTS}


def demo(
    game: Annotated[str, typer.Option(metavar="NAME", help="Any game that has a greedy bot.")] = "london",
    edition: flags.Edition = None,
    as_json: flags.Json = False,
) -> None:
    """Run a small tournament of built-in bots over gRPC, with no set-up. Nothing is kept.

    Example: hustings demo --game election
    """
    from hustings_service.cli.conduct import run_one
    from hustings_service.server.options import Options
    from hustings_tournament.spec import TournamentFileError, parse_tournament

    content = _DEMO | {"game": game}
    try:
        tournament = parse_tournament(content, folder=Path(), source="demo", edition=edition)
    except TournamentFileError as error:
        fail(error)
    with tempfile.TemporaryDirectory(prefix="hustings-demo-") as folder:
        options = Options(data=Path(folder), tokens=Path(folder))
        run_one(tournament, options, as_json=as_json, log_level=flags.Level.INFO)

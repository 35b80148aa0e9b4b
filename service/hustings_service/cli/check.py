"""`hustings check`."""

import json
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hustings_service.cli import arguments, flags
from hustings_service.cli.exits import FAILED, fail
from hustings_service.cli.flags import examples

if TYPE_CHECKING:
    from hustings import Game
    from hustings_service.workbench.check import Point

_MARGIN = " " * 8

app = typer.Typer()


@app.command(epilog=examples("hustings check mybot --clock move=200ms"))
def check(
    bot: Annotated[str, typer.Argument(metavar="BOT", help="A folder, a command in quotes, or a built-in's name.")],
    game: Annotated[
        str | None, typer.Option(metavar="NAME", help="Try only this.  [default: each that the bot plays]")
    ] = None,
    players: Annotated[int | None, typer.Option(metavar="N", help="Seats at the table.  [default: each size]")] = None,
    edition: flags.Edition = None,
    clock: flags.Clock = None,
    sandbox: flags.Sandbox = False,
    event: flags.Event = None,
    param: flags.Params = None,
    whole: Annotated[bool, typer.Option("--whole", help="Have even a slow bot play each match to its end.")] = False,
    as_json: flags.Json = False,
) -> None:
    """Try a bot against the protocol.

    That is each game and table size, a dropped connection, an expired turn, and more. It exits with 1 if a point fails.
    """
    from hustings_service.cli.workbench import read_event, work
    from hustings_service.errors import SetupError
    from hustings_service.workbench.check import Trials
    from hustings_service.workbench.lineup import bot_table, label_of, open_launcher, tournament_under
    from hustings_tournament.durations import format_duration

    conditions = read_event(event, game, sandbox=sandbox)
    games = _games(
        game or conditions.get("game"), players or conditions.get("players"), edition or conditions.get("edition")
    )
    try:
        table = bot_table("bot", bot, arguments.read_keys("--param", param), games[0])
        tournament = tournament_under(conditions, "check", games[0], [table], arguments.read_clock(clock))
    except SetupError as error:
        fail(str(error).removeprefix("bot: ").removeprefix("bot 'bot': "))
    (entrant,) = tournament.bots
    move, bank = format_duration(entrant.clock.move), format_duration(entrant.clock.bank)
    doing = "Building and checking" if entrant.build or entrant.original else "Checking"
    print(f"{doing} {label_of(bot)}, at {move} a move and {bank} in the bank.", file=sys.stderr)
    points: list[Point] = []

    async def run(folder: Path) -> None:
        async with open_launcher(tournament, {it.name for it in games}, folder / "logs", folder) as launcher:
            async for point in Trials(launcher, entrant, games, whole=whole).run():
                points.append(point)
                print(*_lines(point), sep="\n", file=sys.stderr if as_json else sys.stdout, flush=True)

    with tempfile.TemporaryDirectory(prefix="hustings-check-") as folder:
        work(run(Path(folder)))
    failed = sum(not point.passed for point in points)
    verdict = f"Points failed: {failed} of {len(points)}." if failed else f"All {len(points)} points passed."
    if not any(point.passed for point in points[1:]):
        verdict += " The rest can be tried once it plays a match."
    print(json.dumps({"passed": not failed, "points": [asdict(point) for point in points]}) if as_json else verdict)
    raise typer.Exit(FAILED if failed else 0)


def _games(name: str | None, players: int | None, edition: str | None) -> "list[Game[Any]]":
    import hustings
    from hustings_tournament.formats import LARGEST_TABLE

    if name is None and edition is not None:
        fail("an edition is of one game; say which with --game")
    if name is not None and players is not None:
        return [hustings.load(name, players, edition)]
    kinds = [hustings.load(each, None, edition) for each in ([name] if name else hustings.games())]
    sizes = range(2, LARGEST_TABLE + 1) if players is None else [players]
    games = [hustings.load(it.name, size, edition) for it in kinds for size in sizes if size in it.player_counts]
    if not games:
        fail(f"no game is for {players} players")
    return games


def _lines(point: "Point") -> Iterator[str]:
    from hustings_service.launch.output import quoted

    times = [str(point.times)] if point.times else []
    facts = [*times, *point.remarks] if point.passed else [*point.remarks, *times]
    yield f"{'ok' if point.passed else 'FAILED':<8}{point.name:<22}{'; '.join(facts)}"
    if point.advice:
        yield textwrap.fill(f"What to change: {point.advice}", 110, initial_indent=_MARGIN, subsequent_indent=_MARGIN)
    if not point.passed:
        yield f"{_MARGIN}Its last output:" if point.output else f"{_MARGIN}It printed nothing."
    if point.output:
        yield textwrap.indent(quoted(point.output), " " * 4)

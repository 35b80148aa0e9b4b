"""The command `train`."""

import json
import math
import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hustings_service.cli import flags
from hustings_service.cli.arguments import path_as_word
from hustings_service.cli.exits import FAILED, fail
from hustings_service.cli.flags import examples

if TYPE_CHECKING:
    from hustings import Game
    from hustings.training import Run

CHECKPOINTS = 10
"""How many a run saves, at even steps."""
MATCHES, LAST_MATCHES = 200, 1000
"""That measure a checkpoint, and the last one, at each table. `search` is slow, and plays a tenth as many."""

_BOT = '''\
"""Plays by the network that `hustings train` wrote beside this file."""

from pathlib import Path

from hustings_bots import run
from hustings_bots.champion import Champion


class Trained(Champion):
    version = "trained"
    games = ({game},)
    network = Path(__file__).with_name("network.npz")


if __name__ == "__main__":
    run(Trained)
'''
_LOCK = "checkpoints/hustings.lock"
_FILES = {"bot.py": _BOT, "bot.toml": 'command = "python bot.py"\n', ".gitignore": "/checkpoints/\n"}

app = typer.Typer()


@app.command(
    epilog=examples(
        "hustings train london --players 2 --out mine && hustings match london mine quick",
        "hustings train election --players 3 --players 4 --edition village.toml --minutes 30",
        "hustings train london --start mine/network.npz --against mine/network.npz --out exploiter",
    )
)
def train(
    game: flags.GameName,
    players: Annotated[
        list[int] | None, typer.Option(metavar="N", help="Seats at the table. Repeatable.  [default: the fewest]")
    ] = None,
    edition: flags.Edition = None,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="Where to write the bot.")] = Path("trained"),
    minutes: Annotated[float | None, typer.Option(metavar="N", help="How long to train in all.  [default: 5]")] = None,
    moves: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Or how many moves to learn from, for a run that repeats."),
    ] = None,
    against: Annotated[
        str | None, typer.Option(metavar="BOT", help="A built-in, or a network's .npz file.  [default: itself]")
    ] = None,
    start: Annotated[
        str | None, typer.Option("--start", metavar="NETWORK", help="Begin from an .npz file, or the game's champion.")
    ] = None,
    width: Annotated[
        int, typer.Option(metavar="N", min=64, max=2048, help="Of a new network's first layer; a multiple of 64.")
    ] = 128,
    seed: Annotated[int, typer.Option(metavar="N", help="Fixes the first weights and the deals.")] = 0,
    as_json: flags.Json = False,
) -> None:
    """Train a network by self-play, and make a bot of it.

    The folder can enter a tournament as it is. Ctrl-C saves and stops, and the same command resumes. It needs the
    extra `train`, which is PyTorch.
    """
    from filelock import FileLock, Timeout

    import hustings
    from hustings.builtin_bots import CHAMPION
    from hustings.errors import quote

    if minutes is not None and moves is not None:
        fail("give --minutes or --moves, not both")
    if minutes is not None and not 0 < minutes < math.inf:
        fail(f"--minutes must be a number above 0, not {minutes}")
    if width % 64:
        fail(f"--width must be a multiple of 64, not {width}")
    games = tuple(hustings.load(game, each, edition) for each in (sorted(set(players)) if players else [None]))
    if start not in (None, CHAMPION) and not str(start).endswith(".npz"):
        fail(f"--start must be champion or a network's .npz file, not {quote(start)}")
    if against is not None and not against.endswith(".npz"):
        _check_rival(against, games[0])
    _check_folder(out)
    try:
        from hustings.training import Plan, Run, use_one_thread
    except ModuleNotFoundError as error:
        fail(error, FAILED)

    use_one_thread()
    run = Run(Plan(games, against, start, width, seed), out)
    try:
        (out / "checkpoints").mkdir(parents=True, exist_ok=True)
        with FileLock(out / _LOCK, timeout=0), _noting_signals() as signals:
            for name, text in _FILES.items():
                if not (out / name).exists():
                    (out / name).write_text(text.format(game=json.dumps(games[0].name)), encoding="utf-8")
            _train(run, moves or 60 * (minutes or 5), signals, in_moves=moves is not None)
    except Timeout:
        fail(f"--out: another `hustings train` is using {out}; name another")
    except OSError as error:
        fail(f"cannot write {error.filename or out}: {error.strerror}", FAILED)
    if signals:
        print(f"Stopped, and saved in {path_as_word(out)}. The same command resumes.", file=sys.stderr)
        raise typer.Exit(128 + signals[0])
    _report(run, out, edition, as_json=as_json)


def _check_rival(name: str, game: "Game[Any]") -> None:
    from hustings.builtin_bots import check_builtin_name

    try:
        check_builtin_name(name, game)
    except ValueError as error:
        fail(f"--against takes a built-in or a network's .npz file: {error}")


def _check_folder(out: Path) -> None:
    """Refuse a folder with a bot that would not play the new network, or with a network that would be lost."""
    if (out / "checkpoints" / "state.pt").exists() or not os.path.lexists(out):
        return
    if (out / "network.npz").exists():
        fail(f"--out: {out} has a network, but no run to resume; name another, with --start {out / 'network.npz'}")
    # A run may have been killed before its first checkpoint.
    is_begun = (out / "bot.py").is_file() and b"class Trained(Champion)" in (out / "bot.py").read_bytes()
    if not is_begun and not (out.is_dir() and not any(out.iterdir())):
        fail(f"--out: {out} is not an empty folder, nor one that `hustings train` made; name another")


@contextmanager
def _noting_signals() -> Iterator[list[int]]:
    """Yield a list that Ctrl-C and SIGTERM are added to. A second of either ends the process at once."""
    signals: list[int] = []

    def on_signal(number: int, _: object) -> None:
        signals.append(number)
        signal.signal(number, signal.SIG_DFL)

    kept = {number: signal.signal(number, on_signal) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield signals
    finally:
        for number, handler in kept.items():
            signal.signal(number, handler)


def _train(run: "Run", budget: float, signals: list[int], *, in_moves: bool) -> None:
    """Train until the budget is spent, or there is a signal, and save."""
    from rich import progress
    from rich.console import Console

    def done() -> float:
        return min(1.0, (run.spent.moves if in_moves else run.spent.seconds) / budget)

    terminal = Console(stderr=True, highlight=False, markup=False, soft_wrap=True)
    columns = progress.BarColumn(), progress.TaskProgressColumn(), "{task.description}", progress.TimeRemainingColumn()
    with progress.Progress(*columns, console=terminal, transient=True, disable=not terminal.is_terminal) as bar:
        task, since = bar.add_task("", total=1), time.monotonic() - run.spent.seconds
        while done() < 1 and not signals:
            stage = int(CHECKPOINTS * done())
            run.update(done())
            run.spent.seconds = time.monotonic() - since
            bar.update(task, completed=done(), description=f"{run.spent.moves:,} moves")
            if stage < int(CHECKPOINTS * done()) < CHECKPOINTS and not signals:
                run.save()
                shares = ", ".join(f"{share:.0%}" for share in run.results(_matches(run, MATCHES)))
                terminal.print(f"{done():4.0%}  {run.spent.moves:>13,} moves  {shares} against {run.rival}")
    run.save()


def _matches(run: "Run", count: int) -> int:
    return count // 10 if run.rival == "search" else count


def _report(run: "Run", out: Path, edition: str | None, *, as_json: bool) -> None:
    matches, games = _matches(run, LAST_MATCHES), run.plan.games
    results = {game.players: share for game, share in zip(games, run.results(matches), strict=True)}
    if as_json:
        spent = {"moves": run.spent.moves, "seconds": round(run.spent.seconds, 1)}
        print(json.dumps({"folder": str(out), **spent, "against": run.rival, "matches": matches, "results": results}))
        return
    print(f"Trained on {run.spent.moves:,} moves in {run.spent.seconds / 60:.1f} minutes. With no search:")
    for players, share in results.items():
        print(f"  for {players}, it finished ahead of {run.rival} {share:.0%} of the time, in {matches:,} matches")
    table = f"--players {games[0].players}" + (f" --edition {path_as_word(Path(edition))}" if edition else "")
    print(f"To see it play: hustings match {games[0].name} {table} {path_as_word(out)}")

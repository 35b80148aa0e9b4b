"""Running a tournament in a terminal: signals, the progress bar, and the table at the end."""

import asyncio
import contextlib
import json
import signal
import sys
from collections.abc import Callable, Iterator

import typer
from rich import progress
from rich.console import Console
from rich.markup import escape

from hustings_service.cli.exits import FAILED, fail
from hustings_service.cli.table import print_standings
from hustings_service.errors import PlayError, SetupError
from hustings_service.monitor.logs import logging_to
from hustings_service.schedule.options import Options
from hustings_service.schedule.run import Run
from hustings_tournament.store import StoreError
from hustings_tournament.tournament import Tournament


def conduct(tournament: Tournament, options: Options, *, as_json: bool, log_level: str) -> None:
    """Play, print the standings, and exit with 128 and its number if a signal stopped play early."""
    terminal = Console(stderr=True) if sys.stderr.isatty() else None
    show = None if terminal is None else lambda line: terminal.out(line, highlight=False)
    run, signals = Run(tournament, options), list[int]()
    try:
        with logging_to(show, log_level), asyncio.Runner(loop_factory=_new_loop) as runner:
            runner.run(_play(run, terminal, signals))
    except SetupError as error:
        fail(error)
    except (PlayError, StoreError) as error:
        fail(error, FAILED)

    # scipy is slow to load and large, so the referee does without it until play is over.
    from hustings_tournament.standings import standings

    table = standings(run.summaries, [bot.name for bot in tournament.bots], anchor=tournament.anchor)
    if as_json:
        print(json.dumps(table.to_dict()))
    else:
        print_standings(tournament, table, run.total)
    if not run.finished:
        raise typer.Exit(128 + signals[0])


async def _play(run: Run, terminal: Console | None, signals: list[int]) -> None:
    def on_signal(number: int) -> None:
        run.stop(at_once=number == signal.SIGINT or bool(signals))
        signals.append(number)

    with _handling_signals(on_signal):
        async with run.open():
            with contextlib.nullcontext() if terminal is None or run.finished else _progress_bar(run, terminal):
                await run.play()


@contextlib.contextmanager
def _handling_signals(on_signal: Callable[[int], None]) -> Iterator[None]:
    """Unlike the loop's own handlers, these work on Windows too. The referee's heartbeat makes them prompt."""
    loop = asyncio.get_running_loop()
    before = {
        number: signal.signal(number, lambda caught, _: loop.call_soon_threadsafe(on_signal, caught))
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextlib.contextmanager
def _progress_bar(run: Run, terminal: Console) -> Iterator[None]:
    columns = (
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("matches"),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
    )
    with progress.Progress(*columns, console=terminal, refresh_per_second=5, redirect_stdout=False) as bar:
        task = bar.add_task(escape(run.tournament.name), total=run.total, completed=len(run.summaries))
        run.on_match = lambda _: bar.advance(task)
        yield


def _new_loop() -> asyncio.AbstractEventLoop:
    try:
        import uvloop
    except ImportError:
        return asyncio.new_event_loop()
    return uvloop.new_event_loop()

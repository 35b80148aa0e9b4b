"""Running the server in a terminal: signals, logs, the progress bar, and the table at the end."""

import asyncio
import contextlib
import gc
import json
import os
import signal
import sys
from collections.abc import Callable, Iterator
from typing import TypeAlias

import typer
from rich import progress
from rich.console import Console
from rich.markup import escape

from hustings_service.cli.exits import FAILED, fail
from hustings_service.concurrency import new_loop
from hustings_service.errors import PlayError, SetupError
from hustings_service.library import final_report
from hustings_service.monitor.logs import logging_to
from hustings_service.options import Options
from hustings_service.schedule.run import TournamentRun
from hustings_service.server import OpenServer, Server
from hustings_tournament.formats import count_matches
from hustings_tournament.store import StoreError
from hustings_tournament.tournament import Tournament, TournamentFileError

Display: TypeAlias = Callable[[TournamentRun, Console], contextlib.AbstractContextManager[None]]
"""What is shown on a terminal while a tournament is played."""


def run_one(
    tournament: Tournament, options: Options, *, as_json: bool, log_level: str, reword: Callable[[str], str] = str
) -> None:
    """Play, print the table, and exit with 128 and its number if a signal stopped play early."""
    (run,), caught = run_in_terminal(Server(options, [tournament]), log_level, _progress_bar, reword)
    try:
        report = final_report(options, run.schedule.id)
    except StoreError as error:
        fail(error, FAILED)
    if as_json:
        print(json.dumps(report.to_dict()))
    else:
        report.print()
    if run.lacks_bots and not caught:
        if not as_json:
            print("Too few bots built for a match. The same command tries them again.")
    elif not report.state.has_ended:
        if not as_json:
            print("The tournament was stopped. The same command resumes it.")
        raise typer.Exit(128 + caught)


def run_in_terminal(
    server: Server,
    log_level: str,
    display: Display | None = None,
    reword: Callable[[str], str] = str,
    on_open: Callable[[OpenServer], None] = lambda opened: None,
) -> tuple[list[TournamentRun], int]:
    """Run the server until it stops, or exit if it fails. Return its given tournaments, and the signal if one came.

    `reword` is given the message about a mistake, which names flags.
    """
    # Should numpy be loaded while a bot holds all of the user's processes, OpenBLAS would crash for want of a thread.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    terminal, show = _terminal()
    signals: list[int] = []

    def on_signal(number: int) -> None:
        server.stop(at_once=number == signal.SIGINT or bool(signals))
        signals.append(number)

    async def play() -> list[TournamentRun]:
        with _handling_signals(on_signal):
            async with server.open() as opened:
                _collect_garbage_seldom()
                on_open(opened)
                runs = list(opened.runs)
                shown = terminal and display and not runs[0].schedule.has_ended and display(runs[0], terminal)
                with shown or contextlib.nullcontext():
                    await opened.manager.wait()
        return runs

    try:
        with logging_to(show, log_level), asyncio.Runner(loop_factory=new_loop) as runner:
            return runner.run(play()), next(iter(signals), 0)
    except (SetupError, TournamentFileError) as error:
        fail(reword(str(error)))
    except (PlayError, StoreError) as error:
        fail(error, FAILED)


def _collect_garbage_seldom() -> None:
    """By default that takes a tenth of a referee's time, and going through all that is imported stops it for 50 ms."""
    gc.freeze()
    gc.set_threshold(20_000)


def _terminal() -> tuple[Console | None, Callable[[str], None] | None]:
    """Return standard error if it is a terminal, and then what prints a line of the log there."""
    if not sys.stderr.isatty():
        return None, None
    terminal = Console(stderr=True)
    return terminal, lambda line: terminal.out(line, highlight=False)


class _SignalledError(BaseException):
    """Its argument is the signal's number."""


def run_here(
    work: Callable[[], None], log_level: str, display: Callable[[Console], contextlib.AbstractContextManager[None]]
) -> int:
    """Do some work that needs no server, with logs and a display as if it had one. Return the signal if one came."""

    def on_signal(number: int, _: object) -> None:
        raise _SignalledError(number)

    terminal, show = _terminal()
    shown = display(terminal) if terminal else contextlib.nullcontext()
    try:
        with _calling_at_signals(on_signal), logging_to(show, log_level), shown:
            work()
    except _SignalledError as signalled:
        return int(signalled.args[0])
    return 0


def _handling_signals(on_signal: Callable[[int], None]) -> contextlib.AbstractContextManager[None]:
    """Unlike the loop's own handlers, these work on Windows too. The referee's heartbeat makes them prompt."""
    loop = asyncio.get_running_loop()
    return _calling_at_signals(lambda caught, _: loop.call_soon_threadsafe(on_signal, caught))


@contextlib.contextmanager
def _calling_at_signals(on_signal: Callable[[int, object], object]) -> Iterator[None]:
    before = {number: signal.signal(number, on_signal) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextlib.contextmanager
def _progress_bar(run: TournamentRun, terminal: Console) -> Iterator[None]:
    columns = (
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("{task.fields[unit]}"),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
    )
    schedule, name = run.schedule, escape(run.name)
    with progress.Progress(*columns, console=terminal, refresh_per_second=5, redirect_stdout=False) as bar:
        task = bar.add_task(name, unit="")

        def show(unit: str, done: int, total: int | None) -> None:
            if bar.tasks[0].fields["unit"] != unit:
                bar.reset(task, completed=done, unit=unit)
                bar.tasks[0].total = total
            bar.update(task, completed=done, total=total)

        def show_matches() -> None:
            planned = count_matches(schedule.tournament)
            show("matches", schedule.played, planned and planned + len(schedule.verdict.rematches))

        def show_bots(stage: str, done: int, total: int) -> None:
            show(f"bots {stage}", done, total)
            if (stage, done) == ("started", total):
                show_matches()

        show_matches()
        run.show_preparation(show_bots)
        run.on_match = lambda _: show_matches()
        yield

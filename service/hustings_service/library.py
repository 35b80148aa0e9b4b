"""Running a tournament from Python."""

import asyncio
import contextlib
import dataclasses
import os
import tempfile
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hustings_service.concurrency import new_loop
from hustings_service.folders import data_folder, logs_folder, tokens_folder
from hustings_service.monitor.logs import log_through_the_standard_library
from hustings_service.options import Options
from hustings_service.schedule.run import TournamentRun
from hustings_service.server import Server
from hustings_tournament.records import MatchRecord
from hustings_tournament.spec import parse_tournament, read_tournament
from hustings_tournament.store import Store

if TYPE_CHECKING:
    from hustings_service.ratings.report import Report


def run_tournament(
    tournament: str | os.PathLike[str] | Mapping[str, Any],
    *,
    data: str | os.PathLike[str] | None = None,
    store: str | None = None,
    ray: str | None = None,
    on_match: Callable[[MatchRecord], None] | None = None,
) -> "Report":
    """Do what `hustings run` does, and return the table. It works in a notebook, and Ctrl-C stops it cleanly.

    `tournament` is a file's path, or its content, whose paths are then relative to the working folder. `data`, `store`
    and `ray` are as for the command; for content with no `data` or `store`, nothing is kept. `on_match` is called on
    the referee's thread as each match is stored. A mistake raises `TournamentFileError` or `SetupError`.
    """
    with contextlib.ExitStack() as stack:
        if isinstance(tournament, Mapping):
            parsed = parse_tournament(tournament, folder=Path(), source="tournament")
            folder = Path(data or stack.enter_context(tempfile.TemporaryDirectory(prefix="hustings-")))
            options = Options(data=folder, tokens=tokens_folder(Path("tournament")), store=store, ray=ray)
        else:
            parsed, file = read_tournament(tournament), Path(tournament)
            folder = Path(data or data_folder(file))
            options = Options(data=folder, tokens=tokens_folder(file), store=store, ray=ray, sources=(file,))
        return final_report(options, play_in_a_thread(Server(options, [parsed]), on_match).schedule.id)


def final_report(options: Options, tournament_id: int) -> "Report":
    """Return a tournament's table, once its server has stopped."""
    # scipy is slow to load and large, so the referee does without it until play is over.
    from hustings_service.ratings.report import read_report

    with Store.read(options.store_location, check=False) as store:
        report = read_report(store, tournament_id)
    return dataclasses.replace(report, logs=logs_folder(options.data, report.tournament.name))


def play_in_a_thread(server: Server, on_match: Callable[[MatchRecord], None] | None = None) -> TournamentRun:
    """Block until the server's one tournament is over. The thread leaves any event loop of the caller's alone."""
    log_through_the_standard_library()
    loop = new_loop()
    done: Future[TournamentRun] = Future()

    async def play() -> TournamentRun:
        async with server.open() as opened:
            (run,) = opened.runs
            if on_match is not None:
                run.on_match = on_match
            await opened.manager.wait()
        return run

    def in_the_thread() -> None:
        try:
            with asyncio.Runner(loop_factory=lambda: loop) as runner:
                run = runner.run(play())
        except BaseException as error:
            done.set_exception(error)
        else:
            done.set_result(run)

    threading.Thread(target=in_the_thread, name="hustings referee").start()
    try:
        done.exception()
    except BaseException:
        with contextlib.suppress(RuntimeError):  # it has just ended
            loop.call_soon_threadsafe(lambda: server.stop(at_once=True))
        done.exception()
        raise
    return done.result()

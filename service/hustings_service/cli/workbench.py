"""Running one of the entrant's tools in a terminal."""

import asyncio
import signal
import sys
from collections.abc import Coroutine
from functools import partial
from pathlib import Path
from typing import Any

import typer

from hustings_service.cli.exits import FAILED, fail
from hustings_service.concurrency import new_loop
from hustings_service.launch.output import quoted
from hustings_service.monitor.logs import logging_to
from hustings_service.workbench import lineup
from hustings_service.workbench.match import NoShowError


def read_event(file: Path | None, game: str | None, *, sandbox: bool) -> dict[str, Any]:
    """Return the conditions that `--event` and `--sandbox` ask for, which are none without either."""
    keys = {} if file is None else lineup.read_conditions(file)
    if game and keys.get("game", game) != game:
        fail(f"{file} is an event of {keys['game']}, not {game}")
    return keys | (lineup.DEFAULTS if sandbox else {})


def work(tool: Coroutine[Any, Any, None]) -> None:
    """Run it to its end, or exit. It says for itself what a bot did wrong, so only the referee's errors are logged."""
    try:
        with logging_to(partial(print, file=sys.stderr), "error"), asyncio.Runner(loop_factory=new_loop) as runner:
            runner.run(tool)
    except KeyboardInterrupt:
        raise typer.Exit(128 + signal.SIGINT) from None
    except NoShowError as error:
        fail(f"{error}\n{quoted(error.output)}" if error.output else error, FAILED)

"""Building the bot in an entrant's folder, and running it on their own machine for an event."""

import os
import sys
from pathlib import Path
from typing import NoReturn

from hustings_api.channel import Endpoint
from hustings_api.settings import PREFIX
from hustings_service.errors import PlayError
from hustings_service.launch import foreground, system
from hustings_service.launch.environment import bot_variables
from hustings_service.simulator.server import run_beside
from hustings_tournament.spec import read_bot_file


def build_and_play(folder: Path, address: str | None, token: str | None, tls: str | None) -> NoReturn:
    """Move to the folder, and end as its bot ends. The settings are found as the bot itself would find them.

    Raises `TournamentFileError` or `EndpointError` before anything is run, and `PlayError` if the build fails.
    """
    bot = read_bot_file(folder)
    for name, value in {"ADDRESS": address, "TOKEN": token, "TLS": tls}.items():
        if value:
            os.environ[PREFIX + name] = value
    if os.path.isfile(certificate := os.environ.get(PREFIX + "TLS", "")):  # noqa: PTH113 - `is_file` can raise
        os.environ[PREFIX + "TLS"] = str(Path(certificate).absolute())
    os.environ["PATH"] = bot_variables((), None)["PATH"]
    os.chdir(folder)
    endpoint = Endpoint.find()
    if bot.build:
        print(f"Building {Path.cwd().name}...", file=sys.stderr)
        if (code := foreground.run(bot.build, os.environ)) < 0:
            foreground.end_as(code)
        if code:
            raise PlayError(f"the build {system.describe_exit(code)}")
    tls = "on" if endpoint.tls else "off"
    print(f"Playing at {endpoint.address} (TLS {tls}) until the event ends. Ctrl-C stops the bot.", file=sys.stderr)
    if bot.simulator:
        run_beside(bot.command, system.count_cores())
    foreground.end_as(foreground.run(bot.command, os.environ))

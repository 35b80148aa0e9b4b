"""Building the bot in an entrant's folder, and running it on their own machine for an event."""

import os
import sys
from pathlib import Path
from typing import NoReturn

from hustings_api.channel import Endpoint
from hustings_api.settings import PREFIX
from hustings_service.errors import PlayError, SetupError
from hustings_service.folders import data_folder, private_folder
from hustings_service.launch import foreground, system
from hustings_service.launch.cores import count_cores
from hustings_service.launch.environment import bot_variables
from hustings_service.launch.python_packages import make_python, python_in_place
from hustings_service.simulator import run_beside
from hustings_tournament.spec import read_bot_file

_PYTHONS_PLACE = ("PATH", "VIRTUAL_ENV")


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
    os.chdir(folder)
    endpoint = Endpoint.find()
    python = _own_python(Path.cwd()) if bot.build else None
    os.environ.update({name: it for name, it in bot_variables((), None, python).items() if name in _PYTHONS_PLACE})
    if bot.build:
        print(f"Building {Path.cwd().name}...", file=sys.stderr)
        if (code := foreground.run(bot.build, os.environ)) < 0:
            foreground.end_as(code)
        if code:
            raise PlayError(f"the build {system.describe_exit(code)}")
    tls = "on" if endpoint.tls else "off"
    print(f"Playing at {endpoint.address} (TLS {tls}) until the event ends. Ctrl-C stops the bot.", file=sys.stderr)
    command = bot.command
    if bot.protocol == "stdio":
        command = (sys.executable, "-P", "-m", "hustings_service.workbench.bridge", *command)
    if bot.simulator:
        run_beside(command, count_cores())
    foreground.end_as(foreground.run(command, os.environ))


def _own_python(folder: Path) -> Path:
    """Whatever the build installs goes there, and not into the Python that runs Hustings."""
    data = data_folder(folder / "bot.toml")
    try:
        private_folder(data, "a copy of the bot that can be written to")
        make_python(python := python_in_place(data, folder))
    except (SetupError, OSError) as error:
        raise PlayError(f"the build has no Python of its own: {error}") from None
    return python

"""From an entrant to the exact command, folder and environment that it runs with."""

import sys
from dataclasses import dataclass, replace
from pathlib import Path

from hustings_service.launch import sandbox
from hustings_service.launch.environment import bot_variables, proxy_variables
from hustings_service.launch.process import Job
from hustings_service.launch.sandbox import Sandbox
from hustings_tournament.names import file_name
from hustings_tournament.tournament import Entrant

START_LOG = "start"


@dataclass(frozen=True, slots=True)
class Jobs:
    """What is the same for all of a tournament's launched bots."""

    address: str
    socket: Path | None
    logs: Path
    sandbox: Sandbox | None
    terminal: bool = False
    """Whether the bots that have a command of their own play at the runner's terminal, and keep no log."""

    def log_folder(self, bot: Entrant) -> Path:
        """Return where a bot's output goes."""
        return self.logs / file_name(bot.name)

    def play(self, bot: Entrant, token: str) -> Job:
        """Return the job that connects a bot to the referee."""
        command = list(bot.command or (sys.executable, "-P", "-m", "hustings_bots", str(bot.builtin)))
        if bot.simulator:
            # Within the bot's own sandbox and memory, and on one thread, so that it is the bot that pays for it.
            command = [sys.executable, "-P", "-m", "hustings_service.simulator", *command]
        address = self.address
        if self.sandbox is not None:
            command = self.sandbox.wrap(command, bot.cwd, self.socket, network=bot.network)
            address = f"unix://{sandbox.SOCKET}"
        variables = bot_variables(bot.env, bot.memory) | {"HUSTINGS_ADDRESS": address, "HUSTINGS_TOKEN": token}
        job = self._job(bot, command, variables, bot.memory, START_LOG)
        return replace(job, terminal=self.terminal and bot.command is not None)

    def build(self, bot: Entrant) -> Job:
        """Return the job that builds a bot. That is the entrant's code too, so it is confined to its folder."""
        command = list(bot.build or ())
        if self.sandbox is not None:
            command = self.sandbox.wrap(command, bot.cwd, None, network=bot.network, writable=True)
        return self._job(bot, command, proxy_variables() | bot_variables(bot.env, None), None, "build")

    def _job(self, bot: Entrant, command: list[str], variables: dict[str, str], memory: int | None, log: str) -> Job:
        folder = bot.cwd or Path(sys.prefix)
        socket = str(self.socket or "")
        wrapper = [word.replace("{folder}", str(folder)).replace("{socket}", socket) for word in bot.wrapper]
        return Job([*wrapper, *command], folder, variables, memory, self.log_folder(bot), log)
